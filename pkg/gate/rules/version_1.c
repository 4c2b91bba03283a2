/* A baseline of format version 1 has no subjects, so only its totals can show what is missing. */
#include "gate/rules/steps.h"

/* What the baseline and this run show of one tool. */
struct tool_totals {
    bool had_figures, had_findings, had_leak, lacks_finding, lacks_leak;
    /* Of the baseline. Both are 0 if it was written apart from the results, which list the logs. */
    int64_t logs_before, checked_logs_before;
    int64_t logs, checked_logs, logs_with_instances;
    const struct source *unchecked_log; /* It has no leak check, and no other tool's output. */
};

static void add_baseline(struct tool_totals *totals, const struct judgement *judgement,
                         const struct tool *tool)
{
    const struct accepted *accepted = judgement->comparison->accepted;

    for (const struct metric *metric = tool->metrics; metric->name; metric++) {
        size_t logs = map_get(&accepted->logs_by_metric, (uintptr_t)metric);

        totals->had_figures |=
            accepted_value(accepted, (struct accepted_figure){metric}) != NUMBER_NONE;
        if (logs == MAP_ABSENT)
            continue;
        totals->logs_before = MAX(totals->logs_before, (int64_t)logs);
        if (metric->total == KIND_LEAK)
            totals->checked_logs_before = (int64_t)logs;
    }
    VEC_EACH (const struct accepted_finding, finding, &accepted->findings) {
        enum finding_kind kind = finding->cause->kind;
        bool is_absent = kind != KIND_NOTE && !fate_of(judgement->comparison, finding)->candidate;

        if (finding->cause->tool != tool)
            continue;
        totals->had_findings = true;
        totals->had_leak |= kind == KIND_LEAK;
        totals->lacks_finding |= is_absent;
        totals->lacks_leak |= kind == KIND_LEAK && is_absent;
    }
}

static void add_log(struct tool_totals *totals, const struct source *source,
                    const struct tool *tool)
{
    bool has_tool = source_has(source, tool);
    bool has_instance = has_tool && source->is_of_version_1, has_steps = has_instance;

    VEC_EACH (struct observation *const, observation, &source->observations) {
        has_instance |= (*observation)->tool == tool && (*observation)->is_expected_again;
        has_steps |= (*observation)->tool == tool && (*observation)->steps;
    }
    totals->logs += has_tool;
    totals->checked_logs += has_steps;
    totals->logs_with_instances += has_instance;
    if (!has_steps && !totals->unchecked_log && !source->skipped && !source->tests.count &&
        (!source->tools.count || has_tool))
        totals->unchecked_log = source;
}

static struct tool_totals totals_of(const struct judgement *judgement, const struct tool *tool)
{
    struct tool_totals totals = {0};

    add_baseline(&totals, judgement, tool);
    VEC_EACH (struct source *const, source, &judgement->run->sources)
        add_log(&totals, *source, tool);
    return totals;
}

static bool has_fallen(const struct judgement *judgement, const struct metric *metric)
{
    int64_t now = metric ? run_value(judgement->run, metric) : NUMBER_NONE;

    return now != NUMBER_NONE &&
           now < accepted_value(judgement->comparison->accepted, (struct accepted_figure){metric});
}

static bool lacks_logs(const struct judgement *judgement, const struct tool *tool,
                       struct tool_totals totals)
{
    const struct metric *all_logs = &run_metrics[METRIC_LOGS];

    if (!has_fallen(judgement, all_logs))
        return false;
    if (tool->silent_when_healthy)
        return totals.lacks_finding;
    if (totals.logs_before)
        return totals.logs < totals.logs_before;
    return totals.lacks_finding ||
           totals.logs_with_instances == run_value(judgement->run, all_logs);
}

/* The start of a sentence, or NULL if the totals show no loss. */
static const char *loss_in_totals(struct judgement *judgement, const struct tool *tool,
                                  struct tool_totals totals)
{
    struct run *run = judgement->run;
    const char *steps = text_format(&run->arena, "%s.steps", tool->name);
    bool prints_when_asked = !tool->expected_again && !tool->silent_when_healthy;

    /* Such a tool was asked, if nothing else made it speak. */
    if (prints_when_asked && !totals.logs_with_instances &&
        (totals.had_leak || (totals.had_figures && !totals.had_findings)))
        return "The baseline had results, and this run has none";
    if (has_fallen(judgement, catalog_metric(run->catalog, str_of(steps))))
        return "There are fewer steps than in the baseline";
    if (lacks_logs(judgement, tool, totals))
        return "There are fewer logs than in the baseline";
    if (prints_when_asked && totals.checked_logs < totals.checked_logs_before)
        return text_format(&run->arena, "Fewer logs have a %s than in the baseline",
                           tool->step_noun);
    if (prints_when_asked && !totals.logs_before && totals.lacks_leak && totals.unchecked_log)
        return text_format(&run->arena, "A leak is gone, but %s has no %s",
                           totals.unchecked_log->name, tool->step_noun);
    return NULL;
}

void version_1_report_losses(struct judgement *judgement, const struct tool *tool)
{
    const char *loss = loss_in_totals(judgement, tool, totals_of(judgement, tool));

    if (loss)
        checks_add_problem(judgement,
                           (struct problem){PROBLEM_MISSING, tool->name, 0,
                                            text_format(&judgement->run->arena,
                                                        "%s, so %s output seems to be lost; see "
                                                        "what hung or left no log, or " WAY_OUT,
                                                        loss, tool->title)},
                           NULL, FROM_BASELINE);
}
