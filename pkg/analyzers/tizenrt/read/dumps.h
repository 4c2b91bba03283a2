/* Reads block tables. A dump is the tables of one failure, or of one heap of one snapshot. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_READ_DUMPS_H
#define MEMGATE_ANALYZERS_TIZENRT_READ_DUMPS_H

#include "analyzers/analyzer.h"
#include "analyzers/tizenrt/analyse/growth.h"
#include "analyzers/tizenrt/analyse/usage.h"
#include "analyzers/tizenrt/read/block.h"

enum { MAP_SLICES = 128, MOST_REGIONS = 32 };

struct dump_totals {
    int64_t line; /* 0 if there was no table. */
    int64_t allocated_bytes, stack_bytes, free_bytes, largest_free_bytes;
    struct heap_block largest;
    struct holder top_pid, top_owner;
    bool lacks_rows;
    /* Of a whole dump: what each held. They stay valid until the next dump ends. */
    const struct holder_growth *owners, *pids;
};

/* One table. Without its REGION line, `end` is 0. */
struct heap_region {
    bool is_open;
    uint64_t start, end, next_address;
    int64_t used[MAP_SLICES], listed[MAP_SLICES];
};

/* Zero is empty. */
struct heap_dumps {
    VEC(struct dumped_heap *) heaps;
    VEC(struct dumped_heap *) heaps_of_boot;
    struct map heap_index;
    struct holder_rises rises;
    size_t pairs_in_failures;
    VEC(struct failed_pair) failed; /* Each pair of owner and PID, once for each boot. */
    int64_t boot;

    /* The dump at hand. */
    bool is_of_failure;
    const char *map_caption; /* If set, each of its regions gets a map. */
    struct dumped_heap *heap;
    VEC(size_t) present; /* Its pairs of owner and PID. */
    struct dump_totals totals;
    struct heap_region region;
    uint64_t region_starts[MOST_REGIONS];
    size_t region_count;
};

/* A dump lists a region once, so one that comes again starts another. */
bool dumps_has_region(const struct heap_dumps *dumps, uint64_t start);
void dumps_open_region(struct heap_dumps *dumps, uint64_t start, uint64_t end, int64_t line,
                       struct source *out);
void dumps_add(struct heap_dumps *dumps, const struct heap_block *block, int64_t line,
               struct source *out);
/* Adds the rows that `dense` starts with to the open region. Returns whether there were any. */
bool dumps_take_rows(struct heap_dumps *dumps, struct dense_text *dense);
/* `has_ending` if the table's closing line was seen. */
void dumps_close_region(struct heap_dumps *dumps, bool has_ending, struct source *out);
/* What follows is a snapshot, until the caller sets `is_of_failure`. */
struct dump_totals dumps_end(struct heap_dumps *dumps, struct source *out);
void dumps_end_boot(struct heap_dumps *dumps, int64_t boot);
void dumps_note_owners(const struct heap_dumps *dumps, struct board *board);
/* Adds the tables, and releases the dumps. */
void dumps_finish(struct heap_dumps *dumps, struct board *board, struct source *out);

#endif
