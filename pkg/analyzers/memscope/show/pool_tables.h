/* A pool's overview, steps, gaps and inefficient blocks, and the figures that come from them. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_SHOW_POOL_TABLES_H
#define MEMGATE_ANALYZERS_MEMSCOPE_SHOW_POOL_TABLES_H

#include "analyzers/common/steps/usage.h"
#include "analyzers/memscope/analyse/scope.h"

/* Zero is empty. */
struct pool_tables {
    struct table *pools, *gaps; /* All pools of a dump share these. */
    struct table *steps;        /* Of the pool at hand, or NULL. */
};

/* Call this before a pool's other tables are made, so that the overview and the chart come first.
 */
void pool_tables_start(struct pool_tables *tables, const struct use_meter *usage,
                       const struct pool_scope *scope);
/* `growth_step` is the step with which a leak starts, or NUMBER_NONE. */
void pool_tables_add(struct pool_tables *tables, const struct use_meter *usage, int64_t growth_step,
                     const struct pool_scope *scope);
/* What msMemScope's own inefficiency analysis wrote into the dump, summed by origin. */
void pool_tables_add_inefficiencies(const struct pool_scope *scope);

#endif
