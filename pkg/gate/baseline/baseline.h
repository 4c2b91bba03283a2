/* The gate's last stage: what the next run is compared with. All of it lives in the run's arena. */
#ifndef MEMGATE_GATE_BASELINE_BASELINE_H
#define MEMGATE_GATE_BASELINE_BASELINE_H

#include "gate/rules/rules.h"

/* The baseline, less what is proven fixed. A run that passed also adds its new subjects. */
struct accepted baseline_hand_on(const struct judgement *judgement, bool has_passed);
/* Today's findings and figures: all, or those that --accept-only names. */
struct accepted baseline_accept_all(const struct judgement *judgement);
struct accepted baseline_accept_some(const struct judgement *judgement);
/* Says what one of those two took, for the summaries. */
struct check baseline_describe(const struct judgement *judgement, const struct accepted *taken);
/* Adds this run's samples to the history's, as `run->series`. */
void baseline_extend_history(const struct judgement *judgement, struct run *run);

#endif
