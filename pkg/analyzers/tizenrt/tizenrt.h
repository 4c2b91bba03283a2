/* What the parts of the TizenRT analyzer share. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_TIZENRT_H
#define MEMGATE_ANALYZERS_TIZENRT_TIZENRT_H

#include "analyzers/analyzer.h"

extern const struct analyzer tizenrt_analyzer;
extern const struct printer tizenrt_printer;

enum {
    TIZENRT_FAILURES,
    TIZENRT_REQUESTED,
    TIZENRT_MAX_REQUEST,
    TIZENRT_ALLOCATED,
    TIZENRT_PEAK_ALLOCATED,
    TIZENRT_LARGEST_ALLOCATION,
    TIZENRT_LEAKED,
    TIZENRT_CORRUPTIONS,
};

static inline const struct metric *tizenrt_metric(int index)
{
    return &tizenrt_analyzer.tool.metrics[index];
}

/* A log has at most one of each of these. */
extern const struct table_kind tizenrt_failure_table, tizenrt_largest_table, tizenrt_pid_table,
    tizenrt_owner_table;
enum { FAILURE_REQUESTED = 4 };
enum { LARGEST_BYTES, LARGEST_PID, LARGEST_OWNER, LARGEST_ADDRESS };
/* Of both the PIDs and the owners. */
enum { SHARE_ID, SHARE_NAME, SHARE_COUNT, SHARE_BYTES, SHARE_PERCENT, SHARE_PIDS };

#endif
