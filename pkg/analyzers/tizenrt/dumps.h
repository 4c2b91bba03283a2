/* Reads block tables. A dump is the tables of one failure, or of one heap of one snapshot. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_DUMPS_H
#define MEMGATE_ANALYZERS_TIZENRT_DUMPS_H

#include "analyzers/tizenrt/block.h"
#include "analyzers/tizenrt/growth.h"
#include "analyzers/tizenrt/usage.h"

enum { MAP_SLICES = 128, MOST_REGIONS = 32 };

struct dump_totals {
    int64_t line; /* 0 if there was no table. */
    int64_t allocated_bytes, stack_bytes, free_bytes, largest_free_bytes;
    struct block largest;
    struct holder top_pid, top_owner;
    bool lacks_rows;
};

/* One table. Without its REGION line, `end` is 0. */
struct region {
    bool is_open;
    uint64_t start, end, next_address;
    int64_t used[MAP_SLICES], listed[MAP_SLICES];
};

/* Zero is empty. */
struct dumps {
    VEC(struct heap *) heaps;
    VEC(struct heap *) heaps_of_boot;
    struct map heap_index;
    struct rises rises;
    size_t pairs_in_failures;

    /* The dump at hand. */
    bool is_of_failure;
    const char *map_caption; /* If set, each of its regions gets a map. */
    struct heap *heap;
    VEC(size_t) present; /* Its pairs of owner and PID. */
    struct dump_totals totals;
    struct region region;
    uint64_t region_starts[MOST_REGIONS];
    size_t region_count;
};

/* A dump lists a region once, so one that comes again starts another. */
bool dumps_has_region(const struct dumps *dumps, uint64_t start);
void dumps_open_region(struct dumps *dumps, uint64_t start, uint64_t end, int64_t line,
                       struct source *out);
void dumps_add(struct dumps *dumps, const struct block *block, int64_t line, struct source *out);
/* `has_ending` if the table's closing line was seen. */
void dumps_close_region(struct dumps *dumps, bool has_ending, struct source *out);
/* What follows is a snapshot, until the caller sets `is_of_failure`. */
struct dump_totals dumps_end(struct dumps *dumps, struct source *out);
void dumps_end_boot(struct dumps *dumps, int64_t boot);
/* Adds the tables, and releases the dumps. */
void dumps_finish(struct dumps *dumps, const struct board *board, struct source *out);

#endif
