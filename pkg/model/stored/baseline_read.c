/* What a later run needs of a baseline or of results.json, in any order of their keys. */
#include "model/results.h"
#include "model/stored/accepted_read.h"

struct baseline_reader {
    struct accepted_reader accepted; /* First, as it holds the decoder. */
    struct baseline *baseline;
    struct past_run itself;
    uint64_t fingerprint; /* Of the finding of results.json that is being passed. */
};

/* The top level of results.json has the same members as an entry of its history. */
static void decode_run_member(struct decoder *decoder, const struct json *member,
                              struct past_run *past)
{
    if (str_eq(member->key, S("run"))) {
        past->number = (int64_t)decode_index(decoder, member, INT32_MAX);
    } else if (str_eq(member->key, S("label"))) {
        past->label = decode_text(decoder, member);
    } else if (str_eq(member->key, S("unproven"))) {
        past->is_unproven |= decode_flag(member);
    } else if (str_eq(member->key, S("metrics"))) {
        past->measures = decode_measures(decoder, member, &past->measure_count);
    } else if (str_eq(member->key, S("verdict"))) {
        past->verdict = (enum verdict)decode_choice(decoder, member, verdict_names, VERDICT_COUNT);
        past->is_unproven |= past->verdict == VERDICT_INCOMPLETE;
    }
}

static bool take_own_member(void *context, const struct json *member)
{
    struct baseline_reader *reader = context;

    decode_run_member(context, member, &reader->itself);
    return !reader->accepted.decoder.has_failed;
}

static bool take_past_run(void *context, const struct json *object)
{
    struct baseline_reader *reader = context;
    struct past_run past = {0};

    decode_need(context, object, "verdict");
    JSON_EACH (member, object)
        decode_run_member(context, member, &past);
    vec_push(&reader->baseline->history, past);
    return !reader->accepted.decoder.has_failed;
}

static const int64_t *decode_values(struct decoder *decoder, const struct metric *metric,
                                    const struct json *value, size_t most, size_t *count)
{
    const struct json *list = decode_array(decoder, value);
    int64_t *values = arena_new(decoder->arena, int64_t, list ? list->count : 0);

    JSON_EACH (item, list)
        values[(*count)++] = decode_value(decoder, metric, item);
    if (*count > most)
        decode_fail(decoder, "a series has more than %zu values", most);
    return values;
}

static bool take_series(void *context, const struct json *object)
{
    struct baseline_reader *reader = context;
    const struct metric *metric = decode_metric(context, json_member_text(object, "metric"));
    struct series series = {decode_name(context, decode_need(context, object, "subject")),
                            .metric = metric};

    series.former_name = decode_name(context, json_member(object, "former_name"));
    series.method = decode_name(context, json_member(object, "method"));
    series.accepted = decode_value(context, metric, json_member(object, "accepted"));
    series.failed = decode_hash(context, json_member(object, "failed"));
    series.level = decode_value(context, metric, json_member(object, "level"));
    series.noise = decode_value(context, metric, json_member(object, "noise"));
    series.samples = decode_values(context, metric, json_member(object, "samples"), SERIES_RUNS,
                                   &series.sample_count);
    series.settling = decode_values(context, metric, json_member(object, "settling"),
                                    SETTLING_RUNS - 1, &series.settling_count);
    vec_push(&reader->baseline->series, series);
    return !reader->accepted.decoder.has_failed;
}

static bool take_fingerprint(void *context, const struct json *value)
{
    struct baseline_reader *reader = context;

    reader->fingerprint = decode_hash(context, value);
    return !reader->accepted.decoder.has_failed;
}

static bool take_since_run(void *context, const struct json *value)
{
    struct baseline_reader *reader = context;

    map_put(str_eq(value->key, S("first_run")) ? &reader->baseline->first_run
                                               : &reader->baseline->since_run,
            reader->fingerprint, decode_index(context, value, INT32_MAX));
    return !reader->accepted.decoder.has_failed;
}

static bool take_log_figures(void *context, const struct json *figures)
{
    struct baseline_reader *reader = context;
    struct map *logs = &reader->baseline->accepted.logs_by_metric;

    if (reader->accepted.decoder.version != 1)
        return true;
    JSON_EACH (member, figures) {
        uint64_t key = (uintptr_t)decode_measure(context, member).metric;

        map_put(logs, key, map_intern(logs, key, 0) + 1);
    }
    return !reader->accepted.decoder.has_failed;
}

/* A written baseline has no history, so its figures start the trends. */
static struct past_run accepted_as_run(struct baseline *baseline)
{
    struct measure *measures =
        arena_new(&baseline->arena, struct measure, baseline->accepted.figures.count);
    struct past_run past = {"baseline", VERDICT_PASS, measures};

    VEC_EACH (const struct accepted_figure, figure, &baseline->accepted.figures) {
        if (!figure->sources && !figure->subjects)
            measures[past.measure_count++] = (struct measure){figure->metric, figure->value};
    }
    return past;
}

static void finish_history(struct baseline_reader *reader, struct baseline *baseline)
{
    int64_t last = 0;

    baseline->is_written = reader->accepted.decoder.file == FILE_BASELINE;
    if (!baseline->is_written && !reader->itself.measures)
        decode_fail(&reader->accepted.decoder, "it has no \"metrics\"");
    vec_push(&baseline->history, baseline->is_written ? accepted_as_run(baseline) : reader->itself);
    /* Version 1 did not number its runs. */
    VEC_EACH (struct past_run, past, &baseline->history)
        last = past->number = MAX(past->number, last + 1);
}

bool baseline_read(struct baseline *baseline, const struct catalog *catalog, str json,
                   struct error *err)
{
    static const struct json_route routes[] = {
        {"format", decode_format},
        {"version", decode_version},
        {"run", take_own_member},
        {"label", take_own_member},
        {"verdict", take_own_member},
        {"unproven", take_own_member},
        {"metrics", take_own_member},
        {"findings[].fingerprint", take_fingerprint},
        {"findings[].first_run", take_since_run},
        {"findings[].since_run", take_since_run},
        {"sources[].figures", take_log_figures},
        {"history[]", take_past_run},
        {"series[]", take_series},
        {"accepted.analyzers[]", accepted_take_tool},
        {"accepted.figures[]", accepted_take_figure},
        {"accepted.findings[]", accepted_take_finding},
        {"accepted.subjects[]", accepted_take_subject},
        {"accepted.fixed[]", accepted_take_fix},
        {0},
    };
    struct baseline_reader reader = {{{catalog, &baseline->arena, err}, &baseline->accepted},
                                     baseline};
    bool ok = decode_file(&reader.accepted.decoder, routes, json);

    if (ok) {
        accepted_reader_finish(&reader.accepted);
        finish_history(&reader, baseline);
    }
    accepted_reader_release(&reader.accepted);
    return ok && !reader.accepted.decoder.has_failed;
}

void baseline_release(struct baseline *baseline)
{
    accepted_release(&baseline->accepted);
    vec_release(&baseline->history);
    vec_release(&baseline->series);
    map_release(&baseline->since_run);
    map_release(&baseline->first_run);
    arena_release(&baseline->arena);
}
