#include "base/pool.h"

#include <pthread.h>

#include "base/vec.h"

struct task {
    void (*run)(void *);
    void *argument;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    VEC(struct task) tasks;
    VEC(pthread_t) helpers;
    size_t next_task, running, threads;
    bool finishing;
};

static size_t waiting(const struct pool *pool)
{
    return pool->tasks.count - pool->next_task;
}

static void *work(void *argument)
{
    struct pool *pool = argument;

    pthread_mutex_lock(&pool->lock);
    while (waiting(pool) || pool->running || !pool->finishing) {
        if (!waiting(pool)) {
            pool->tasks.count = pool->next_task = 0;
            pthread_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        struct task task = pool->tasks.items[pool->next_task++];
        pool->running++;
        pthread_mutex_unlock(&pool->lock);
        task.run(task.argument);
        pthread_mutex_lock(&pool->lock);
        pool->running--;
    }
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Returns whether there is a thread for each task, with `extra` more of them. */
static bool staff(struct pool *pool, size_t extra)
{
    size_t wanted = waiting(pool) + pool->running + extra;

    while (pool->helpers.count + 1 < MIN(wanted, pool->threads)) {
        pthread_t helper;

        if (pthread_create(&helper, NULL, work, pool) == 0)
            vec_push(&pool->helpers, helper);
        else
            pool->threads = pool->helpers.count + 1;
    }
    return wanted <= pool->threads;
}

static bool add(struct pool *pool, struct task task, bool only_if_free)
{
    pthread_mutex_lock(&pool->lock);
    bool added = staff(pool, 1) || !only_if_free;
    if (added)
        vec_push(&pool->tasks, task);
    pthread_mutex_unlock(&pool->lock);
    if (added)
        pthread_cond_signal(&pool->changed);
    return added;
}

struct pool *pool_create(int threads)
{
    struct pool *pool = alloc_zeroed(1, sizeof *pool);

    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->threads = (size_t)MAX(threads, 1);
    return pool;
}

void pool_submit(struct pool *pool, void (*run)(void *), void *argument)
{
    add(pool, (struct task){run, argument}, false);
}

bool pool_offer(struct pool *pool, void (*run)(void *), void *argument)
{
    return add(pool, (struct task){run, argument}, true);
}

bool pool_is_hungry(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    bool hungry = waiting(pool) < 2 * (pool->threads - 1);
    pthread_mutex_unlock(&pool->lock);
    return hungry;
}

void pool_finish(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->finishing = true;
    pthread_mutex_unlock(&pool->lock);
    work(pool);
    VEC_EACH (pthread_t, helper, &pool->helpers)
        pthread_join(*helper, NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    vec_release(&pool->tasks);
    vec_release(&pool->helpers);
    free(pool);
}
