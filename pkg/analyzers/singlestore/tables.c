#include "analyzers/singlestore/tables.h"

/* clang-format off */
const struct table_kind singlestore_event_table = {
    "singlestore.events", "SingleStore events",
    "Each OOM event, with the memory in use and the allocator that had grown most.", CHART_SERIES,
    COLUMNS([EVENT_NUMBER] = {"Event", COLUMN_ID, ROLE_LABEL},
            [EVENT_TIME] = {"Time"},
            [EVENT_CONSUMER] = {"Blamed", COLUMN_CODE},
            [EVENT_SERVER_BYTES] = {"Server memory", COLUMN_BYTES, ROLE_VALUE},
            [EVENT_QUERY_BYTES] = {"Query memory", COLUMN_BYTES},
            [EVENT_FAILURE] = {"Failure"},
            [EVENT_LIMIT_BYTES] = {"Limit", COLUMN_BYTES},
            [EVENT_GREW_MOST] = {"Grew most", COLUMN_CODE},
            [EVENT_GROWTH_BYTES] = {"Growth", COLUMN_BYTES},
            [EVENT_LINE] = {"Line", COLUMN_ID},
            [EVENT_THREAD] = {"Thread", COLUMN_ID},
            [EVENT_NTID] = {"NTID", COLUMN_ID},
            [EVENT_CONNECTION] = {"Connection", COLUMN_ID},
            [EVENT_CLOCK_MS] = {"Milliseconds since 1970", COLUMN_ID})};

const struct table_kind singlestore_recurring_table = {
    "singlestore.recurring", "SingleStore recurring queries",
    "The most that each query held, in how many events it was the largest, and in how many it ran.", CHART_BARS,
    COLUMNS([RECURRING_NAME] = {"Query", COLUMN_CODE, ROLE_LABEL},
            [RECURRING_PEAK_BYTES] = {"Peak memory", COLUMN_BYTES, ROLE_VALUE},
            [RECURRING_LED] = {"Largest in", COLUMN_COUNT},
            [RECURRING_EVENTS] = {"Events", COLUMN_COUNT},
            [RECURRING_TEXT] = {"Text", COLUMN_CODE})};

const struct table_kind singlestore_query_table = {
    "singlestore.queries", "SingleStore query memory",
    "The memory of the queries that ran during an event, summed by aggregator name.", CHART_SHARES,
    COLUMNS([QUERY_NAME] = {"Query", COLUMN_CODE, ROLE_LABEL},
            [QUERY_ACTIVITY] = {"Activity", COLUMN_CODE},
            [QUERY_BYTES] = {"Memory", COLUMN_BYTES, ROLE_VALUE},
            [QUERY_SHARE] = {"Share", COLUMN_PERCENT})};

#define ALLOCATOR_COLUMNS                                                                          \
    [ALLOCATOR_NAME] = {"Allocator", COLUMN_CODE, ROLE_LABEL},                                     \
    [ALLOCATOR_BYTES] = {"Memory", COLUMN_BYTES, ROLE_VALUE},                                      \
    [ALLOCATOR_CHANGE] = {"Change", COLUMN_BYTES},                                                 \
    [ALLOCATOR_LOGGED] = {"As logged"}

const struct table_kind singlestore_tree_table = {
    "singlestore.allocators", "SingleStore allocators",
    "The server's memory during an event; each allocator is part of the one above it.", CHART_TREE,
    COLUMNS(ALLOCATOR_COLUMNS,
            [ALLOCATOR_DEPTH] = {"Depth", COLUMN_COUNT, ROLE_DEPTH},
            [ALLOCATOR_NOTE] = {"Note"})};

const struct table_kind singlestore_other_table = {
    "singlestore.other_allocators", "SingleStore other allocators",
    "Sizes in the dump that have no known place in the tree; they may overlap with it.", CHART_BARS,
    COLUMNS(ALLOCATOR_COLUMNS)};
/* clang-format on */
