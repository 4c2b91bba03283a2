#include "gate/judgement.h"

enum { HISTORY_RUNS = 90 };

static void measure_all(struct judgement *judgement, const struct metric *metrics)
{
    for (const struct metric *metric = metrics; metric->name; metric++) {
        int64_t value = tally_measure(judgement, metric, NULL).value;

        if (value == NUMBER_OVERFLOW)
            vec_push(&judgement->run->problems,
                     (struct problem){PROBLEM_UNREADABLE, metric->name, 0,
                                      "its figure overflows 64 bits; a log is damaged, so look "
                                      "at the largest findings"});
        if (value != NUMBER_NONE)
            vec_push(&judgement->run->metrics,
                     (struct run_metric){metric, value, rules_accepted(judgement, metric, NULL)});
    }
}

static void measure_run(struct judgement *judgement)
{
    const struct catalog *catalog = judgement->run->catalog;

    measure_all(judgement, run_metrics);
    for (size_t i = 0; i < catalog->count; i++) {
        if (run_saw(judgement->run, catalog->tools[i]))
            measure_all(judgement, catalog->tools[i]->metrics);
    }
}

static void copy_history(struct run *run, const struct baseline *baseline)
{
    size_t count = baseline->history.count;

    for (size_t i = count - MIN(count, HISTORY_RUNS); i < count; i++)
        vec_push(&run->history, baseline->history.items[i]);
}

bool gate_is_complete(const struct run *run)
{
    VEC_EACH (const struct problem, problem, &run->problems) {
        if (!problem->allowed)
            return false;
    }
    return true;
}

static enum verdict verdict_of(const struct run *run)
{
    VEC_EACH (const struct check, check, &run->checks) {
        if (check->status == CHECK_FAIL)
            return VERDICT_FAIL;
    }
    return gate_is_complete(run) ? VERDICT_PASS : VERDICT_INCOMPLETE;
}

void gate_judge(struct run *run, const struct gate_terms *terms)
{
    struct judgement judgement = {run, terms, terms->policy};

    run->baseline_use = terms->baseline_is_absent ? BASELINE_ABSENT : BASELINE_NONE;
    if (terms->baseline) {
        run->baseline_use = BASELINE_USED;
        judgement.accepted = &terms->baseline->accepted;
        copy_history(run, terms->baseline);
    }
    VEC_EACH (struct source *const, source, &run->sources) {
        VEC_EACH (const struct problem, problem, &(*source)->problems)
            vec_push(&run->problems, *problem);
    }
    tally_entries(&judgement);
    suppress_entries(&judgement);
    measure_run(&judgement);
    rules_judge(&judgement);
    evidence_judge(&judgement);
    evidence_conclude(&judgement);
    group_trials(&judgement);
    compare_trials(&judgement);
    checks_on_findings(&judgement);
    accept_figures(&judgement);
    run->verdict = verdict_of(run);

    vec_release(&judgement.entries);
    vec_release(&judgement.trials);
    map_release(&judgement.check_names);
    free(judgement.accounted_for);
}
