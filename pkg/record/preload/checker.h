/* What allocate.so and hooks.so share: the start of a checked program, and its leak check. */
#ifndef MEMGATE_RECORD_PRELOAD_CHECKER_H
#define MEMGATE_RECORD_PRELOAD_CHECKER_H

#include "record/preload/heap.h"
#include "record/preload/lock.h"
#include "record/preload/process.h"

/* Takes out of the environment what follow.so added, and sends the start. */
enum watch checker_start(char **arguments, char **environment);
/* Blocks can be added after this. It calls functions that a sanitizer may intercept. */
void checker_prepare_heap(void);
/*
 * Once the sanitizer has started: counts blocks from now on, and sends the heap at exit. `runtime`
 * is the handle under which dlsym finds the sanitizer's functions. `before_check` may be NULL.
 */
void checker_watch_heap(void *runtime, bool checks_leaks, void (*before_check)(void));

#endif
