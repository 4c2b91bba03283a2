/*
 * From 64-bit keys to indexes, usually into a VEC, which also gives a stable order. Text and
 * compound keys go through base/hash.h. Zero is empty.
 */
#ifndef MEMGATE_BASE_MAP_H
#define MEMGATE_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAP_ABSENT SIZE_MAX

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

/* The key's index, or MAP_ABSENT. */
size_t map_get(const struct map *map, uint64_t key);
/* The key's index; a new key gets `index`. Pass a VEC's count, and push if it comes back. */
size_t map_intern(struct map *map, uint64_t key, size_t index);
void map_put(struct map *map, uint64_t key, size_t index);
/* Whether the key is new, for a map that serves as a set. */
bool map_add(struct map *map, uint64_t key);
/* The index that the key had, or MAP_ABSENT. */
size_t map_remove(struct map *map, uint64_t key);
void map_release(struct map *map);

#endif
