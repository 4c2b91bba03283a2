/* The one lock of the checker's tables. A thread may take it again, as in a signal handler. */
#ifndef MEMGATE_RECORD_PRELOAD_LOCK_H
#define MEMGATE_RECORD_PRELOAD_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/single_threaded.h>

/* Other models of thread-local data call malloc. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

extern atomic_bool lock_is_taken;
extern PER_THREAD bool lock_is_mine;

void lock_wait(void);

/* Give the result to lock_release. */
static inline bool lock_take(void)
{
    if (__libc_single_threaded || lock_is_mine)
        return false;
    lock_is_mine = true;
    if (atomic_exchange_explicit(&lock_is_taken, true, memory_order_acquire))
        lock_wait();
    return true;
}

static inline void lock_release(bool was_taken)
{
    if (!was_taken)
        return;
    atomic_store_explicit(&lock_is_taken, false, memory_order_release);
    lock_is_mine = false;
}

#endif
