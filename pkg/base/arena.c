#include "base/arena.h"

#include "base/alloc.h"

/* Chunks start small, because a run can have 100,000 logs that hold only a name. */
enum { ALIGNMENT = 8, FIRST_CHUNK_BYTES = 64, LARGEST_CHUNK_BYTES = 64 << 10 };

struct arena_chunk {
    struct arena_chunk *previous;
    size_t size;
    char bytes[];
};

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t needed = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

    if (!arena->chunk || needed > arena->chunk->size - arena->used) {
        size_t usual = arena->chunk ? arena->chunk->size * 2 : FIRST_CHUNK_BYTES;
        size_t bytes = MAX(needed, MIN(usual, LARGEST_CHUNK_BYTES));
        struct arena_chunk *chunk = alloc_zeroed(1, sizeof *chunk + bytes);

        chunk->previous = arena->chunk;
        chunk->size = bytes;
        *arena = (struct arena){.chunk = chunk};
    }
    arena->used += needed;
    return arena->chunk->bytes + arena->used - needed;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    return count ? memcpy(arena_alloc(arena, count, size), items, count * size) : NULL;
}

str arena_str(struct arena *arena, str text)
{
    char *copy = arena_alloc(arena, text.len + 1, 1);

    if (text.len)
        memcpy(copy, text.ptr, text.len);
    return (str){copy, text.len};
}

void arena_clear(struct arena *arena)
{
    struct arena older = {arena->chunk ? arena->chunk->previous : NULL};

    if (arena->chunk) {
        memset(arena->chunk->bytes, 0, arena->used);
        arena->chunk->previous = NULL;
    }
    arena->used = 0;
    arena_release(&older);
}

void arena_release(struct arena *arena)
{
    while (arena->chunk) {
        struct arena_chunk *previous = arena->chunk->previous;

        free(arena->chunk);
        arena->chunk = previous;
    }
    arena->used = 0;
}
