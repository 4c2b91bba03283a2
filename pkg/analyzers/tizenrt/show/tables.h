/* The tables that the printer reads back. A log has at most one of each. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_SHOW_TABLES_H
#define MEMGATE_ANALYZERS_TIZENRT_SHOW_TABLES_H

#include "model/table.h"

extern const struct table_kind tizenrt_failure_table;
enum {
    FAILURE_NUMBER,
    FAILURE_LINE,
    FAILURE_HEAP,
    FAILURE_CAUSE,
    FAILURE_REQUESTED,
    FAILURE_TOP_OWNER,
    FAILURE_TOP_PID,
    FAILURE_FREE,
    FAILURE_LARGEST_FREE,
    FAILURE_CALLER,
    FAILURE_FUNCTION,
    FAILURE_FRAGMENTATION,
    FAILURE_ALLOCATED,
    FAILURE_STACKS,
    FAILURE_DEAD,
    FAILURE_ALIGNMENT,
    FAILURE_NOTE,
};

extern const struct table_kind tizenrt_largest_table;
enum { LARGEST_BYTES, LARGEST_PID, LARGEST_OWNER, LARGEST_ADDRESS, LARGEST_TASK, LARGEST_FUNCTION };

/* Its rows are in order of appearance, which breaks ties between equal sums. */
extern const struct table_kind tizenrt_owner_pid_table;
enum { OWNER_PID_OWNER, OWNER_PID_PID, OWNER_PID_BLOCKS, OWNER_PID_BYTES };

#endif
