/* A pool's `used` over time, and whether the dump's rows explain it. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_USAGE_H
#define MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_USAGE_H

#include "analyzers/common/steps/usage.h"
#include "analyzers/memscope/analyse/scope.h"

struct pool_usage {
    struct use_meter meter; /* Finished; the caller releases it. */
    /* How far `used` grew over the judged steps beyond what the rows explain. */
    int64_t missing_bytes;
};

struct pool_usage pool_usage_of(const struct pool_scope *scope);
/* Without steps: whether its least use rises beyond chance over the second half of the events. */
bool pool_use_rises_late(const struct pool_scope *scope);

#endif
