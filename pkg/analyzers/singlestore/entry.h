/* Reads one line of an engine log. */
#ifndef MEMGATE_ANALYZERS_SINGLESTORE_ENTRY_H
#define MEMGATE_ANALYZERS_SINGLESTORE_ENTRY_H

#include <stdint.h>

#include "base/str.h"

enum { STAMP_LENGTH = sizeof "2025-03-03 14:25:07.454" - 1 };

/* Which thread wrote a line. Each part may be NUMBER_NONE. */
struct writer {
    int64_t thread, ntid, connection;
};

struct entry {
    str stamp; /* Empty, if this is no line of the engine; it is then all message. */
    int64_t time_ms;
    bool is_error, is_warning;
    struct writer writer;
    str message;
};

/* Spares working out the same day for every line. Zero is empty. */
struct calendar {
    int64_t date, midnight_ms;
};

/* From the vaguest to the most telling. */
enum shortage { SHORT_UNKNOWN, SHORT_MAXIMUM, SHORT_TABLES, SHORT_SYSTEM, SHORTAGE_COUNT };

struct failure {
    unsigned forms; /* A bit for each wording; none if there is no failure. */
    enum shortage shortage;
    int64_t limit_bytes, used_bytes, requested_bytes; /* Or 0. */
};

struct dump_row {
    str name, value;
    bool is_traced;  /* By trace_SendRow. */
    bool is_damaged; /* The value starts as a size does, but is none. */
    /* NUMBER_NONE where the value is no size, or shows no change. */
    int64_t bytes, change_bytes;
};

struct query_line {
    bool is_damaged;
    double megabytes;
    str activity, name, text;
};

void entry_read(struct entry *entry, str line, struct calendar *calendar);
bool entry_as_row(const struct entry *entry, struct dump_row *row);
bool entry_as_query(const struct entry *entry, struct query_line *query);
bool entry_as_failure(const struct entry *entry, struct failure *failure);
void failure_join(struct failure *into, const struct failure *more);

#endif
