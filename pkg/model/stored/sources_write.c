/* Each log before any policy, as `merge` reads it back. What logs share is written once. */
#include "base/hash.h"
#include "model/stored/evidence.h"

struct source_writer {
    struct json_writer *json;
    struct stack_numbers *stacks;
    struct map causes, details; /* Their places in the lists of those names. */
};

static void put_shards(struct json_writer *json, const struct run *run)
{
    json_put_array(json, "shards", JSON_LINES);
    VEC_EACH (const struct shard, shard, &run->shards) {
        json_put_object(json, NULL, JSON_ONE_LINE);
        json_put_hash(json, "job", shard->job);
        json_put_hash(json, "instance", shard->instance);
        json_put_whole(json, "index", shard->index);
        json_put_whole(json, "count", shard->count);
        json_put_flag(json, "empty", shard->is_empty);
        json_put_end(json);
    }
    json_put_end(json);
}

static void put_table_kind(struct json_writer *json, const struct table_kind *kind)
{
    json_put_object(json, NULL, JSON_ONE_LINE);
    json_put_text(json, "name", kind->name);
    json_put_text(json, "title", kind->title);
    json_put_some_text(json, "about", kind->about);
    json_put_text(json, "chart", chart_names[kind->chart]);
    json_put_array(json, "columns", JSON_LINES);
    for (size_t i = 0; i < kind->column_count; i++) {
        const struct column *column = &kind->columns[i];

        json_put_object(json, NULL, JSON_ONE_LINE);
        json_put_text(json, "title", column->title);
        json_put_text(json, "type", column_type_names[column->type]);
        json_put_some_text(json, "role", column->role ? column_role_names[column->role] : NULL);
        json_put_end(json);
    }
    json_put_end(json);
    json_put_end(json);
}

static void put_cell(struct json_writer *json, const struct cell *cell)
{
    if (cell->type == CELL_WHOLE)
        json_put_whole(json, NULL, cell->whole);
    else if (cell->type == CELL_REAL)
        json_put_real(json, NULL, cell->real);
    else
        json_put_text(json, NULL, cell->type == CELL_TEXT ? cell->text : NULL);
}

static void put_table(struct json_writer *json, const struct table *table)
{
    json_put_object(json, NULL, JSON_ONE_LINE);
    json_put_text(json, "kind", table->kind->name);
    json_put_some_text(json, "caption", table->caption);
    json_put_some_whole(json, "line", table->line);
    json_put_some_flag(json, "repeat", table->repeat);
    json_put_array(json, "rows", JSON_LINES);
    for (size_t row = 0, rows = table_row_count(table); row < rows; row++) {
        json_put_array(json, NULL, JSON_ONE_LINE);
        for (size_t i = 0; i < table->kind->column_count; i++)
            put_cell(json, &table_row(table, row)[i]);
        json_put_end(json);
    }
    json_put_end(json);
    json_put_end(json);
}

static void put_new_stack(struct source_writer *writer, const struct stack *stack)
{
    if (stack->frame_count && !stack_number(writer->stacks, stack))
        encode_stack(writer->json, writer->stacks,
                     &(struct stack){NULL, stack->frames, stack->frame_count});
}

static void put_new_stacks(struct source_writer *writer, const struct source *source)
{
    VEC_EACH (const struct stored_occurrence, occurrence, &source->occurrences) {
        for (size_t i = 0; i < occurrence->cause->stack_count; i++)
            put_new_stack(writer, &occurrence->cause->stacks[i]);
        put_new_stack(writer, &occurrence->cause->callers);
    }
    VEC_EACH (struct observation *const, observation, &source->observations) {
        VEC_EACH (const struct breakdown, breakdown, &(*observation)->breakdowns) {
            for (size_t i = 0; i < breakdown->part_count; i++)
                put_new_stack(writer, &breakdown->parts[i].stack);
        }
    }
}

static void put_new_details(struct source_writer *writer, const struct source *source)
{
    VEC_EACH (const struct stored_occurrence, occurrence, &source->occurrences) {
        const char *detail = occurrence->cause->detail;
        size_t next = writer->details.count;

        if (detail && map_intern(&writer->details, (uintptr_t)detail, next) == next)
            json_put_text(writer->json, NULL, detail);
    }
}

/* Of what an entry of "causes" holds. */
static uint64_t cause_key(const struct stored_occurrence *occurrence)
{
    uint64_t key =
        hash_int(cause_identity(occurrence->cause), (uintptr_t)occurrence->cause->advice);

    for (size_t i = 0; i < occurrence->add_count; i++)
        key = hash_int(key, (uintptr_t)occurrence->adds[i].metric);
    return key;
}

static void put_cause(struct source_writer *writer, const struct stored_occurrence *occurrence)
{
    const struct cause *cause = occurrence->cause;
    struct json_writer *json = writer->json;

    json_put_object(json, NULL, JSON_TIGHT);
    encode_cause_name(json, cause);
    encode_cause_top(json, cause);
    json_put_some_whole(json, "callers", stack_number(writer->stacks, &cause->callers));
    json_put_some_flag(json, "indirect", cause->is_indirect);
    json_put_some_flag(json, "stack_cut", cause->is_stack_cut);
    json_put_some_flag(json, "coarse", cause->is_coarse);
    json_put_some_text(json, "advice", cause->advice);
    encode_frame(json, "blame", &cause->blame);
    json_put_array(json, "stacks", JSON_TIGHT);
    for (size_t i = 0; i < cause->stack_count; i++) {
        json_put_text(json, NULL, cause->stacks[i].title);
        json_put_whole(json, NULL, stack_number(writer->stacks, &cause->stacks[i]));
    }
    json_put_end(json);
    json_put_array(json, "adds", JSON_TIGHT);
    for (size_t i = 0; i < occurrence->add_count; i++)
        json_put_text(json, NULL, occurrence->adds[i].metric->name);
    json_put_end(json);
    json_put_end(json);
}

static void put_new_causes(struct source_writer *writer, const struct source *source)
{
    VEC_EACH (const struct stored_occurrence, occurrence, &source->occurrences) {
        size_t next = writer->causes.count;

        if (map_intern(&writer->causes, cause_key(occurrence), next) == next)
            put_cause(writer, occurrence);
    }
}

static void put_kill(struct json_writer *json, const struct kill_report *kill)
{
    json_put_object(json, "kill", JSON_TIGHT);
    json_put_some_whole(json, "witness", (int64_t)kill->witness);
    json_put_some_whole(json, "earliest_ms", kill->earliest_ms);
    json_put_some_whole(json, "latest_ms", kill->latest_ms);
    json_put_some_whole(json, "sure", (int64_t)kill->sure_count);
    json_put_array(json, "keys", JSON_TIGHT);
    for (size_t i = 0; i < kill->key_count; i++)
        json_put_hash(json, NULL, kill->keys[i]);
    json_put_end(json);
    json_put_end(json);
}

/* A row, because a run can have millions. docs/results.md names its columns. */
static void put_occurrence(struct source_writer *writer, const struct stored_occurrence *occurrence)
{
    struct json_writer *json = writer->json;
    const char *detail = occurrence->cause->detail;
    const int64_t columns[] = {
        (int64_t)map_get(&writer->causes, cause_key(occurrence)) + 1,
        detail ? (int64_t)map_get(&writer->details, (uintptr_t)detail) + 1 : 0,
        occurrence->line,
        occurrence->count,
        occurrence->bytes,
        occurrence->process,
        occurrence->test ? occurrence->test->number : 0,
        occurrence->observation ? occurrence->observation->number : 0,
    };

    json_put_array(json, NULL, JSON_TIGHT);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        json_put_whole(json, NULL, columns[i]);
    for (size_t i = 0; i < occurrence->add_count; i++)
        encode_value(json, NULL, occurrence->adds[i].metric, occurrence->adds[i].value);
    if (occurrence->extras != &no_extras || occurrence->is_fatal) {
        const struct occurrence_extras *extras = occurrence->extras;

        json_put_object(json, NULL, JSON_TIGHT);
        json_put_some_hash(json, "identity", extras->identity);
        json_put_some_whole(json, "rank", extras->rank);
        json_put_some_hash(json, "superseded_by", extras->superseded_by);
        json_put_some_whole(json, "bytes_per_step", extras->bytes_per_step);
        json_put_some_whole(json, "rate_noise", extras->rate_noise);
        json_put_some_whole(json, "first_ms", extras->first_ms);
        json_put_some_whole(json, "last_ms", extras->last_ms);
        json_put_some_flag(json, "fatal", occurrence->is_fatal);
        if (extras->kill)
            put_kill(json, extras->kill);
        json_put_end(json);
    }
    json_put_end(json);
}

static void put_command(struct json_writer *json, struct command_name command)
{
    json_put_some_text(json, "command", command.name);
    json_put_some_text(json, "program", command.program);
}

static void put_test(struct json_writer *json, const struct test_try *test)
{
    json_put_object(json, NULL, JSON_TIGHT);
    json_put_some_text(json, "name", test->name);
    json_put_some_whole(json, "line", test->line);
    json_put_some_flag(json, "case", test->is_case);
    json_put_some_whole(json, "process", test->process ? test->process->number : 0);
    json_put_whole(json, "form", test->form);
    json_put_some_whole(json, "job", test->job);
    json_put_some_flag(json, "earlier_try", test->is_earlier_try);
    encode_try_evidence(json, test);
    json_put_some_flag(json, "expected", test->is_expected);
    json_put_some_flag(json, "program_alone", test->is_program);
    put_command(json, test->command);
    json_put_some_text(json, "report_file", test->report_file);
    json_put_some_flag(json, "has_report", test->has_report);
    json_put_some_text(json, "function", test->function);
    json_put_some_text(json, "rerun", test->rerun);
    json_put_end(json);
}

static void put_breakdown(struct source_writer *writer, const struct breakdown *breakdown)
{
    struct json_writer *json = writer->json;

    json_put_object(json, NULL, JSON_TIGHT);
    json_put_text(json, "metric", breakdown->metric->name);
    json_put_text(json, "by", breakdown->by);
    json_put_text(json, "use", breakdown_use_names[breakdown->use]);
    json_put_some_whole(json, "unlisted", breakdown->unlisted_bytes);
    json_put_array(json, "parts", JSON_TIGHT);
    for (size_t i = 0; i < breakdown->part_count; i++) {
        const struct part *part = &breakdown->parts[i];

        json_put_object(json, NULL, JSON_TIGHT);
        json_put_hash(json, "key", part->key);
        json_put_some_text(json, "name", part->name);
        json_put_whole(json, "bytes", part->bytes);
        json_put_some_whole(json, "stack", stack_number(writer->stacks, &part->stack));
        json_put_end(json);
    }
    json_put_end(json);
    json_put_end(json);
}

static void put_soak(struct json_writer *json, const struct soak *soak, const struct metric *metric)
{
    json_put_object(json, "soak", JSON_TIGHT);
    json_put_array(json, "levels", JSON_TIGHT);
    for (size_t i = 0; i < soak->level_count; i++)
        encode_value(json, NULL, metric, soak->levels[i]);
    json_put_end(json);
    json_put_some_whole(json, "first_peak", soak->first_peak);
    json_put_some_whole(json, "last_peak", soak->last_peak);
    json_put_some_whole(json, "opening_boots", soak->opening_boots);
    json_put_some_whole(json, "last_boot", soak->last_boot);
    json_put_end(json);
}

static void put_observation(struct source_writer *writer, const struct observation *observation)
{
    struct json_writer *json = writer->json;

    json_put_object(json, NULL, JSON_TIGHT);
    json_put_text(json, "analyzer", observation->tool->name);
    json_put_some_whole(json, "line", observation->line);
    json_put_some_whole(json, "test", observation->test ? observation->test->number : 0);
    put_command(json, observation->command);
    json_put_some_text(json, "method", observation->method);
    encode_observation_evidence(json, observation);
    json_put_some_whole(json, "last_us", observation->last_us);
    json_put_some_flag(json, "outside_span", observation->is_outside_span);
    if (observation->soak)
        put_soak(json, observation->soak, observation->tool->soak->growth);
    json_put_some_flag(json, "expected_again", observation->is_expected_again);
    json_put_some_text(json, "instance", observation->instance);
    json_put_some_hash(json, "instance_key", observation->instance_key);
    json_put_some_whole(json, "steps", observation->steps);
    json_put_some_whole(json, "samples", observation->samples);
    json_put_some_whole(json, "restarts", observation->restarts);
    json_put_some_whole(json, "pid", observation->pid);
    json_put_some_whole(json, "parent_pid", observation->parent_pid);
    json_put_some_hash(json, "superseded_by", observation->superseded_by);
    if (observation->measures.count)
        encode_measures(json, "figures", observation->measures.items, observation->measures.count);
    if (observation->breakdowns.count) {
        json_put_array(json, "breakdowns", JSON_TIGHT);
        VEC_EACH (const struct breakdown, breakdown, &observation->breakdowns)
            put_breakdown(writer, breakdown);
        json_put_end(json);
    }
    json_put_end(json);
}

static void put_what_ran(struct source_writer *writer, const struct source *source)
{
    struct json_writer *json = writer->json;

    if (source->tests.count) {
        json_put_array(json, "tests", JSON_LINES);
        VEC_EACH (struct test_try *const, test, &source->tests)
            put_test(json, *test);
        json_put_end(json);
    }
    if (source->observations.count) {
        json_put_array(json, "observations", JSON_LINES);
        VEC_EACH (struct observation *const, observation, &source->observations)
            put_observation(writer, *observation);
        json_put_end(json);
    }
}

static void put_source(struct source_writer *writer, const struct source *source)
{
    struct json_writer *json = writer->json;

    json_put_object(json, NULL, JSON_ONE_LINE);
    json_put_text(json, "name", source->name);
    if (strchr(source->short_name, '/'))
        json_put_text(json, "short_name", source->short_name);
    json_put_whole(json, "bytes", source->bytes);
    json_put_some_text(json, "skipped", source->skipped);
    json_put_some_text(json, "failure", source->failure);
    json_put_some_text(json, "blind_spot", source->blind_spot);
    json_put_some_flag(json, "version_1", source->is_of_version_1);
    if (source->tools.count)
        encode_tools(json, source->tools.items, source->tools.count);
    if (source->measures.count)
        encode_measures(json, "figures", source->measures.items, source->measures.count);
    put_what_ran(writer, source);
    if (source->problems.count)
        encode_problems(json, source->problems.items, source->problems.count);
    if (source->supersedes.count) {
        json_put_array(json, "supersedes", JSON_TIGHT);
        VEC_EACH (const uint64_t, key, &source->supersedes)
            json_put_hash(json, NULL, *key);
        json_put_end(json);
    }
    if (source->occurrences.count) {
        json_put_array(json, "occurrences", JSON_TIGHT);
        VEC_EACH (const struct stored_occurrence, occurrence, &source->occurrences)
            put_occurrence(writer, occurrence);
        json_put_end(json);
    }
    if (source->tables.count) {
        json_put_array(json, "tables", JSON_LINES);
        VEC_EACH (struct table *const, table, &source->tables)
            put_table(json, *table);
        json_put_end(json);
    }
    json_put_end(json);
}

void encode_sources(struct json_writer *json, const struct run *run, struct stack_numbers *numbers)
{
    static const struct {
        const char *key;
        void (*put)(struct source_writer *writer, const struct source *source);
    } lists[] = {{"stacks", put_new_stacks},
                 {"details", put_new_details},
                 {"causes", put_new_causes},
                 {"sources", put_source}};
    struct source_writer writer = {json, numbers};
    struct table_kinds kinds = run_table_kinds(run);

    put_shards(json, run);
    json_put_array(json, "table_kinds", JSON_LINES);
    VEC_EACH (const struct table_kind *, kind, &kinds.list)
        put_table_kind(json, *kind);
    json_put_end(json);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_put_array(json, lists[i].key, JSON_LINES);
        VEC_EACH (struct source *const, source, &run->sources)
            lists[i].put(&writer, *source);
        json_put_end(json);
    }
    vec_release(&kinds.list);
    map_release(&writer.causes);
    map_release(&writer.details);
}
