/* The figures, tables and findings of one replayed pool. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_POOLS_H
#define MEMGATE_ANALYZERS_MEMSCOPE_POOLS_H

#include "analyzers/memscope/findings.h"

/* The tables that all pools of a dump share. Zero is empty. */
struct pool_tables {
    struct table *pools, *gaps;
};

void pools_report(struct pool_tables *tables, struct pool_replay *pool,
                  const struct pool_facts *facts, const struct scope *scope);

#endif
