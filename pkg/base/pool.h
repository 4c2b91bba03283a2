/* Worker threads that run tasks in the order of arrival. Tasks may add tasks. */
#ifndef MEMGATE_BASE_POOL_H
#define MEMGATE_BASE_POOL_H

#include <stdbool.h>

struct pool;

/* `threads` includes the one that calls pool_finish. The others start when there is work. */
struct pool *pool_create(int threads);
void pool_submit(struct pool *pool, void (*run)(void *), void *argument);
/* Submits only if a thread is free, so the caller may wait for the task without a deadlock. */
bool pool_offer(struct pool *pool, void (*run)(void *), void *argument);
/* Whether other threads are about to run out of work. */
bool pool_is_hungry(struct pool *pool);
/* Works until every task is done, then frees the pool. */
void pool_finish(struct pool *pool);

#endif
