/* The figures after a heap's table, and the lists of living and dead threads. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_READ_SUMMARIES_H
#define MEMGATE_ANALYZERS_TIZENRT_READ_SUMMARIES_H

#include "analyzers/analyzer.h"
#include "analyzers/tizenrt/analyse/snapshots.h"

enum summary_list { LISTING_NONE, LISTING_FIGURES, LISTING_DEAD, LISTING_ALIVE, LISTING_ASSERT };

/* Zero is empty. */
struct heap_summaries {
    enum summary_list listing;
    char heap[32]; /* As the last banner names it. */
    struct table *figures, *dead, *alive;
    struct map dead_rows; /* By PID. */
    /* The columns of a list of living threads, as its header has them. */
    size_t stack_column, heap_column, name_column;
    struct holder_growth tasks;

    /* The listing at hand. After its heading, the caller says which dump it belongs to. */
    int64_t line, clock_ms, boot, crashes;
    size_t last_figure; /* Its column, or 0. */
    bool is_of_failure;
    const struct holder_growth *table_owners, *table_pids;

    struct map heaps_of_failure; /* The caller empties it when a failure begins. */
    struct heap_snapshots snapshots;
};

/* Starts a listing, if the line is the heading of one. */
bool summaries_read_heading(struct heap_summaries *summaries, const struct line *line,
                            struct board *board, struct source *out);
/* Returns whether the line continues the listing. Sets *dead_bytes if it gives that figure. */
bool summaries_read(struct heap_summaries *summaries, const struct line *line, struct board *board,
                    int64_t *dead_bytes, struct source *out);
void summaries_end_listing(struct heap_summaries *summaries, struct source *out);
/* Measures the heaps, puts the tables after the others, which say more, and releases all. */
void summaries_finish(struct heap_summaries *summaries, struct board *board, struct source *out);

#endif
