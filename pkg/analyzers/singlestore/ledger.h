/* Takes a log's events as they end, and makes findings and tables of them in the order of time. */
#ifndef MEMGATE_ANALYZERS_SINGLESTORE_LEDGER_H
#define MEMGATE_ANALYZERS_SINGLESTORE_LEDGER_H

#include "analyzers/singlestore/dump.h"
#include "analyzers/singlestore/entry.h"
#include "model/source.h"

struct moment {
    int64_t time_ms, line;
    char stamp[STAMP_LENGTH + 1]; /* Empty for a client's error. */
};

struct query_use {
    size_t query; /* From ledger_query. */
    const char *activity;
    double megabytes;
};

struct event {
    struct moment start;
    struct writer writer;
    struct failure failure;
    struct dump dump;
    VEC(struct query_use) queries; /* One for each line. */
};

/* Zero is empty. */
struct ledger {
    VEC(struct record) records;
    VEC(struct query) queries;
    VEC(const char *) names;
    struct map query_index, name_index;
};

void event_release(struct event *event);

/* A clean copy that the source holds only once. */
const char *ledger_name(struct ledger *ledger, str name, struct source *out);
/* `text` is empty unless the policy allows SQL in reports. */
size_t ledger_query(struct ledger *ledger, str name, str text, struct source *out);
/* Leaves the event's queries summed and sorted. */
void ledger_add(struct ledger *ledger, struct event *event);
/* Also releases the ledger. */
void ledger_finish(struct ledger *ledger, struct source *out);

#endif
