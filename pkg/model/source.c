#include "model/source.h"

#include "base/hash.h"

enum { MOST_PROBLEMS_OF_A_KIND = 5 };

const char *const problem_kind_names[PROBLEM_KIND_COUNT] = {"unreadable", "truncated", "limit",
                                                            "inconclusive", "missing"};

struct source *source_create(str name)
{
    struct source *source = alloc_zeroed(1, sizeof *source);

    source->name = text_clean(&source->arena, name);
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

void source_retract(struct source *source, const struct tool *tool, int64_t process)
{
    map_add(&source->retracted, process_key(tool, process));
}

static void drop_retracted(struct source *source)
{
    size_t kept = 0;

    VEC_EACH (const struct occurrence, it, &source->occurrences) {
        if (map_get(&source->retracted, process_key(it->cause.tool, it->process)) == MAP_ABSENT)
            source->occurrences.items[kept++] = *it;
    }
    source->occurrences.count = kept;
}

static void release_scaffolding(struct source *source)
{
    map_release(&source->alike);
    map_release(&source->retracted);
    map_release(&source->name_index);
    vec_release(&source->names);
    vec_release(&source->frames);
}

void source_seal(struct source *source)
{
    if (source->retracted.count)
        drop_retracted(source);
    VEC_EACH (const struct measure, measure, &source->measures)
        report_overflow(source, 0, measure);
    VEC_EACH (const struct occurrence, occurrence, &source->occurrences) {
        for (size_t i = 0; i < OCCURRENCE_MEASURES; i++)
            report_overflow(source, occurrence->line, &occurrence->adds[i]);
    }
    release_scaffolding(source);
}

void source_destroy(struct source *source)
{
    VEC_EACH (struct table *, table, &source->tables)
        vec_release(&(*table)->cells);
    vec_release(&source->tools);
    vec_release(&source->measures);
    vec_release(&source->occurrences);
    vec_release(&source->overrules);
    vec_release(&source->tables);
    vec_release(&source->problems);
    release_scaffolding(source);
    arena_release(&source->arena);
    free(source);
}

uint64_t cause_seed(const struct tool *tool, enum finding_kind kind, int recipe)
{
    uint64_t hash = hash_str((uint64_t)recipe, str_of(tool->name));

    return hash_str(hash, str_of(finding_kind_names[kind]));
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

static const char *copy_name(struct source *source, const char *name)
{
    str text = str_of(name);

    if (!text.len)
        return NULL;

    size_t index = map_intern(&source->name_index, hash_str(0, text), source->names.count);
    if (index == source->names.count)
        vec_push(&source->names, source_text(source, text));
    return source->names.items[index];
}

static struct frame copy_frame(struct source *source, const struct frame *frame)
{
    return (struct frame){
        .function = copy_name(source, frame->function),
        .file = copy_name(source, frame->file),
        .module = copy_name(source, frame->module),
        .line = frame->line,
    };
}

/* Takes its frames from `source->frames`. */
static struct cause copy_cause(struct source *source, const struct cause *cause)
{
    struct cause copy = *cause;
    struct stack *stacks = arena_new(&source->arena, struct stack, cause->stack_count);

    for (size_t i = 0, first = 0; i < cause->stack_count; first += stacks[i++].frame_count) {
        size_t count = cause->stacks[i].frame_count;

        stacks[i] = (struct stack){copy_name(source, cause->stacks[i].title), NULL, count};
        if (count)
            stacks[i].frames = arena_copy(&source->arena, source->frames.items + first, count,
                                          sizeof(struct frame));
    }
    copy.stacks = stacks;
    copy.title = text_clean(&source->arena, str_of(cause->title));
    copy.detail = source_text(source, str_of(cause->detail));
    copy.advice = copy_name(source, cause->advice);
    copy.blame = copy_frame(source, &cause->blame);
    return copy;
}

/* Covers all that a suppression or a budget can tell apart. */
static uint64_t likeness(const struct source *source, const struct occurrence *occurrence)
{
    const struct cause *cause = &occurrence->cause;
    uint64_t hash = hash_int(cause->fingerprint, (uint64_t)occurrence->process);
    uintptr_t metrics[OCCURRENCE_MEASURES];

    hash = hash_str(hash, str_of(cause->title));
    for (size_t i = 0; i < OCCURRENCE_MEASURES; i++)
        metrics[i] = (uintptr_t)occurrence->adds[i].metric + (occurrence->adds[i].value != 0);
    hash = hash_str(hash, (str){(const char *)metrics, sizeof metrics});
    /* Equal names have equal addresses. */
    VEC_EACH (const struct frame, it, &source->frames) {
        uint64_t parts[] = {(uintptr_t)it->function, (uintptr_t)it->file, (uintptr_t)it->module,
                            (uint64_t)it->line};

        hash = hash_str(hash, (str){(const char *)parts, sizeof parts});
    }
    return hash;
}

static void join(struct occurrence *into, const struct occurrence *more)
{
    into->count = number_add(into->count, more->count);
    into->bytes = number_add(into->bytes, more->bytes);
    for (size_t i = 0; i < OCCURRENCE_MEASURES; i++) {
        struct measure *measure = &into->adds[i];

        if (measure->metric)
            measure->value = metric_combine(measure->metric, measure->value, more->adds[i].value);
    }
}

static void copy_frames(struct source *source, const struct cause *cause)
{
    source->frames.count = 0;
    for (size_t i = 0; i < cause->stack_count; i++) {
        for (size_t k = 0; k < cause->stacks[i].frame_count; k++)
            vec_push(&source->frames, copy_frame(source, &cause->stacks[i].frames[k]));
    }
}

void source_add(struct source *source, const struct occurrence *occurrence)
{
    copy_frames(source, &occurrence->cause);

    size_t count = source->occurrences.count;
    bool may_join = !occurrence->identity && !occurrence->hearsay;
    size_t index =
        may_join ? map_intern(&source->alike, likeness(source, occurrence), count) : count;

    if (index < count) {
        join(&source->occurrences.items[index], occurrence);
        return;
    }
    source_saw(source, occurrence->cause.tool);
    vec_push(&source->occurrences, *occurrence);
    vec_last(&source->occurrences)->cause = copy_cause(source, &occurrence->cause);
}

void source_overrule(struct source *source, uint64_t hearsay)
{
    vec_push(&source->overrules, hearsay);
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
    vec_push(&source->problems, (struct problem){kind, source->name, line, message, false});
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

    VEC_EACH (struct table *const, it, &source->tables) {
        if (*it != table)
            source->tables.items[kept++] = *it;
    }
    if (kept < source->tables.count)
        source->tables.items[kept] = table;
}
