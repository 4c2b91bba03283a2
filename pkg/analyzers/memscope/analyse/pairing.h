/* Pairs each MALLOC of a process with its FREE, and notes in which operator it happened. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_PAIRING_H
#define MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_PAIRING_H

#include "analyzers/memscope/analyse/timeline.h"

/* What became of a MALLOC. */
struct lifetime {
    uint32_t free_id;            /* If `is_freed`. */
    unsigned launch : SITE_BITS; /* The name of its operator, else of the last kernel. */
    unsigned is_in_operator : 1;
    unsigned is_block : 1; /* Not a FREE, nor a repeat of a block that is live. */
    unsigned is_freed : 1;
    unsigned is_brief : 1;   /* Freed before any step began or ended, as most blocks are. */
    unsigned is_segment : 1; /* HAL memory that a framework's pool divides into its own blocks. */
};

struct pool_changes {
    VEC(uint32_t) order; /* Indexes of the process's changes, by ID. */
    int64_t double_mallocs, unmatched_frees, first_odd_line;
    int64_t live_blocks, live_bytes; /* At the end. */
};

struct block_pairing {
    struct lifetime *lifetimes; /* One for each of the process's changes. */
    struct pool_changes *pools; /* One for each of its pools. */
    size_t pool_count;
    int64_t blocks, last_allocation;
};

/* This also gives the driver's changes a `used`, as their rows have none that is about the pool. */
struct block_pairing pairing_of(struct dump_process *process,
                                const struct process_timeline *timeline);
void pairing_release(struct block_pairing *pairing);

static inline bool lifetime_lasts_past(const struct lifetime *lifetime, uint32_t id)
{
    return !lifetime->is_freed || lifetime->free_id > id;
}

#endif
