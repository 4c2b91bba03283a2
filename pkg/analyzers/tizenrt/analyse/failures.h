/* Allocation failures: their headers, their causes, and their findings. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_ANALYSE_FAILURES_H
#define MEMGATE_ANALYZERS_TIZENRT_ANALYSE_FAILURES_H

#include "analyzers/tizenrt/read/dumps.h"

enum heap_kind { HEAP_UNKNOWN, HEAP_USER, HEAP_KERNEL, HEAP_KIND_COUNT };

/* Sizes that the log does not give are NUMBER_NONE. */
struct alloc_failure {
    enum heap_kind heap;
    int64_t line, boot;
    int64_t requested_bytes, alignment, largest_free_bytes, free_bytes, dead_bytes;
    uint64_t caller;
    bool is_fatal; /* The board asserted because of it. */
    struct dump_totals dump;
};

/* Zero is empty. */
struct alloc_failures {
    VEC(struct alloc_failure) list;
    struct table *table;
    unsigned mapped; /* A bit for each kind of heap and cause that has a map. */
};

struct alloc_failure *failures_add(struct alloc_failures *failures, enum heap_kind heap,
                                   int64_t line, int64_t boot, struct source *out);
/* Returns whether the text holds any line of a header. */
bool failure_read_header(struct alloc_failure *failure, str text);
/* A caption if the last failure is the first of its heap and cause, and so is worth a map. */
const char *failures_claim_map(struct alloc_failures *failures, struct source *out);
void failures_note_callers(const struct alloc_failures *failures, struct board *board);
/* Adds findings and tables, and releases the failures. */
void failures_finish(struct alloc_failures *failures, struct board *board, struct source *out);

#endif
