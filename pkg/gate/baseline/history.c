/* Adds this run's samples to the series of the earlier ones. */
#include "gate/baseline/baseline.h"
#include "gate/rules/noise.h"

/* Sums are many and seldom judged by subject, so they are kept only if a rule does. */
static bool is_worth_keeping(const struct policy *policy, const struct metric *metric)
{
    VEC_EACH (const struct rule, rule, &policy->rules) {
        if (rule->metric == metric && (rule->each || rule->max_increase.is_auto))
            return true;
    }
    return metric->combine != COMBINE_SUM;
}

static bool has_any_sample(const struct series *series)
{
    for (size_t i = 0; i < series->sample_count; i++) {
        if (series->samples[i] != NUMBER_NONE)
            return true;
    }
    return false;
}

static void add_series(struct run *run, const struct series *earlier, int64_t value)
{
    struct series series = noise_extend(earlier, value, &run->arena);

    if (has_any_sample(&series))
        vec_push(&run->series, series);
}

void baseline_extend_history(const struct judgement *judgement, struct run *run)
{
    const struct baseline *history = terms_history(judgement->terms);
    size_t earlier_count = history ? history->series.count : 0;
    bool *is_taken = alloc_zeroed(earlier_count + 1, sizeof *is_taken);
    bool is_all_accepted = run->accepted_today && !judgement->has_just_accepted;

    VEC_EACH (struct subject_facts *const, each, &judgement->facts->processes) {
        const struct subject *subject = &judgement->subjects[(*each)->index];

        for (size_t i = 0; i < subject->figure_count; i++) {
            const struct subject_figure *figure = &subject->figures[i];
            size_t index = judgement_find_series(judgement, figure);

            if (!is_worth_keeping(judgement->terms->policy, figure->metric))
                continue;

            struct series series = judgement_series(judgement, figure);
            if (is_all_accepted)
                noise_set_accepted(&series, figure->value, true);
            if (index != MAP_ABSENT)
                is_taken[index] = true;
            add_series(run, &series,
                       match_is_sample(match_of(judgement->comparison, *each)) ? figure->value
                                                                               : NUMBER_NONE);
        }
    }
    for (size_t i = 0; i < earlier_count; i++) {
        if (!is_taken[i])
            add_series(run, &history->series.items[i], NUMBER_NONE);
    }
    free(is_taken);
}
