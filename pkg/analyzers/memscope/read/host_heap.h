/* host_leak/leak_overview_N.txt: what a window of the job took from the host's heap, and kept. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_READ_HOST_HEAP_H
#define MEMGATE_ANALYZERS_MEMSCOPE_READ_HOST_HEAP_H

#include "analyzers/analyzer.h"
#include "analyzers/memscope/read/events.h"

enum overview_part { OVERVIEW_NONE, OVERVIEW_TOTALS, OVERVIEW_SITES };

/* One entry of the list of sites. */
struct host_site {
    int64_t line; /* 0 while none is open. */
    bool is_suspected;
    int64_t bytes, blocks;
    struct buf stack;
};

/* Zero is empty. */
struct host_overview {
    enum overview_part part;
    struct observation *observation;
    int64_t window_ns; /* Or 0. */
    int64_t bytes, blocks;
    bool has_total, is_incomplete, has_rated_site;
    struct host_site site;
};

/* Returns whether the line belongs to an overview. */
bool host_overview_read(struct host_overview *overview, const struct line *line,
                        const struct memscope_setup *setup, struct source *out);
/* Leaves it empty. */
void host_overview_finish(struct host_overview *overview, const struct memscope_setup *setup,
                          struct source *out);

#endif
