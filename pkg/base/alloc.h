/* Heap memory. Exhaustion ends the process with the tool-error status, so callers never check. */
#ifndef MEMGATE_BASE_ALLOC_H
#define MEMGATE_BASE_ALLOC_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for sort functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
/* For the few functions that run on every line, whose constant arguments then fold. */
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Passes on what an allocating library call returned, unless it is NULL. */
__attribute__((returns_nonnull)) void *alloc_checked(void *memory);
__attribute__((returns_nonnull)) void *alloc_zeroed(size_t count, size_t size);
/* Resizes `memory`, which may be NULL. New bytes are not set. */
__attribute__((returns_nonnull)) void *alloc_resize(void *memory, size_t count, size_t size);
PRINTF_LIKE(1) char *alloc_format(const char *format, ...);

#endif
