#include "analyzers/tizenrt/show/tables.h"

/* clang-format off */
const struct table_kind tizenrt_failure_table = {
    "tizenrt.failures", "TizenRT failures",
    "Each failure. Fragmentation is 1 - largest free / total free.", CHART_SERIES,
    COLUMNS([FAILURE_NUMBER] = {"Failure", COLUMN_ID, ROLE_LABEL},
            [FAILURE_LINE] = {"Line", COLUMN_ID},
            [FAILURE_HEAP] = {"Heap"},
            [FAILURE_CAUSE] = {"Cause"},
            [FAILURE_REQUESTED] = {"Requested", COLUMN_BYTES},
            [FAILURE_TOP_OWNER] = {"Top owner", COLUMN_CODE},
            [FAILURE_TOP_PID] = {"Top PID", COLUMN_ID},
            [FAILURE_FREE] = {"Total free", COLUMN_BYTES},
            [FAILURE_LARGEST_FREE] = {"Largest free", COLUMN_BYTES},
            [FAILURE_CALLER] = {"Caller", COLUMN_CODE},
            [FAILURE_FUNCTION] = {"Function", COLUMN_CODE},
            [FAILURE_FRAGMENTATION] = {"Fragmentation", COLUMN_PERCENT},
            [FAILURE_ALLOCATED] = {"Allocated", COLUMN_BYTES, ROLE_VALUE},
            [FAILURE_STACKS] = {"Stacks", COLUMN_BYTES},
            [FAILURE_DEAD] = {"Dead threads", COLUMN_BYTES},
            [FAILURE_ALIGNMENT] = {"Alignment", COLUMN_BYTES},
            [FAILURE_NOTE] = {"Note"})};

const struct table_kind tizenrt_largest_table = {
    "tizenrt.largest", "TizenRT largest allocation",
    "The largest allocated block in the table of any failure.", CHART_NONE,
    COLUMNS([LARGEST_BYTES] = {"Size", COLUMN_BYTES},
            [LARGEST_PID] = {"PID", COLUMN_ID},
            [LARGEST_OWNER] = {"Owner", COLUMN_CODE},
            [LARGEST_ADDRESS] = {"Address", COLUMN_CODE},
            [LARGEST_TASK] = {"Task"},
            [LARGEST_FUNCTION] = {"Function", COLUMN_CODE})};

const struct table_kind tizenrt_owner_pid_table = {
    "tizenrt.owner_pids", "TizenRT owners by PID",
    "What each owner allocated in each task, summed over the tables of all failures.", CHART_NONE,
    COLUMNS([OWNER_PID_OWNER] = {"Owner", COLUMN_CODE},
            [OWNER_PID_PID] = {"PID", COLUMN_ID},
            [OWNER_PID_BLOCKS] = {"Blocks", COLUMN_COUNT},
            [OWNER_PID_BYTES] = {"Allocated", COLUMN_BYTES})};
/* clang-format on */
