/* Who holds a pool's peak, and which operators allocate from it. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_PEAK_H
#define MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_PEAK_H

#include "analyzers/memscope/analyse/scope.h"

/* Adds the table of the peak, and the observation's breakdowns and its allocated bytes. */
void pool_peak_report(int64_t peak_bytes, uint32_t peak_id, const struct pool_scope *scope);

#endif
