/* Gives a pool's blocks to the rules of steps, and reports what they find. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_LEAKS_H
#define MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_LEAKS_H

#include "analyzers/common/steps/usage.h"
#include "analyzers/memscope/analyse/scope.h"

/*
 * Adds the findings and the table of flagged blocks. With `spares_segments`, what the driver gave
 * to a framework's pool is no growth. Returns the step with which the first leak starts that goes
 * on to the end, or NUMBER_NONE.
 */
int64_t pool_leaks_report(struct use_meter *meter, bool spares_segments,
                          const struct pool_scope *scope);

#endif
