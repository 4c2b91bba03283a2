/* The figures after a heap's table, and the lists of living and dead threads. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_SUMMARIES_H
#define MEMGATE_ANALYZERS_TIZENRT_SUMMARIES_H

#include "analyzers/analyzer.h"
#include "analyzers/tizenrt/growth.h"

enum listing { LISTING_NONE, LISTING_FIGURES, LISTING_DEAD, LISTING_ALIVE, LISTING_ASSERT };

/* Zero is empty. */
struct summaries {
    enum listing listing;
    int64_t listing_line;
    char heap[32]; /* As the last banner names it. */
    struct table *figures, *dead, *alive;
    struct map dead_rows; /* By PID. */
    /* The columns of a list of living threads, as its header has them. */
    size_t stack_column, heap_column, name_column;
    struct growth tasks;
};

/* Starts a listing, if the line is the heading of one. */
bool summaries_read_heading(struct summaries *summaries, const struct line *line,
                            struct source *out);
/* Returns whether the line continues the listing. Sets *dead_bytes if it gives that figure. */
bool summaries_read(struct summaries *summaries, const struct line *line, struct board *board,
                    int64_t *dead_bytes, struct source *out);
void summaries_end_listing(struct summaries *summaries);
/* Puts their tables after the others, which say more, and releases them. */
void summaries_finish(struct summaries *summaries, struct source *out);

#endif
