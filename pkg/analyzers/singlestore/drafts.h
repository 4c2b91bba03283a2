/* Gathers the lines of each thread into events, whatever the order of an event's parts. */
#ifndef MEMGATE_ANALYZERS_SINGLESTORE_DRAFTS_H
#define MEMGATE_ANALYZERS_SINGLESTORE_DRAFTS_H

#include "analyzers/analyzer.h"
#include "analyzers/singlestore/ledger.h"

/* The longest pause between two lines of an event. */
enum { EVENT_PAUSE_MS = 5000 };

/* Zero is empty. */
struct drafts {
    VEC(struct draft *) open;
    struct map index; /* Of `open`, by writer. */
    size_t sweep_at;
    int64_t last_line; /* The last that the analyzer was given. */
    struct ledger ledger;
};

/* A line, and where its results go. */
struct arrival {
    const struct line *line;
    struct entry entry;
    struct source *out;
};

void drafts_add_failure(struct drafts *drafts, const struct arrival *at,
                        const struct failure *failure);
/* Returns whether the row is one of an allocator dump. */
bool drafts_add_row(struct drafts *drafts, const struct arrival *at, const struct dump_row *row);
void drafts_add_query(struct drafts *drafts, const struct arrival *at,
                      const struct query_line *query);
/* Also releases them. */
void drafts_finish(struct drafts *drafts, struct source *out);

#endif
