/* The live blocks, the stack that made each, and the peak. Callers hold the lock. */
#ifndef MEMGATE_RECORD_PRELOAD_HEAP_H
#define MEMGATE_RECORD_PRELOAD_HEAP_H

#include "record/preload/stacks.h"

bool heap_prepare(void);
/* Blocks from before this call are known, but are in no figure. */
void heap_start_counting(void);
/* The parent's blocks stay in the child's peak, but are neither its allocations nor its leaks. */
bool heap_start_fork(void);
void heap_add(const void *block, size_t size, struct stack *stack);
/* Returns false if the block is not live. Otherwise *size is what it had. */
bool heap_remove(const void *block, size_t *size);
/* 0 if the block is not live. */
size_t heap_size_of(const void *block);
/* Takes back a heap_remove, after a realloc that failed. */
void heap_restore(const void *block);
/* Returns false if the block is not live. */
bool heap_note_leak(uintptr_t block, bool is_direct);

void heap_send(bool with_leaks);
enum bad_free heap_send_bad_free(const void *block, bool is_overrun, struct stack *stack);

#endif
