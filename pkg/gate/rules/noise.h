/* `max_increase: auto`: a subject's limits, learnt from its own earlier runs. docs/policy.md has
 * the rule. */
#ifndef MEMGATE_GATE_RULES_NOISE_H
#define MEMGATE_GATE_RULES_NOISE_H

#include "base/arena.h"
#include "model/series.h"
#include "model/subject.h"

struct noise_verdict {
    enum check_status status;
    int64_t level;
    int64_t warn, limit;  /* For this run; `warn` is NUMBER_NONE while the history is short. */
    size_t runs_in_a_row; /* Above 1, the limit is a lower one, as the runs before were above it. */
};

/* `earlier` ends with the run before this one, and has the accepted figure. */
struct noise_verdict noise_judge(const struct series *earlier, int64_t value);
/* The series after this run. `value` is NUMBER_NONE if the run is no sample. */
struct series noise_extend(const struct series *earlier, int64_t value, struct arena *arena);
/* The level is found anew if that figure differs, or `is_new`. */
void noise_set_accepted(struct series *series, int64_t accepted, bool is_new);

#endif
