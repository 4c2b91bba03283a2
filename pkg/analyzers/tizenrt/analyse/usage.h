/* The allocated rows of failures' tables, summed by PID and by owner. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_ANALYSE_USAGE_H
#define MEMGATE_ANALYZERS_TIZENRT_ANALYSE_USAGE_H

#include "model/source.h"

struct block_sums {
    int64_t count, bytes, stack_bytes;
};

struct usage_share {
    uint64_t id;       /* A PID, or any number that tells owners apart. */
    const char *owner; /* Its address as text; NULL in a PID's share. */
    /* For usage_add_tables: the task or the function that it was when it failed, or NULL. */
    const char *name;
    enum { UNNAMED_SO_FAR, NAMED_ALIKE, NAMED_OTHERWISE } naming;
    struct block_sums sums;
    size_t order;
    VEC(int64_t) pids; /* Of an owner. */
};

struct usage_shares {
    VEC(struct usage_share) list;
    struct map index;
};

/* Zero is empty. Add to it, sort it, and then read it. */
struct failure_usage {
    struct usage_shares pids, owners;
    int64_t bytes;
};

static inline void block_sums_add(struct block_sums *into, struct block_sums more)
{
    into->count += more.count;
    into->bytes = number_add(into->bytes, more.bytes);
    into->stack_bytes = number_add(into->stack_bytes, more.stack_bytes);
}

/* Returns the owner's share, which stays where it is until the next call. */
struct usage_share *usage_add(struct failure_usage *usage, uint64_t owner, int64_t pid,
                              struct block_sums sums);
/* Tells what a PID or an owner that was added stood for in one boot. */
void usage_name(struct usage_shares *shares, uint64_t id, const char *name);
/* Largest first, then in order of appearance; each PID of an owner once. */
void usage_sort(struct failure_usage *usage);
/* "23, 38" */
const char *share_pids(const struct usage_share *owner, struct arena *arena);
void usage_add_tables(const struct failure_usage *usage, struct source *out);
void usage_release(struct failure_usage *usage);

#endif
