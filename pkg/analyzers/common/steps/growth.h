/* Tells use that keeps rising from warm-up, noise, a saw-tooth and a cache that levels off. */
#ifndef MEMGATE_ANALYZERS_COMMON_STEPS_GROWTH_H
#define MEMGATE_ANALYZERS_COMMON_STEPS_GROWTH_H

#include "analyzers/common/steps/leaks.h"

/* Adds to `held` each origin whose unexplained blocks keep rising, and then the rest together. */
void growth_find(struct leak_search *search);

#endif
