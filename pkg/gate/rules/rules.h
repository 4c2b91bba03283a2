/* The gate's third stage: the checks, the problems and the verdict. */
#ifndef MEMGATE_GATE_RULES_RULES_H
#define MEMGATE_GATE_RULES_RULES_H

#include "gate/compare/compare.h"

/* Why a run is incomplete. Accepting it clears all but the first. */
enum problem_origin { FROM_LOGS, FROM_BASELINE, ORIGIN_COUNT };

/* A metric of the whole run, or of a rule's scope. */
struct total {
    struct accepted_figure today;
    int64_t accepted; /* What it was compared with. */
    bool is_raised;   /* By an entry of `accept`. */
};

struct judgement {
    const struct comparison *comparison;
    const struct facts *facts;
    const struct gate_terms *terms;
    struct run *run;
    bool has_just_accepted; /* The baseline was made of this very run. */

    struct subject *subjects; /* As the reports see them, by a subject's index. */
    VEC(struct total) totals;
    int64_t holding_problems[ORIGIN_COUNT]; /* Those that are not allowed. */
    bool has_failed_command;
    bool *is_fixed;            /* For each of the baseline's findings. */
    struct map raised_figures; /* By raised_key: those that an entry of `accept` let rise. */

    bool *is_rise_used; /* For each entry of `accept`. */
    struct map failed_rules, check_names, series_by_key;
};

/*
 * Sets all that the gate sets in `run`, but for what it hands on. `acceptance` is NULL, or the
 * check that says what was just accepted.
 */
struct judgement rules_judge(const struct comparison *comparison, struct run *run,
                             const struct check *acceptance);
void judgement_release(struct judgement *judgement);

static inline bool judgement_is_complete(const struct judgement *judgement)
{
    return !judgement->holding_problems[FROM_LOGS] && !judgement->holding_problems[FROM_BASELINE];
}

/* Whether anything of this run may be accepted. */
static inline bool judgement_is_sound(const struct judgement *judgement)
{
    return !judgement->holding_problems[FROM_LOGS] && !judgement->has_failed_command;
}

static inline uint64_t raised_key(const struct subject_facts *subject, const struct metric *metric)
{
    return (uintptr_t)metric * 0x9E3779B97F4A7C15U + subject->index;
}

/* Today's total for that figure of a baseline, or NULL. */
const struct total *judgement_total(const struct judgement *judgement, struct accepted_figure key);
/* The figure's place among the history's series, or MAP_ABSENT. */
size_t judgement_find_series(const struct judgement *judgement,
                             const struct subject_figure *figure);
/* Its earlier runs. The level is that of the figure's present accepted value. */
struct series judgement_series(const struct judgement *judgement,
                               const struct subject_figure *figure);

#endif
