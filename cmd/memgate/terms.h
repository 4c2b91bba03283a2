/* What `check` and `merge` judge by, from their options: the policy, the baseline and the history.
 */
#ifndef MEMGATE_CMD_TERMS_H
#define MEMGATE_CMD_TERMS_H

#include "ci/plan.h"
#include "gate/gate.h"
#include "options.h"

/* Zero is empty. Release it after the run that it judged. */
struct terms {
    struct policy policy;
    struct baseline baseline, history;
    VEC(struct acceptance) acceptances;
    struct buf changed_files;
    struct ci_plan ci; /* Empty without --ci. */
    struct gate_terms gate;
};

/* All but the baseline and the history, which terms_load_earlier_runs reads next. */
bool terms_load(struct terms *terms, const struct options *options, struct error *err);
/* Whether those take long enough to be worth reading beside the logs. */
bool terms_have_large_runs(const struct terms *terms, const struct options *options);
/* Leaves the policy alone, so that another thread may use it meanwhile. */
bool terms_load_earlier_runs(struct terms *terms, const struct options *options, struct error *err);
/* Labels the run and judges it. */
void terms_judge(struct terms *terms, const struct options *options, struct run *run);
void terms_release(struct terms *terms);

#endif
