/* The run's metrics, and the limits on them. */
#include "gate/facts/tally.h"
#include "gate/rules/figure_sentence.h"
#include "gate/rules/steps.h"
#include "gate/rules/subject_limits.h"

/* For `auto` where no subject has a figure of its own, and so no history. */
static const struct margin margin_without_history = {25 * (int64_t)PERCENT_SCALE, true};

static void measure_all(struct judgement *judgement, const struct metric *metrics)
{
    for (const struct metric *metric = metrics; metric->name; metric++) {
        int64_t value = tally_measure(judgement->facts, metric, &everything).value;

        if (value == NUMBER_OVERFLOW)
            checks_add_problem(judgement,
                               (struct problem){PROBLEM_UNREADABLE, metric->name, 0,
                                                "its value overflows 64 bits; a log is damaged, so "
                                                "look at the largest findings"},
                               NULL, FROM_LOGS);
        if (value == NUMBER_NONE)
            continue;

        int64_t accepted = totals_accepted(judgement->comparison, metric, &everything);
        vec_push(&judgement->run->metrics, (struct run_metric){metric, value, accepted});
        vec_push(&judgement->totals, (struct total){{metric, .value = value}, accepted});
    }
}

static struct total *find_total(const struct judgement *judgement, struct accepted_figure key)
{
    VEC_EACH (struct total, total, &judgement->totals) {
        if (accepted_is_same_figure(total->today, key))
            return total;
    }
    return NULL;
}

const struct total *judgement_total(const struct judgement *judgement, struct accepted_figure key)
{
    return find_total(judgement, key);
}

/* A rule with what its scope adds up to. */
struct measured_rule {
    const struct rule *rule;
    const char *name; /* "leaks.bytes in asan/" */
    struct measurement measured;
    struct check check;
};

static const char *blame_of(struct judgement *judgement, const struct measured_rule *measured,
                            const struct check *check)
{
    const struct rule *rule = measured->rule;
    struct arena *arena = &judgement->run->arena;
    struct contributors findings = tally_findings(judgement->facts, rule->metric, &rule->scope);
    const char *logs = contributors_text(arena, &measured->measured.sources, rule->metric, "");
    const char *worst = rule->metric->combine == COMBINE_MIN ? "least" : "most";

    if (findings.count)
        return text_format(arena, "; the %s is from %s, in %s", worst,
                           contributors_text(arena, &findings, rule->metric, "\""), logs);

    const struct subject_figure *figure = check->figure_count ? check->figures[0]
                                          : check->is_minimum
                                              ? NULL
                                              : subject_limits_worst(judgement, rule);
    if (figure && (check->figure_count || figure->breakdown_count))
        return text_format(arena, "; the %s is in %s. %s", worst, logs,
                           figure_sentence(arena, figure, check->is_increase));
    return *logs && (!check->is_minimum || rule->metric->combine == COMBINE_MIN)
               ? text_format(arena, "; the %s is in %s", worst, logs)
               : "";
}

/* `basis` says where the limit comes from. */
static void add_comparison(struct judgement *judgement, const struct measured_rule *measured,
                           struct check check, const char *basis)
{
    struct arena *arena = &judgement->run->arena;
    enum limit_kind kind = check.is_minimum ? LIMIT_MIN : LIMIT_MAX;

    check.status = rule_status(kind, check.value, check.limit, check.warn);

    bool shows_warning = check.status == CHECK_WARN || check.limit == NUMBER_NONE;
    int64_t level = shows_warning ? check.warn : check.limit;
    const char *side = check.is_minimum ? (check.status ? "under" : "at least")
                                        : (check.status ? "over" : "within");
    checks_add(judgement, check, "%s is %s, %s the %s of %s%s%s.", measured->name,
               checks_figure_beside(arena, check.metric, check.value, level), side,
               shows_warning      ? "warning level"
               : check.is_minimum ? "minimum"
                                  : "limit",
               checks_figure_beside(arena, check.metric, level, check.value), basis,
               check.status ? blame_of(judgement, measured, &check) : "");
}

static void judge_level(struct judgement *judgement, const struct measured_rule *measured,
                        enum limit_kind kind)
{
    const struct rule *rule = measured->rule;
    struct check check = measured->check;

    check.is_minimum = kind == LIMIT_MIN;
    check.limit = check.is_minimum ? rule->min : rule->max;
    check.warn = rule_warning(rule, kind);
    if (check.limit == NUMBER_NONE && check.warn == NUMBER_NONE)
        return;
    if (check.is_minimum)
        check.name = text_format(&judgement->run->arena, "%s minimum", check.name);
    if (rule->each && subject_limits_judge(judgement, rule, kind, check))
        return;
    /* A shard's figure can only rise with the other shards, unless it is a minimum itself. */
    if (judgement->run->is_shard && check.is_minimum != (rule->metric->combine == COMBINE_MIN)) {
        checks_add(judgement, check, "This shard's logs cannot settle it; merge will.");
        return;
    }
    if (rule->metric->combine == (check.is_minimum ? COMBINE_MIN : COMBINE_MAX))
        subject_limits_mark(judgement, rule, kind, &check);
    add_comparison(judgement, measured, check, "");
}

static void report_no_baseline(struct judgement *judgement, const struct measured_rule *measured,
                               struct check check)
{
    struct figure value = metric_figure(check.metric, check.value);

    check.status = CHECK_WARN;
    if (judgement->comparison->accepted && !judgement->terms->baseline_is_absent)
        checks_add(judgement, check,
                   "%s is %s, but its increase was not judged: the baseline lacks this metric, or "
                   "has it from another tool; accept it with --accept.",
                   measured->name, value.text);
    else if (judgement->terms->is_at_desk)
        checks_add(judgement, check,
                   "The increase of %s is not judged, since no baseline is given.", measured->name);
    else if (!check.value)
        checks_add(judgement, check, "%s is 0, so it cannot have increased.", measured->name);
    else
        checks_add_missing(
            judgement, (struct absence){check, "baseline", NULL, FROM_BASELINE},
            "%s is %s, and there is no baseline to judge its increase by; restore the "
            "baseline, or accept this run as a new one.",
            measured->name, value.text);
}

/* Returns whether an entry of `accept` lets it pass, and else says which would. */
static bool accept_rise(struct judgement *judgement, const struct rule *rule, struct check *check)
{
    struct rise rise = {rule, NULL, check->accepted, check->value};
    struct total *total = find_total(
        judgement, (struct accepted_figure){rule->metric, check->sources, check->subjects});
    const char *entry = rises_entry(&judgement->run->arena, rise);

    if (total && rises_accept(judgement, rise)) {
        total->is_raised = true;
        check->limit = check->value;
        checks_add(judgement, *check, "The policy accepts its rise to %s.",
                   metric_figure(rule->metric, check->value).text);
        return true;
    }
    check->accept_entries = (struct names){
        arena_copy(&judgement->run->arena, (const void *)&entry, 1, sizeof entry), entry != NULL};
    return false;
}

static void judge_increase(struct judgement *judgement, const struct measured_rule *measured)
{
    const struct rule *rule = measured->rule;
    struct margin margin = rule->max_increase.is_auto ? margin_without_history : rule->max_increase;
    bool is_by_subject = rule_compares_subjects(rule);
    struct arena *arena = &judgement->run->arena;
    struct check check = measured->check;

    check.name = text_format(arena, "%s increase", check.name);
    check.is_increase = true;
    if (is_by_subject && judgement->comparison->accepted &&
        subject_limits_judge(judgement, rule, LIMIT_INCREASE, check))
        return;

    const struct subject_figure *worst =
        is_by_subject ? subject_limits_worst(judgement, rule) : NULL;
    /* Subjects that have a figure but were not judged were measured by another tool then. */
    if (check.accepted == NUMBER_NONE || (worst && worst->method)) {
        report_no_baseline(judgement, measured, check);
        return;
    }
    check.limit = rule_least_limit(rule, check.accepted, margin_limit(margin, check.accepted));
    if (check.value > check.limit && accept_rise(judgement, rule, &check))
        return;

    if (rule_is_least_limit(rule, check.accepted, check.limit))
        margin = (struct margin){.amount = rule->ignore_below};

    bool is_part =
        check.accepted != totals_in_baseline(judgement->comparison, rule->metric, &rule->scope);
    add_comparison(judgement, measured, check,
                   text_format(arena, " (the baseline's %s%s plus %s)",
                               metric_figure(rule->metric, check.accepted).text,
                               is_part ? " in what this run checked," : "",
                               margin_figure(margin, rule->metric).text));
}

/* The name of a subject that may have stopped before it gave its figures, or NULL. */
static const char *first_cut_short(const struct facts *facts)
{
    VEC_EACH (struct subject_facts *const, process, &facts->processes) {
        if (end_is_early((*process)->evidence.end))
            return (*process)->name;
    }
    return NULL;
}

static void report_no_evidence(struct judgement *judgement, const struct measured_rule *measured)
{
    const struct rule *rule = measured->rule;
    const struct tool *owner = catalog_owner(judgement->run->catalog, rule->metric);
    const char *glob = rule->scope.sources.text ? rule->scope.sources.text : rule->scope.subjects;
    const char *cut_short =
        judgement->has_failed_command ? "the command" : first_cut_short(judgement->facts);
    struct absence absence = {measured->check, glob ? glob : rule->metric->name};

    absence.check.value = NUMBER_NONE;
    absence.check.limit = rule->max;
    absence.check.warn = rule->warn;
    if (!measured->measured.logs && glob)
        checks_add_missing(judgement, absence,
                           "No %s matches %s, so the rule on %s cannot be judged; mend the glob, "
                           "or see why they are gone.",
                           rule->scope.sources.text ? "log" : "test, board, node or rank", glob,
                           rule->metric->name);
    else if (cut_short)
        checks_add_missing(judgement, absence,
                           "Nothing gave %s, so its rule cannot be judged; see first why %s did "
                           "not pass.",
                           measured->name, cut_short);
    else
        checks_add_missing(
            judgement, absence,
            "No log holds the %s output that gives %s, so its rule cannot be "
            "judged; collect that output, without any option that quietens it, or remove the rule.",
            owner->title, measured->name);
}

static void judge_rule(struct judgement *judgement, const struct rule *rule)
{
    struct arena *arena = &judgement->run->arena;
    struct measured_rule measured = {
        rule, text_format(arena, "%s%s", rule->metric->name, scope_text(arena, &rule->scope)),
        tally_measure(judgement->facts, rule->metric, &rule->scope)};

    measured.check = (struct check){
        .name = measured.name,
        .metric = rule->metric,
        .sources = rule->scope.sources.text,
        .subjects = rule->scope.subjects,
        .value = measured.measured.value,
        .limit = NUMBER_NONE,
        .warn = NUMBER_NONE,
        .accepted = totals_accepted(judgement->comparison, rule->metric, &rule->scope),
        .policy_line = rule->line,
    };
    if (measured.measured.value == NUMBER_NONE ||
        (scope_is_narrow(&rule->scope) && !measured.measured.logs)) {
        report_no_evidence(judgement, &measured);
        return;
    }
    if (scope_is_narrow(&rule->scope))
        vec_push(&judgement->totals, (struct total){{rule->metric, rule->scope.sources.text,
                                                     rule->scope.subjects, measured.measured.value},
                                                    measured.check.accepted});
    judge_level(judgement, &measured, LIMIT_MAX);
    judge_level(judgement, &measured, LIMIT_MIN);
    if (rule->max_increase.amount != NUMBER_NONE)
        judge_increase(judgement, &measured);
}

void limits_judge(struct judgement *judgement)
{
    const struct catalog *catalog = judgement->run->catalog;

    measure_all(judgement, run_metrics);
    for (size_t i = 0; i < catalog->count; i++) {
        if (judgement->facts->tools >> i & 1)
            measure_all(judgement, catalog->tools[i]->metrics);
    }
    VEC_EACH (const struct rule, rule, &judgement->terms->policy->rules) {
        size_t first = judgement->run->checks.count;

        judge_rule(judgement, rule);
        for (size_t i = first; i < judgement->run->checks.count; i++) {
            if (judgement->run->checks.items[i].status == CHECK_FAIL)
                map_add(&judgement->failed_rules, (uintptr_t)rule);
        }
    }
}
