/* Many allocations that are released together. Zero is empty. Not for several threads at once. */
#ifndef MEMGATE_BASE_ARENA_H
#define MEMGATE_BASE_ARENA_H

#include "base/str.h"

struct arena {
    struct arena_chunk *chunk;
    size_t used;
};

#define arena_new(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* Zeroed, and aligned for pointers, int64_t and double. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);
/* The copy is also terminated, so its `ptr` is a C string. */
str arena_str(struct arena *arena, str text);
/* Frees all that was allocated, but keeps room for as much again. */
void arena_clear(struct arena *arena);
void arena_release(struct arena *arena);

#endif
