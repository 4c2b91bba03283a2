/* What the parts of the SingleStore analyzer share. */
#ifndef MEMGATE_ANALYZERS_SINGLESTORE_SINGLESTORE_H
#define MEMGATE_ANALYZERS_SINGLESTORE_SINGLESTORE_H

#include "analyzers/analyzer.h"

extern const struct analyzer singlestore_analyzer;
extern const struct printer singlestore_printer;

enum { SINGLESTORE_EVENTS, SINGLESTORE_PEAK_SERVER, SINGLESTORE_PEAK_QUERY };

/* A log has one of these, with a row for each event. */
extern const struct table_kind singlestore_event_table;
enum { EVENT_NUMBER, EVENT_TIME, EVENT_LINE, EVENT_THREAD, EVENT_NTID, EVENT_CONNECTION };
enum { EVENT_SERVER_BYTES = 8, EVENT_QUERY_BYTES };

/* An event may have one of each of these. They follow in the order of the events, by their line. */
extern const struct table_kind singlestore_query_table, singlestore_tree_table,
    singlestore_other_table;
enum { QUERY_NAME, QUERY_ACTIVITY, QUERY_BYTES, QUERY_SHARE };
enum { ALLOCATOR_NAME, ALLOCATOR_BYTES, ALLOCATOR_CHANGE, ALLOCATOR_LOGGED, ALLOCATOR_DEPTH };
enum { ALLOCATOR_NOTE = ALLOCATOR_DEPTH + 1 };

/* The name of a row of the tree that holds what a parent's children do not add up to. */
#define UNEXPLAINED "(unexplained)"

/* Events of one log that keep those tables. Later ones still count, and have their row. */
enum { MOST_DETAILED_EVENTS = 10000 };

#endif
