/* The allocated rows of failures' tables, summed by PID and by owner. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_USAGE_H
#define MEMGATE_ANALYZERS_TIZENRT_USAGE_H

#include "analyzers/tizenrt/board.h"

struct share {
    uint64_t id;
    int64_t count, bytes, stack_bytes;
    size_t order;
    VEC(int64_t) pids; /* Of an owner. */
};

/* Zero is empty. */
struct shares {
    VEC(struct share) list;
    struct map index;
};

struct usage {
    struct shares pids, owners;
};

/* The share stays where it is until the next call. */
struct share *shares_add(struct shares *shares, uint64_t id, int64_t count, int64_t bytes);
int64_t shares_bytes(const struct shares *shares);
/* Largest first, then in order of appearance; each PID of an owner once. Add nothing afterwards. */
void usage_sort(struct usage *usage);
/* "23, 38" */
const char *share_pids(const struct share *owner, struct arena *arena);
const char *address_text(uint64_t address, struct arena *arena);
void usage_add_tables(const struct usage *usage, const struct board *board, struct source *out);
void usage_release(struct usage *usage);

#endif
