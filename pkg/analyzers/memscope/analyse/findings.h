/* Where blocks come from, and the leaks and notes that they make in a pool's observation. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_FINDINGS_H
#define MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_FINDINGS_H

#include "analyzers/common/steps/leaks.h"
#include "analyzers/memscope/analyse/scope.h"

/* A block's stack, else its owner, else its operator or the last kernel. */
struct block_origin {
    struct trace trace; /* Holds all of the text. */
    struct stack stack;
    struct cause cause;          /* With its fingerprint, blame and stack. */
    const char *relation, *name; /* " in " and "forward". Both are empty if nothing is known. */
};

/* Blocks with the same key have the same origin. `malloc`, like a handle, indexes the changes. */
uint64_t origin_key(const struct pool_scope *scope, uint32_t malloc);
/* The origin must not move until it is released. */
void origin_find(struct block_origin *origin, const struct pool_scope *scope,
                 const struct held_memory *held);
void origin_release(struct block_origin *origin);
/* The origin's name alone, as text of the source; NULL if nothing is known. */
const char *origin_name(const struct pool_scope *scope, uint32_t malloc);

void findings_add(const struct held_memory *held, const struct pool_scope *scope);
/* The title is also the fingerprint. Nothing is added for a count of 0. */
void findings_add_note(const char *title, const char *detail, int64_t count, int64_t line,
                       const struct pool_scope *scope);

#endif
