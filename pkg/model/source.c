#include "model/source.h"

#include "base/hash.h"

enum { MOST_PROBLEMS_OF_A_KIND = 5 };

const char *const problem_kind_names[PROBLEM_KIND_COUNT] = {"unreadable", "truncated", "limit",
                                                            "inconclusive", "missing"};

struct source *source_create(str name, struct cause_pool *causes)
{
    struct source *source = alloc_zeroed(1, sizeof *source);

    source->causes = causes;
    source->name = text_clean(&source->arena, name);
    source->short_name = str_base_name(str_of(source->name)).ptr;
    return source;
}

static void report_overflow(struct source *source, int64_t line, const struct measure *measure)
{
    if (measure->metric && measure->value == NUMBER_OVERFLOW)
        source_problem(source, PROBLEM_UNREADABLE, line,
                       "a number for %s overflows 64 bits; the log is damaged, so capture it again",
                       measure->metric->name);
}

static uint64_t process_key(const struct tool *tool, int64_t process)
{
    return hash_int((uintptr_t)tool, (uint64_t)process);
}

static void drop_retracted(struct source *source)
{
    size_t kept = 0;

    VEC_EACH (const struct stored_occurrence, occurrence, &source->occurrences) {
        uint64_t key = process_key(occurrence->cause->tool, occurrence->process);

        if (map_get(&source->retracted, key) == MAP_ABSENT)
            source->occurrences.items[kept++] = *occurrence;
    }
    source->occurrences.count = source->count_after_retracting = kept;
    source->test_lines.given_occurrences = 0;
    map_release(&source->alike);
}

void source_retract(struct source *source, const struct tool *tool, int64_t process)
{
    enum { LEAST_TO_DROP = 4096 };

    map_add(&source->retracted, process_key(tool, process));
    /* A process may check itself thousands of times. */
    if (source->occurrences.count > 2 * source->count_after_retracting + LEAST_TO_DROP)
        drop_retracted(source);
}

void source_end_building(struct source *source)
{
    vec_shrink(&source->occurrences);
    map_release(&source->alike);
    map_release(&source->retracted);
    vec_release(&source->test_lines.spans);
    vec_release(&source->test_lines.entered);
    map_release(&source->test_lines.by_writer);
}

void source_seal(struct source *source)
{
    if (source->retracted.count)
        drop_retracted(source);
    VEC_EACH (const struct measure, measure, &source->measures)
        report_overflow(source, 0, measure);
    VEC_EACH (struct observation *const, observation, &source->observations) {
        VEC_EACH (const struct measure, measure, &(*observation)->measures)
            report_overflow(source, (*observation)->line, measure);
    }
    VEC_EACH (const struct stored_occurrence, occurrence, &source->occurrences) {
        for (size_t i = 0; i < occurrence->add_count; i++)
            report_overflow(source, occurrence->line, &occurrence->adds[i]);
    }
    source_end_building(source);
}

void source_destroy(struct source *source)
{
    VEC_EACH (struct table *, table, &source->tables)
        vec_release(&(*table)->cells);
    VEC_EACH (struct observation *, observation, &source->observations) {
        vec_release(&(*observation)->measures);
        vec_release(&(*observation)->breakdowns);
    }
    vec_release(&source->tools);
    vec_release(&source->measures);
    vec_release(&source->occurrences);
    vec_release(&source->observations);
    vec_release(&source->tests);
    vec_release(&source->supersedes);
    vec_release(&source->tables);
    vec_release(&source->problems);
    source_end_building(source);
    arena_release(&source->arena);
    free(source);
}

bool source_has(const struct source *source, const struct tool *tool)
{
    for (size_t i = 0; i < source->tools.count; i++) {
        if (source->tools.items[i] == tool)
            return true;
    }
    return false;
}

void source_saw(struct source *source, const struct tool *tool)
{
    if (!source_has(source, tool))
        vec_push(&source->tools, tool);
}

void source_measure(struct source *source, const struct metric *metric, int64_t value)
{
    value = metric_possible(value);
    VEC_EACH (struct measure, measure, &source->measures) {
        if (measure->metric == metric) {
            measure->value = metric_combine(metric, measure->value, value);
            return;
        }
    }
    if (value != NUMBER_NONE)
        vec_push(&source->measures, (struct measure){metric, value});
}

const char *source_text(struct source *source, str text)
{
    return text.len ? text_clean(&source->arena, text) : NULL;
}

/* Covers all that a subject, a suppression or a budget can tell apart. */
static uint64_t likeness(const struct stored_occurrence *occurrence, uint64_t cause)
{
    uint64_t parts[4 + OCCURRENCE_MEASURES] = {
        (uint64_t)occurrence->process, (uintptr_t)occurrence->test,
        (uintptr_t)occurrence->observation, occurrence->is_fatal};

    for (size_t i = 0; i < occurrence->add_count; i++)
        parts[4 + i] = (uintptr_t)occurrence->adds[i].metric + (occurrence->adds[i].value != 0);
    return hash_str(cause, (str){(const char *)parts, sizeof parts});
}

const struct occurrence_extras no_extras;

const struct occurrence_extras *extras_keep(struct arena *arena, struct occurrence_extras extras)
{
    return memcmp(&extras, &no_extras, sizeof extras) ? arena_copy(arena, &extras, 1, sizeof extras)
                                                      : &no_extras;
}

static void join_extras(struct arena *arena, struct stored_occurrence *into,
                        struct occurrence_extras more)
{
    if (into->extras == &no_extras) {
        into->extras = extras_keep(arena, more);
        return;
    }

    struct occurrence_extras *sum = (struct occurrence_extras *)into->extras;
    sum->bytes_per_step = number_add(sum->bytes_per_step, more.bytes_per_step);
    sum->rate_noise = number_add(sum->rate_noise, more.rate_noise);
    sum->first_ms = earlier_ms(sum->first_ms, more.first_ms);
    sum->last_ms = MAX(sum->last_ms, more.last_ms);
}

static void join(struct stored_occurrence *into, const struct stored_occurrence *more)
{
    into->count = number_add(into->count, more->count);
    into->bytes = number_add(into->bytes, more->bytes);
    for (size_t i = 0; i < into->add_count; i++) {
        struct measure *measure = &into->adds[i];

        measure->value = metric_combine(measure->metric, measure->value, more->adds[i].value);
    }
}

void source_add(struct source *source, const struct occurrence *occurrence)
{
    struct measure adds[OCCURRENCE_MEASURES];
    struct stored_occurrence stored = {
        .line = occurrence->line,
        .process = occurrence->process,
        .count = metric_possible(occurrence->count),
        .bytes = metric_possible(occurrence->bytes),
        .observation = occurrence->observation,
        .test = source_test_at(source, occurrence->line),
        .adds = adds,
        .is_fatal = occurrence->is_fatal,
    };
    struct occurrence_extras extras = {
        .bytes_per_step = occurrence->bytes_per_step,
        .rate_noise = occurrence->rate_noise,
        .rank = occurrence->rank,
        .first_ms = MAX(occurrence->clock_ms, 0),
        .last_ms = MAX(occurrence->clock_ms, 0),
        .identity = occurrence->identity,
        .superseded_by = occurrence->superseded_by,
    };

    for (size_t i = 0; i < OCCURRENCE_MEASURES; i++) {
        if (occurrence->adds[i].metric)
            adds[stored.add_count++] = (struct measure){occurrence->adds[i].metric,
                                                        metric_possible(occurrence->adds[i].value)};
    }

    uint64_t hash = cause_hash(&occurrence->cause);
    size_t count = source->occurrences.count;
    bool may_join = !extras.identity && !extras.superseded_by && !occurrence->kill;
    size_t index = may_join ? map_intern(&source->alike, likeness(&stored, hash), count) : count;
    if (index < count) {
        join(&source->occurrences.items[index], &stored);
        join_extras(&source->arena, &source->occurrences.items[index], extras);
        return;
    }
    source_saw(source, occurrence->cause.tool);
    stored.cause = cause_pool_keep(source->causes, &occurrence->cause, hash);
    stored.adds = arena_copy(&source->arena, adds, stored.add_count, sizeof *adds);
    if (occurrence->kill)
        extras.kill = arena_copy(&source->arena, occurrence->kill, 1, sizeof *extras.kill);
    stored.extras = extras_keep(&source->arena, extras);
    vec_push(&source->occurrences, stored);
}

void source_supersede(struct source *source, uint64_t key)
{
    vec_push(&source->supersedes, key);
}

void source_problem(struct source *source, enum problem_kind kind, int64_t line, const char *format,
                    ...)
{
    size_t earlier = 0;
    va_list args;

    VEC_EACH (const struct problem, problem, &source->problems)
        earlier += problem->kind == kind;
    if (earlier > MOST_PROBLEMS_OF_A_KIND)
        return;

    const char *message = "more problems of this kind follow; mend those above first";
    if (earlier < MOST_PROBLEMS_OF_A_KIND) {
        va_start(args, format);
        message = text_vformat(&source->arena, format, args);
        va_end(args);
    }
    vec_push(&source->problems, (struct problem){kind, source->name, line, message,
                                                 .test = source_test_at(source, line)});
}

struct table *source_table(struct source *source, const struct table_kind *kind,
                           const char *caption)
{
    struct table *table = arena_new(&source->arena, struct table, 1);

    *table = (struct table){.kind = kind, .caption = caption};
    vec_push(&source->tables, table);
    return table;
}

void source_move_table_last(struct source *source, struct table *table)
{
    size_t kept = 0;

    VEC_EACH (struct table *const, each, &source->tables) {
        if (*each != table)
            source->tables.items[kept++] = *each;
    }
    if (kept < source->tables.count)
        source->tables.items[kept] = table;
}

const struct test_try *source_test_at(const struct source *source, int64_t line)
{
    const struct test_span *spans = source->test_lines.spans.items;
    size_t low = 0, high = source->test_lines.spans.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (spans[middle].line <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? spans[low - 1].test : NULL;
}
