#include "model/results.h"

#include "model/json_reader.h"

static bool take_tool(struct json_reader *reader, json_t *item, void *context)
{
    struct accepted *accepted = context;
    const struct tool *tool = json_take_tool(reader, json_string_value(item));

    if (tool)
        vec_push(&accepted->tools, tool);
    return tool != NULL;
}

static bool take_figure(struct json_reader *reader, json_t *item, void *context)
{
    struct accepted *accepted = context;
    const char *name, *sources = NULL;
    struct measure measure;
    json_t *value;

    if (!json_take(reader, item, "{s:s s?s s:o}", "metric", &name, "sources", &sources, "value",
                   &value) ||
        !json_take_measure(reader, name, value, &measure))
        return false;
    vec_push(
        &accepted->figures,
        (struct accepted_figure){measure.metric, json_keep_text(reader, sources), measure.value});
    return true;
}

static bool take_finding(struct json_reader *reader, json_t *item, void *context)
{
    struct accepted *accepted = context;
    struct cause *cause = arena_new(reader->arena, struct cause, 1);
    json_t *unexcused = json_object_get(item, "unexcused");
    struct accepted_finding finding = {.cause = cause, .has_unexcused = unexcused != NULL};

    if (!json_take_cause_name(reader, item, cause) ||
        !json_take_amount(reader, item, &finding.judged) ||
        (unexcused && !json_take_amount(reader, unexcused, &finding.unexcused)) ||
        !json_take_measures(reader, json_object_get(item, "adds"), &finding.adds,
                            &finding.add_count))
        return false;
    cause->title = json_keep_text(reader, cause->title);
    vec_push(&accepted->findings, finding);
    return true;
}

static bool read_accepted(struct json_reader *reader, str text, struct accepted *accepted)
{
    struct json_member members[] = {{"analyzers"}, {"figures"}, {"findings"}};

    if (str_starts(text, S("null")))
        return error_set(reader->err, "that run was incomplete or one shard, and had no baseline, "
                                      "so it accepted nothing; use the results of a whole run");
    if (!json_find_members(reader, text, members, COUNT_OF(members)) ||
        !json_each(reader, &members[0], false, take_tool, accepted) ||
        !json_each(reader, &members[1], false, take_figure, accepted) ||
        !json_each(reader, &members[2], false, take_finding, accepted))
        return false;
    accepted->exists = true;
    accepted_sort(accepted);
    for (size_t i = 1; i < accepted->findings.count; i++) {
        const struct cause *cause = accepted->findings.items[i].cause;

        if (cause->fingerprint == accepted->findings.items[i - 1].cause->fingerprint)
            return error_set(reader->err, "it lists the finding %016llx twice; keep one",
                             (unsigned long long)cause->fingerprint);
    }
    return true;
}

static bool take_past_run(struct json_reader *reader, json_t *item, void *context)
{
    struct baseline *baseline = context;
    struct past_run past = {0};
    const char *verdict_name;
    json_t *metrics;

    if (!json_take(reader, item, "{s?s s:s s:o}", "label", &past.label, "verdict", &verdict_name,
                   "metrics", &metrics) ||
        !json_take_measures(reader, metrics, &past.measures, &past.measure_count))
        return false;

    int verdict = json_take_name(reader, verdict_name, verdict_names, VERDICT_COUNT);
    if (verdict < 0)
        return false;
    past.verdict = (enum verdict)verdict;
    past.label = json_keep_text(reader, past.label);
    vec_push(&baseline->history, past);
    return true;
}

/* The top level of results.json has the same three members as an entry of its history. */
static bool add_run_itself(struct json_reader *reader, const struct json_member members[3],
                           struct baseline *baseline)
{
    json_t *entry = alloc_checked(json_object());
    bool ok = true;

    for (size_t i = 0; ok && i < 3; i++) {
        if (members[i].text.len)
            ok = json_object_set_new(entry, members[i].key, json_parse(reader, &members[i])) == 0;
    }
    ok = ok && take_past_run(reader, entry, baseline);
    json_decref(entry);
    return ok;
}

static void add_accepted_as_run(struct baseline *baseline)
{
    struct measure *measures =
        arena_new(&baseline->arena, struct measure, baseline->accepted.figures.count);
    struct past_run past = {"baseline", VERDICT_PASS, measures};

    VEC_EACH (const struct accepted_figure, figure, &baseline->accepted.figures) {
        if (!figure->sources)
            measures[past.measure_count++] = (struct measure){figure->metric, figure->value};
    }
    vec_push(&baseline->history, past);
}

bool baseline_read(struct baseline *baseline, const struct catalog *catalog, str json,
                   struct error *err)
{
    enum { FORMAT, VERSION, ACCEPTED, HISTORY, LABEL };
    struct json_member members[] = {{"format"}, {"version"}, {"accepted"}, {"history"},
                                    {"label"},  {"verdict"}, {"metrics"}};
    struct json_reader reader = {catalog, &baseline->arena, err};
    bool is_results;

    if (!json_find_members(&reader, json, members, COUNT_OF(members)) ||
        !json_check_format(&reader, &members[FORMAT], &members[VERSION], &is_results) ||
        !read_accepted(&reader, members[ACCEPTED].text, &baseline->accepted))
        return false;
    if (is_results)
        return json_each(&reader, &members[HISTORY], false, take_past_run, baseline) &&
               add_run_itself(&reader, &members[LABEL], baseline);
    add_accepted_as_run(baseline);
    return true;
}

void baseline_release(struct baseline *baseline)
{
    accepted_release(&baseline->accepted);
    vec_release(&baseline->history);
    arena_release(&baseline->arena);
}
