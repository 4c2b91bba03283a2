/* What the gate made of a run. An optional key is left out when it is empty, zero or false. */
#include "base/version.h"
#include "model/results.h"
#include "model/stored/evidence.h"

enum { MOST_GROWN_PARTS = 5 };

static void put_judged_figure(struct json_writer *json, const struct subject_figure *figure)
{
    struct grown_part parts[MOST_GROWN_PARTS];
    size_t count = subject_figure_growth(figure, parts, COUNT_OF(parts));

    json_put_object(json, NULL, JSON_ONE_LINE);
    json_put_text(json, "subject", figure->subject->name);
    json_put_some_text(json, "method", figure->method);
    json_put_text(json, "status", check_status_names[figure->status]);
    encode_value(json, "value", figure->metric, figure->value);
    encode_value(json, "limit", figure->metric, figure->limit);
    encode_value(json, "baseline", figure->metric, figure->accepted);
    json_put_some_whole(json, "since_run", figure->rising_since);
    if (count) {
        json_put_array(json, "grew", JSON_ONE_LINE);
        for (size_t i = 0; i < count; i++) {
            json_put_object(json, NULL, JSON_ONE_LINE);
            json_put_text(json, "name", parts[i].part->name);
            json_put_whole(json, "bytes", parts[i].bytes);
            json_put_end(json);
        }
        json_put_end(json);
    }
    json_put_end(json);
}

static void put_check(struct json_writer *json, const struct check *check)
{
    json_put_object(json, NULL, JSON_ONE_LINE);
    json_put_text(json, "name", check->name);
    json_put_text(json, "kind", check_kind_names[check->kind]);
    json_put_text(json, "status", check_status_names[check->status]);
    json_put_text(json, "message", check->message);
    if (check->metric) {
        json_put_text(json, "metric", check->metric->name);
        json_put_some_text(json, "sources", check->sources);
        json_put_some_text(json, "subjects", check->subjects);
        json_put_some_text(json, "subject", check->subject ? check->subject->name : NULL);
        encode_value(json, "value", check->metric, check->value);
        encode_value(json, "limit", check->metric, check->limit);
        json_put_some_flag(json, "minimum", check->is_minimum);
        encode_value(json, "warn", check->metric, check->warn);
        encode_value(json, "baseline", check->metric, check->accepted);
    }
    encode_names(json, "accept_entries", check->accept_entries, JSON_ONE_LINE);
    if (check->figure_count) {
        json_put_array(json, "by_subject", JSON_LINES);
        for (size_t i = 0; i < check->figure_count; i++)
            put_judged_figure(json, check->figures[i]);
        json_put_end(json);
    }
    json_put_end(json);
}

static void put_places(struct json_writer *json, const struct finding *finding)
{
    json_put_array(json, "where", JSON_TIGHT);
    for (size_t i = 0; i < finding->place_count; i++) {
        const struct place *place = &finding->places[i];

        json_put_object(json, NULL, JSON_TIGHT);
        json_put_text(json, "source", place->source->name);
        json_put_whole(json, "line", place->occurrence->line);
        json_put_text(json, "subject", place->subject->name);
        json_put_end(json);
    }
    json_put_end(json);
}

static void put_finding(struct json_writer *json, const struct finding *finding,
                        struct stack_numbers *numbers)
{
    const struct cause *cause = finding->cause;

    json_put_object(json, NULL, JSON_ONE_LINE);
    encode_cause_name(json, cause);
    json_put_text(json, "status", finding_status_names[finding->status]);
    json_put_flag(json, "fails", finding->fails);
    encode_amount(json, NULL, finding->total);
    encode_amount(json, "judged", finding->judged);
    json_put_some_flag(json, "per_step", finding->is_per_step);
    if (finding->in_baseline)
        encode_amount(json, "baseline", finding->accepted);
    json_put_some_flag(json, "moved", finding->has_moved);
    if (finding->status == FINDING_GROWN)
        json_put_whole(json, "first_run", finding->first_run);
    json_put_some_whole(json, "since_run", finding->since_run);
    encode_names(json, "subjects", finding->subjects, JSON_TIGHT);
    json_put_some_text(json, "remark", finding->remark);
    json_put_some_flag(json, "coarse", cause->is_coarse);
    json_put_some_text(json, "detail", cause->detail);
    json_put_some_text(json, "advice", cause->advice);
    encode_frame(json, "blame", &cause->blame);
    if (cause->stack_count) {
        json_put_array(json, "stacks", JSON_ONE_LINE);
        for (size_t i = 0; i < cause->stack_count; i++)
            encode_stack(json, numbers, &cause->stacks[i]);
        json_put_end(json);
    }
    put_places(json, finding);
    json_put_end(json);
}

/* Where several methods give a metric, the worst stands for them. */
static void put_subject_metrics(struct json_writer *json, const char *key,
                                const struct subject *subject, bool of_baseline)
{
    bool is_open = !of_baseline;

    if (is_open)
        json_put_object(json, key, JSON_ONE_LINE);
    for (size_t i = 0; i < subject->figure_count; i++) {
        const struct subject_figure *figure = &subject->figures[i];

        if (subject_worst_figure(subject, figure->metric) != figure ||
            (of_baseline && (figure->accepted == NUMBER_NONE || figure->is_unmatched)))
            continue;
        if (!is_open)
            json_put_object(json, key, JSON_ONE_LINE);
        is_open = true;
        encode_value(json, figure->metric->name, figure->metric,
                     of_baseline ? figure->accepted : figure->value);
    }
    if (is_open)
        json_put_end(json);
}

static void put_subjects(struct json_writer *json, const struct run *run)
{
    json_put_array(json, "subjects", JSON_LINES);
    VEC_EACH (struct subject *const, each, &run->subjects) {
        const struct subject *subject = *each;

        json_put_object(json, NULL, JSON_ONE_LINE);
        json_put_text(json, "name", subject->name);
        json_put_some_text(json, "in", subject->process ? subject->process->name : NULL);
        json_put_text(json, "outcome", outcome_names[subject->outcome]);
        json_put_some_text(json, "ending", subject->ending);
        encode_evidence(json, &subject->evidence, run->catalog);
        if (subject->change)
            json_put_text(json, "change", subject_change_names[subject->change]);
        json_put_some_text(json, "former_name", subject->former_name);
        put_subject_metrics(json, "metrics", subject, false);
        put_subject_metrics(json, "baseline_metrics", subject, true);
        json_put_end(json);
    }
    json_put_end(json);
    json_put_array(json, "gone_subjects", JSON_LINES);
    VEC_EACH (const char *const, name, &run->gone_subjects)
        json_put_text(json, NULL, *name);
    json_put_end(json);
}

static void put_values(struct json_writer *json, const char *key, const struct metric *metric,
                       const int64_t *values, size_t count)
{
    json_put_array(json, key, JSON_TIGHT);
    for (size_t i = 0; i < count; i++)
        encode_value(json, NULL, metric, values[i]);
    json_put_end(json);
}

static void put_series(struct json_writer *json, const struct series *series)
{
    json_put_object(json, NULL, JSON_TIGHT);
    json_put_text(json, "subject", series->subject);
    json_put_some_text(json, "former_name", series->former_name);
    json_put_text(json, "metric", series->metric->name);
    json_put_some_text(json, "method", series->method);
    encode_value(json, "accepted", series->metric, series->accepted);
    encode_value(json, "level", series->metric, series->level);
    encode_value(json, "noise", series->metric, series->noise);
    if (series->settling_count)
        put_values(json, "settling", series->metric, series->settling, series->settling_count);
    json_put_some_hash(json, "failed", series->failed);
    put_values(json, "samples", series->metric, series->samples, series->sample_count);
    json_put_end(json);
}

static void put_history(struct json_writer *json, const struct run *run)
{
    json_put_array(json, "history", JSON_LINES);
    VEC_EACH (const struct past_run, past, &run->history) {
        json_put_object(json, NULL, JSON_ONE_LINE);
        json_put_whole(json, "run", past->number);
        json_put_some_text(json, "label", past->label);
        json_put_text(json, "verdict", verdict_names[past->verdict]);
        json_put_some_flag(json, "unproven", past->is_unproven);
        encode_measures(json, "metrics", past->measures, past->measure_count);
        json_put_end(json);
    }
    json_put_end(json);
    json_put_array(json, "series", JSON_LINES);
    VEC_EACH (const struct series, series, &run->series)
        put_series(json, series);
    json_put_end(json);
}

static void put_verdict(struct json_writer *json, const struct run *run)
{
    static const char *const baseline_uses[] = {"none", "absent", "used"};

    json_put_text(json, "memgate", MEMGATE_VERSION);
    json_put_whole(json, "run", run->number);
    json_put_some_text(json, "label", run->label);
    json_put_text(json, "verdict", verdict_names[run->verdict]);
    json_put_some_flag(json, "unproven", run->is_unproven);
    json_put_text(json, "baseline", baseline_uses[run->baseline_use]);
    json_put_object(json, "metrics", JSON_LINES);
    VEC_EACH (const struct run_metric, figure, &run->metrics)
        encode_value(json, figure->metric->name, figure->metric, figure->value);
    json_put_end(json);
    json_put_object(json, "baseline_metrics", JSON_LINES);
    VEC_EACH (const struct run_metric, figure, &run->metrics)
        encode_value(json, figure->metric->name, figure->metric, figure->accepted);
    json_put_end(json);
    json_put_array(json, "checks", JSON_LINES);
    VEC_EACH (const struct check, check, &run->checks)
        put_check(json, check);
    json_put_end(json);
}

static void open_document(struct json_writer *json, const char *path, const char *format)
{
    json_writer_open(json, path);
    json_put_object(json, NULL, JSON_LINES);
    json_put_text(json, "format", format);
    json_put_whole(json, "version", RESULTS_VERSION);
}

bool results_write(const struct run *run, const char *path, struct error *err)
{
    struct json_writer writer, *json = &writer;
    struct stack_numbers numbers = {0};

    open_document(json, path, RESULTS_FORMAT);
    put_verdict(json, run);
    json_put_array(json, "findings", JSON_LINES);
    VEC_EACH (const struct finding, finding, &run->findings)
        put_finding(json, finding, &numbers);
    json_put_end(json);
    encode_problems(json, run->problems.items, run->problems.count);
    put_subjects(json, run);
    put_history(json, run);
    encode_accepted(json, &run->accepted, run->catalog, JSON_TIGHT);
    encode_sources(json, run, &numbers);
    json_put_end(json);
    map_release(&numbers.by_frames);
    return json_writer_close(json, err);
}

bool results_write_baseline(const struct run *run, const char *path, struct error *err)
{
    struct json_writer json;

    open_document(&json, path, BASELINE_FORMAT);
    encode_accepted(&json, &run->accepted, run->catalog, JSON_LINES);
    json_put_end(&json);
    return json_writer_close(&json, err);
}
