/* For the arrays of a large dump, where a fault for each page would be a fifth of its time. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_READ_PREFAULT_H
#define MEMGATE_ANALYZERS_MEMSCOPE_READ_PREFAULT_H

#include <stddef.h>

/* A hint that all of this memory is about to be written. Returns `memory`. */
void *prefault(void *memory, size_t bytes);

/* Call this before each vec_push. It asks for the next pages once in many items. */
#define PREFAULT_ITEMS 16384
#define vec_prefault(vec)                                                                          \
    ((vec)->count % PREFAULT_ITEMS || !(vec)->count                                                \
         ? NULL                                                                                    \
         : prefault(vec_reserve(vec, PREFAULT_ITEMS) + (vec)->count,                               \
                    PREFAULT_ITEMS * sizeof(*(vec)->items)))

#endif
