/* The totals that a run hands on. They fall with what is fixed, and rise only by `accept`. */
#include "gate/baseline/next.h"

/*
 * A total falls no lower than today's, if that is within it. A fixed finding may have been outside
 * a rule's scope, or a budget may have let another take its place.
 */
static void restore_totals(struct next_baseline *next)
{
    for (size_t i = 0; i < next->before->figures.count; i++) {
        struct accepted_figure *figure = &next->accepted.figures.items[i];
        const struct total *total = judgement_total(next->judgement, *figure);
        bool is_limited = false;

        VEC_EACH (const struct rule, rule, &next->judgement->terms->policy->rules)
            is_limited |= rule->metric == figure->metric;
        if (total && is_limited)
            figure->value = MAX(figure->value, MIN(total->accepted, total->today.value));
    }
}

static bool has_checked_all(const struct next_baseline *next)
{
    VEC_EACH (const struct accepted_subject, before, &next->before->subjects) {
        const struct subject_facts *now =
            next->comparison->successors[accepted_index(next->comparison, before)];
        const struct match *match = now ? match_of(next->comparison, now) : NULL;

        if (match ? !match_is_sample(match) || match->lacks_cases ||
                        now->evidence.output != OUTPUT_WHOLE
                  : !before->absent_runs)
            return false;
    }
    return !next->judgement->run->is_shard && judgement_is_complete(next->judgement);
}

/* What a budget let in is in no accepted finding, so its room must go when it does. */
static void drop_unused_room(struct next_baseline *next)
{
    VEC_EACH (struct accepted_figure, figure, &next->accepted.figures) {
        const struct total *total = judgement_total(next->judgement, *figure);
        int64_t kept = 0;

        if (!total || figure->value <= 0 || !metric_is_of_findings(figure->metric))
            continue;
        VEC_EACH (const struct accepted_finding, finding, &next->accepted.findings)
            kept = number_add(
                kept, MAX(measures_sum(finding->adds, finding->add_count, figure->metric), 0));
        figure->value = MIN(figure->value, MAX(kept, total->today.value));
    }
}

void hand_on_totals(struct next_baseline *next, bool has_passed)
{
    restore_totals(next);
    if (has_checked_all(next))
        drop_unused_room(next);
    VEC_EACH (const struct total, total, &next->judgement->totals) {
        /* A metric that is new has nothing to have risen from. */
        bool is_new = total->accepted == NUMBER_NONE && !total->today.sources &&
                      !total->today.subjects && !next->judgement->run->is_unproven &&
                      !metric_is_of_findings(total->today.metric);

        if (has_passed && (is_new || total->is_raised))
            next_set_figure(next, total->today);
    }
}
