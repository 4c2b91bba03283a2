/* The sources of a results.json, for `merge` and `diff`. */
#include "base/hash.h"
#include "model/results.h"
#include "model/stored/causes_read.h"
#include "model/stored/evidence.h"
#include "model/stored/tables_read.h"

struct results_reader {
    struct causes_reader causes; /* First, as it holds the decoder. */
    struct run *run;
    uint64_t order;
    struct file_kinds kinds;
};

static bool take_shard(void *context, const struct json *object)
{
    struct results_reader *reader = context;
    struct shard shard = {decode_hash(context, decode_need(context, object, "job"))};

    shard.instance = decode_hash(context, decode_need(context, object, "instance"));
    shard.index = (int)decode_index(context, decode_need(context, object, "index"), INT32_MAX);
    shard.count = (int)decode_index(context, decode_need(context, object, "count"), INT32_MAX);
    shard.is_empty = decode_flag(json_member(object, "empty"));
    if (shard.index < 1 || shard.index > shard.count || shard.count > MOST_SHARDS)
        decode_fail(context, "there is no shard %d/%d", shard.index, shard.count);
    VEC_EACH (const struct shard, other, &reader->run->shards) {
        if (other->job == shard.job && other->instance == shard.instance &&
            other->index == shard.index && other->count == shard.count)
            decode_fail(context,
                        "shard %d/%d is given twice; if it is of another job, give each job a "
                        "--label",
                        shard.index, shard.count);
    }
    vec_push(&reader->run->shards, shard);
    return !reader->causes.decoder.has_failed;
}

static bool take_table_kind(void *context, const struct json *object)
{
    struct results_reader *reader = context;

    decode_table_kind(context, object, &reader->kinds, reader->run);
    return !reader->causes.decoder.has_failed;
}

static struct command_name decode_command(struct decoder *decoder, const struct json *object)
{
    struct command_name command = {decode_name(decoder, json_member(object, "program"))};

    command.name = decode_name(decoder, json_member(object, "command"));
    return decode_command_name(decoder, command);
}

static void add_tests(struct decoder *decoder, const struct json *list, struct source *source)
{
    size_t index = 0;

    JSON_EACH (object, list) {
        struct test_try *test = source_add_test(source, json_member_text(object, "name"),
                                                decode_flag(json_member(object, "case")),
                                                decode_count(decoder, json_member(object, "line")));

        test->form = (int)decode_index(decoder, json_member(object, "form"), INT16_MAX);
        test->job = (int)MIN(decode_count(decoder, json_member(object, "job")), INT32_MAX);
        decode_try_evidence(decoder, object, test);
        test->is_earlier_try = decode_flag(json_member(object, "earlier_try"));
        test->is_expected = decode_flag(json_member(object, "expected"));
        test->is_program = decode_flag(json_member(object, "program_alone"));
        test->command = decode_command(decoder, object);
        test->report_file = decode_name(decoder, json_member(object, "report_file"));
        test->has_report = decode_flag(json_member(object, "has_report"));
        test->function = decode_name(decoder, json_member(object, "function"));
        /* Version 2 kept only the words before the name. */
        test->rerun =
            decoder->version < 3 ? NULL : decode_name(decoder, json_member(object, "rerun"));
    }
    JSON_EACH (object, list) {
        const struct test_try *process =
            decode_test(decoder, source, json_member(object, "process"));
        struct test_try *test = source->tests.items[index++];

        /* Each link leads further out, so that none can make a circle. */
        if (process && !process->is_case && (test->is_case || (!test->name && process->name)))
            test->process = process;
    }
}

static void add_breakdown(struct results_reader *reader, const struct json *object,
                          struct observation *observation)
{
    struct decoder *decoder = &reader->causes.decoder;
    const struct json *list = decode_array(decoder, decode_need(decoder, object, "parts"));
    struct part *parts = arena_new(decoder->arena, struct part, list ? list->count : 0);
    struct breakdown breakdown = {decode_metric(decoder, json_member_text(object, "metric")),
                                  .parts = parts};

    breakdown.by = decode_name(decoder, decode_need(decoder, object, "by"));
    breakdown.use = (enum breakdown_use)decode_choice(decoder, json_member(object, "use"),
                                                      breakdown_use_names, BREAKDOWN_USE_COUNT);
    breakdown.unlisted_bytes = decode_count(decoder, json_member(object, "unlisted"));
    JSON_EACH (item, list) {
        struct part *part = &parts[breakdown.part_count++];

        part->key = decode_hash(decoder, json_member(item, "key"));
        part->name = decode_name(decoder, json_member(item, "name"));
        part->bytes = decode_whole(decoder, json_member(item, "bytes"));
        part->stack = causes_stack(&reader->causes, json_member(item, "stack"));
    }
    vec_push(&observation->breakdowns, breakdown);
}

static const struct soak *decode_soak(struct decoder *decoder, const struct json *object,
                                      const struct tool *tool, struct source *source)
{
    const struct json *list = decode_array(decoder, json_member(object, "levels"));
    int64_t *levels = arena_new(&source->arena, int64_t, list ? list->count : 0);
    struct soak soak = {
        .levels = levels,
        .first_peak = decode_count(decoder, json_member(object, "first_peak")),
        .last_peak = decode_count(decoder, json_member(object, "last_peak")),
        .opening_boots = decode_count(decoder, json_member(object, "opening_boots")),
        .last_boot = decode_count(decoder, json_member(object, "last_boot")),
    };

    JSON_EACH (item, list)
        levels[soak.level_count++] = decode_value(decoder, tool->soak->growth, item);
    return arena_copy(&source->arena, &soak, 1, sizeof soak);
}

static void add_observation(struct results_reader *reader, const struct json *object,
                            struct source *source)
{
    struct decoder *decoder = &reader->causes.decoder;
    const struct tool *tool = decode_tool(decoder, json_member(object, "analyzer"));
    struct observation *observation =
        source_observe(source, tool, decode_count(decoder, json_member(object, "line")));

    observation->test = decode_test(decoder, source, json_member(object, "test"));
    observation->command = decode_command(decoder, object);
    observation->method = decode_name(decoder, json_member(object, "method"));
    decode_observation_evidence(decoder, object, observation);
    observation->last_us = decode_count(decoder, json_member(object, "last_us"));
    observation->is_outside_span = decode_flag(json_member(object, "outside_span"));
    if (tool->soak && json_member(object, "soak"))
        observation->soak = decode_soak(decoder, json_member(object, "soak"), tool, source);
    observation->is_expected_again = decode_flag(json_member(object, "expected_again"));
    observation->instance = decode_name(decoder, json_member(object, "instance"));
    observation->instance_key = decode_hash(decoder, json_member(object, "instance_key"));
    observation->steps = decode_count(decoder, json_member(object, "steps"));
    observation->samples = decode_count(decoder, json_member(object, "samples"));
    observation->restarts = decode_count(decoder, json_member(object, "restarts"));
    observation->pid = decode_whole(decoder, json_member(object, "pid"));
    observation->parent_pid = decode_whole(decoder, json_member(object, "parent_pid"));
    observation->superseded_by = decode_hash(decoder, json_member(object, "superseded_by"));
    JSON_EACH (member, json_member(object, "figures")) {
        struct measure measure = decode_measure(decoder, member);

        observation_measure(observation, measure.metric, measure.value);
    }
    JSON_EACH (item, decode_array(decoder, json_member(object, "breakdowns")))
        add_breakdown(reader, item, observation);
}

static void add_problem(struct decoder *decoder, const struct json *object, struct source *source)
{
    struct problem problem = {.source = source->name};

    problem.kind = (enum problem_kind)decode_choice(decoder, decode_need(decoder, object, "kind"),
                                                    problem_kind_names, PROBLEM_KIND_COUNT);
    problem.line = decode_count(decoder, json_member(object, "line"));
    problem.message = decode_name(decoder, decode_need(decoder, object, "message"));
    problem.test = decode_test(decoder, source, json_member(object, "test"));
    vec_push(&source->problems, problem);
}

static void fill_source(struct results_reader *reader, const struct json *object,
                        struct source *source)
{
    struct decoder *decoder = &reader->causes.decoder;
    const char *supersedes = decoder->version == 1 ? "overrules" : "supersedes";

    JSON_EACH (item, decode_array(decoder, json_member(object, "analyzers")))
        source_saw(source, decode_tool(decoder, item));
    JSON_EACH (member, json_member(object, "figures")) {
        struct measure measure = decode_measure(decoder, member);

        source_measure(source, measure.metric, measure.value);
    }
    add_tests(decoder, decode_array(decoder, json_member(object, "tests")), source);
    JSON_EACH (item, decode_array(decoder, json_member(object, "observations")))
        add_observation(reader, item, source);
    JSON_EACH (item, decode_array(decoder, json_member(object, "problems")))
        add_problem(decoder, item, source);
    JSON_EACH (item, decode_array(decoder, json_member(object, supersedes)))
        source_supersede(source, decode_hash(decoder, item));
    JSON_EACH (item, decode_array(decoder, json_member(object, "occurrences")))
        causes_add_occurrence(&reader->causes, item, source);
    JSON_EACH (item, decode_array(decoder, json_member(object, "tables")))
        decode_table(decoder, item, &reader->kinds, source);
}

static bool take_source(void *context, const struct json *object)
{
    struct results_reader *reader = context;
    struct source *source = source_create(json_member_text(object, "name"), &reader->run->causes);
    const char *short_name = decode_text(context, json_member(object, "short_name"));

    decode_need(context, object, "name");
    vec_push(&reader->run->sources, source);
    source->order = reader->order++;
    source->short_name = short_name ? short_name : source->short_name;
    source->bytes = decode_count(context, decode_need(context, object, "bytes"));
    source->skipped = decode_name(context, json_member(object, "skipped"));
    source->failure = decode_name(context, json_member(object, "failure"));
    source->blind_spot = decode_name(context, json_member(object, "blind_spot"));
    source->is_of_version_1 =
        reader->causes.decoder.version == 1 || decode_flag(json_member(object, "version_1"));
    fill_source(reader, object, source);
    source_end_building(source);
    return !reader->causes.decoder.has_failed;
}

bool results_read(struct run *run, str json, struct error *err)
{
    /* Two passes, because a tool such as `jq -S` may have put the sources first. */
    static const struct json_route lists[] = {
        {"format", decode_format},         {"version", decode_version},
        {"shards[]", take_shard},          {"table_kinds[]", take_table_kind},
        {"stacks[]", causes_take_stack},   {"findings[].stacks[]", causes_take_stack},
        {"details[]", causes_take_detail}, {0},
    };
    static const struct json_route sources[] = {
        {"causes[]", causes_take_cause}, {"sources[]", take_source}, {0}};
    /* Logs of one name from two jobs keep their order, whichever file is given first. */
    struct results_reader reader = {
        {{run->catalog, &run->arena, err}, &run->causes}, run, hash_str(0, json) << 32};
    bool ok = decode_file(&reader.causes.decoder, lists, json) &&
              (reader.causes.decoder.file == FILE_RESULTS ||
               error_set(err, "it is a baseline; merge takes results.json files")) &&
              decode_file(&reader.causes.decoder, sources, json);

    file_kinds_release(&reader.kinds);
    causes_reader_release(&reader.causes);
    return ok;
}
