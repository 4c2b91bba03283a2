#include "report/summary/summary.h"

#include "report/summary/change.h"
#include "report/summary/headline.h"
#include "report/summary/phrases.h"
#include "report/summary/titles.h"

static void add_item(struct summary *summary, struct item item)
{
    vec_push(&summary->items[item.kind], item);
}

static void list_checks(struct summary *summary)
{
    VEC_EACH (const struct check, check, &summary->run->checks) {
        if (check->kind == CHECK_INPUT)
            summary->input = check->message;
        if (check->kind == CHECK_COVERAGE)
            summary->leak_checks = check->message;
        /* The findings and problems that these sum up are listed themselves. */
        if (check->kind == CHECK_INPUT || check->kind == CHECK_FINDINGS ||
            check->status == CHECK_ERROR)
            continue;
        if (check->kind == CHECK_NOTICE)
            add_item(summary, (struct item){ITEM_NOTICE, check});
        else if (check->status == CHECK_FAIL)
            add_item(summary, (struct item){ITEM_LIMIT, check});
        else if (check->kind == CHECK_BASELINE)
            add_item(summary, (struct item){ITEM_BASELINE, check});
        else if (check->status == CHECK_WARN)
            add_item(summary, (struct item){ITEM_WARNING, check});
    }
}

/* Most notes are for the page alone. A report of UBSan or TSan may be printed nowhere else. */
static bool is_caveat(const struct finding *finding)
{
    const struct cause *cause = finding->cause;

    return cause->kind == KIND_NOTE && cause->advice && (cause->found_by || !cause->stack_count) &&
           finding->place_count && finding->status != FINDING_SUPPRESSED;
}

/* An indirect leak comes after the direct ones, since mending those mends it. */
static int turn_of(const struct finding *finding)
{
    return finding->fails || finding->is_over_budget ? finding->cause->is_indirect : 2;
}

static void list_findings(struct summary *summary)
{
    for (int turn = 0; turn <= 2; turn++) {
        VEC_EACH (const struct finding, finding, &summary->run->findings) {
            struct listed_finding listed = {finding, finding->cause->title};

            listed.is_over_budget = !finding->fails && finding->is_over_budget;
            if (turn_of(finding) != turn)
                continue;
            titles_count_causes(summary, &listed);
            vec_push(&summary->findings, listed);
        }
    }
    held_leaks_join(summary);
    titles_join_twins(summary);
    titles_tell_apart(summary);
    VEC_EACH (const struct listed_finding, listed, &summary->findings) {
        const struct finding *finding = listed->finding;

        summary->found[finding->cause->kind] +=
            finding->place_count && finding->status != FINDING_SUPPRESSED;
        summary->failing[finding->cause->kind] += finding->fails;
        if (finding->fails || (listed->is_over_budget && finding->status != FINDING_KNOWN))
            add_item(summary, (struct item){ITEM_FINDING, .listed = listed});
        else if (is_caveat(finding))
            add_item(summary, (struct item){ITEM_NOTE, .listed = listed});
    }
}

static enum check_status worst_status(const struct subject *subject)
{
    enum check_status worst = CHECK_PASS;

    for (size_t i = 0; i < subject->figure_count; i++)
        worst = MAX(worst, subject->figures[i].status);
    return worst;
}

static int urgency_of(const struct listed_subject *listed)
{
    enum check_status worst = worst_status(listed->subject);

    if (listed->failing_count || worst >= CHECK_FAIL)
        return 3;
    if (listed->subject->outcome == OUTCOME_CUT_SHORT || worst == CHECK_WARN)
        return 2;
    return listed->finding_count || listed->subject->change != SUBJECT_SAME || listed->grown_bytes;
}

static int64_t grown_bytes_of(const struct subject *subject)
{
    int64_t most = 0;

    for (size_t i = 0; i < subject->figure_count; i++) {
        if (metric_is_peak(subject->figures[i].metric))
            most = MAX(most, change_worst_bytes(&subject->figures[i]));
    }
    return most;
}

static int most_urgent_first(const void *left, const void *right)
{
    const struct listed_subject *a = left, *b = right;
    int order = COMPARE(urgency_of(b), urgency_of(a));

    order = order ? order : COMPARE(b->grown_bytes, a->grown_bytes);
    return order ? order : COMPARE(a->place, b->place);
}

/* `last_of` holds, for each subject, the listed finding that was last counted for it. */
static void count_places(struct summary *summary, struct listed_finding *listed,
                         const struct finding *finding, const struct map *index_of,
                         const struct listed_finding **last_of)
{
    for (size_t i = 0; i < finding->place_count; i++) {
        size_t index = map_get(index_of, (uintptr_t)finding->places[i].subject);

        if (index == MAP_ABSENT || last_of[index] == listed)
            continue;

        struct listed_subject *subject = &summary->subjects.items[index];
        if (subject->finding_count < FINDINGS_OF_A_SUBJECT)
            subject->findings[subject->finding_count] = listed;
        subject->finding_count++;
        subject->failing_count += finding->fails || listed->is_over_budget;
        listed->subject_count++;
        last_of[index] = listed;
    }
}

static void list_subjects(struct summary *summary)
{
    const struct run *run = summary->run;
    const struct listed_finding **last_of = alloc_zeroed(run->subjects.count + 1, sizeof *last_of);
    struct map index_of = {0};

    VEC_EACH (struct subject *const, subject, &run->subjects) {
        map_put(&index_of, (uintptr_t)*subject, summary->subjects.count);
        vec_push(&summary->subjects, (struct listed_subject){*subject, summary->subjects.count,
                                                             grown_bytes_of(*subject)});
    }
    VEC_EACH (struct listed_finding, listed, &summary->findings) {
        for (const struct listed_finding *twin = listed; twin; twin = twin->twin)
            count_places(summary, listed, twin->finding, &index_of, last_of);
    }
    vec_sort(&summary->subjects, most_urgent_first);
    map_release(&index_of);
    free((void *)last_of);
}

static int compare_growth(const struct subject_figure *a, const struct subject_figure *b)
{
    int order = COMPARE(b->breakdown_count > 0, a->breakdown_count > 0);

    order = order ? order : COMPARE(metric_is_peak(b->metric), metric_is_peak(a->metric));
    order = order ? order
                  : COMPARE(llabs(change_from_baseline(b).amount),
                            llabs(change_from_baseline(a).amount));
    return order ? order : strcmp(a->subject->name, b->subject->name);
}

static int most_grown_first(const void *left, const void *right)
{
    return compare_growth(((const struct item *)left)->figure,
                          ((const struct item *)right)->figure);
}

/* Findings tell of the totals, and most other sums only say how long the subject ran. */
static bool is_notable(const struct subject_figure *figure)
{
    const struct metric *metric = figure->metric;

    return figure->status == CHECK_PASS && !figure->is_usual && metric->total == KIND_NOTE &&
           (metric_is_peak(metric) || metric->verb) &&
           change_is_notable(metric, change_from_baseline(figure));
}

/* A subject's figures tend to grow together, so one speaks for it, also one that a rule named. */
static void list_growth(struct summary *summary)
{
    VEC_EACH (struct subject *const, subject, &summary->run->subjects) {
        const struct subject_figure *worst = NULL;
        bool has_named_peak = false;

        for (size_t i = 0; i < (*subject)->figure_count; i++) {
            const struct subject_figure *figure = &(*subject)->figures[i];

            has_named_peak |= figure->status && metric_is_peak(figure->metric);
            if (is_notable(figure) && (!worst || compare_growth(figure, worst) < 0))
                worst = figure;
        }
        if (worst && !has_named_peak && (metric_is_peak(worst->metric) || !worst_status(*subject)))
            add_item(summary, (struct item){ITEM_GROWTH, .figure = worst});
    }
    vec_sort(&summary->items[ITEM_GROWTH], most_grown_first);
}

static void add_rule(struct key_metric *metric, const struct check *rule)
{
    metric->has_rule = true;
    /* A limit for some logs, or for one subject, says nothing about the run's figure. */
    if (rule->sources || rule->subjects || rule->limit == NUMBER_NONE ||
        (rule->subject && (rule->is_increase || metric->figures->metric->combine == COMBINE_SUM)))
        return;
    if (metric->limit == NUMBER_NONE ||
        (rule->is_minimum == metric->is_minimum &&
         (rule->is_minimum ? rule->limit > metric->limit : rule->limit < metric->limit))) {
        metric->limit = rule->limit;
        metric->is_minimum = rule->is_minimum;
    }
}

static bool is_total(const struct metric *metric)
{
    for (enum finding_kind kind = KIND_LEAK; kind < KIND_COUNT; kind++) {
        if (metric == metric_total_of(kind))
            return true;
    }
    return false;
}

static bool was_ever_above_zero(const struct run *run, const struct metric *metric)
{
    VEC_EACH (const struct past_run, past, &run->history) {
        if (past_run_value(past, metric) > 0)
            return true;
    }
    return false;
}

static void list_metrics(struct summary *summary)
{
    const struct run *run = summary->run;
    size_t ruled = 0;

    VEC_EACH (const struct run_metric, figures, &run->metrics) {
        struct key_metric metric = {figures, .limit = NUMBER_NONE};
        bool has_past = was_ever_above_zero(run, figures->metric);

        VEC_EACH (const struct check, check, &run->checks) {
            if (check->metric == figures->metric)
                add_rule(&metric, check);
        }
        metric.is_always_zero = !has_past && figures->value <= 0;

        bool is_key = metric.has_rule || is_total(figures->metric);
        if (is_key)
            vec_push(&summary->metrics, metric);
        if (is_key ? metric.is_always_zero : !has_past || !metric_is_peak(figures->metric))
            continue;
        vec_push(&summary->trends, metric);
        if (metric.has_rule) {
            struct key_metric *slot = &summary->trends.items[ruled++];

            memmove(slot + 1, slot, (summary->trends.count - ruled) * sizeof *slot);
            *slot = metric;
        }
    }
}

void summary_build(struct summary *summary, const struct run *run)
{
    *summary = (struct summary){run, .checkout = checkout_open(run)};
    list_checks(summary);
    list_findings(summary);
    VEC_EACH (const struct problem, problem, &run->problems)
        add_item(summary,
                 (struct item){problem->allowed ? ITEM_ALLOWED : ITEM_PROBLEM, .problem = problem});
    list_subjects(summary);
    list_growth(summary);
    list_metrics(summary);
    headline_write(summary);
}

void summary_release(struct summary *summary)
{
    for (size_t kind = 0; kind < ITEM_KIND_COUNT; kind++)
        vec_release(&summary->items[kind]);
    vec_release(&summary->findings);
    vec_release(&summary->subjects);
    vec_release(&summary->metrics);
    vec_release(&summary->trends);
    if (summary->overview)
        source_destroy(summary->overview);
    checkout_close(summary->checkout);
    arena_release(&summary->arena);
}
