/* The tables of one log, which the printer and the cluster view read back. */
#ifndef MEMGATE_ANALYZERS_SINGLESTORE_TABLES_H
#define MEMGATE_ANALYZERS_SINGLESTORE_TABLES_H

#include "model/table.h"

/* A log has one of these, with a row for each event. Stored results have it: keep the titles. */
extern const struct table_kind singlestore_event_table;
enum {
    EVENT_NUMBER,
    EVENT_TIME,
    EVENT_CONSUMER,
    EVENT_SERVER_BYTES,
    EVENT_QUERY_BYTES,
    EVENT_FAILURE,
    EVENT_LIMIT_BYTES,
    EVENT_GREW_MOST,
    EVENT_GROWTH_BYTES,
    EVENT_LINE,
    EVENT_THREAD,
    EVENT_NTID,
    EVENT_CONNECTION,
    EVENT_CLOCK_MS,
};

/* The same holds for this one, with a row for each query. */
extern const struct table_kind singlestore_recurring_table;
enum { RECURRING_NAME, RECURRING_PEAK_BYTES, RECURRING_LED, RECURRING_EVENTS, RECURRING_TEXT };

/* An event may have one of each of these. They follow in the order of the events, by their line. */
extern const struct table_kind singlestore_query_table, singlestore_tree_table,
    singlestore_other_table;
enum { QUERY_NAME, QUERY_ACTIVITY, QUERY_BYTES, QUERY_SHARE };
enum {
    ALLOCATOR_NAME,
    ALLOCATOR_BYTES,
    ALLOCATOR_CHANGE,
    ALLOCATOR_LOGGED,
    ALLOCATOR_DEPTH, /* Only the tree has the rest. */
    ALLOCATOR_NOTE,
};

/* The name of a row of the tree that holds what a parent's children do not add up to. */
#define UNEXPLAINED "(unexplained)"

/* Events of one log that keep those tables. Later ones still count, and have their row. */
enum { MOST_DETAILED_EVENTS = 10000 };

#endif
