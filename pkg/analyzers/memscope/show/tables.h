/* The tables of a dump, with names for the columns that `show` prints from. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_SHOW_TABLES_H
#define MEMGATE_ANALYZERS_MEMSCOPE_SHOW_TABLES_H

#include "model/table.h"

/* Of one pool: this many leaks, and as many other flagged blocks. Findings count them all. */
enum { MOST_LISTED_BLOCKS = 10000 };

enum { AT_PROCESS, AT_DEVICE, AT_POOL };
enum {
    FLAGGED_ADDRESS = AT_POOL + 1,
    FLAGGED_BYTES,
    FLAGGED_KERNEL,
    FLAGGED_STEP,
    FLAGGED_STATE,
    FLAGGED_ORIGIN
};
enum { GAP_LOWEST = AT_POOL + 1, GAP_HIGHEST = GAP_LOWEST + 3 };
enum { UNLISTED_BLOCKS = AT_POOL + 1, UNLISTED_BYTES };
enum { MARK_LEAKS = AT_DEVICE + 1 };
enum { HAL_ADDRESS = AT_DEVICE + 1, HAL_BYTES, HAL_INDEX };

extern const struct table_kind memscope_pool_table, memscope_step_table, memscope_gap_table,
    memscope_flagged_table, memscope_unlisted_table, memscope_peak_table,
    memscope_inefficiency_table, memscope_oom_table, memscope_mark_table, memscope_hal_table;

#endif
