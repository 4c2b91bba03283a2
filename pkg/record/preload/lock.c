#include "record/preload/lock.h"

#include <errno.h>
#include <time.h>

#include "record/preload/system.h"

atomic_bool lock_is_taken;
PER_THREAD bool lock_is_mine;

/*
 * A thread that finds the lock taken naps, so the holder goes on with the tables in its own cache.
 * Spinning or a futex would hand them from core to core at each allocation.
 */
void lock_wait(void)
{
    int saved_errno = errno;

    do
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 50000}, NULL);
    while (atomic_exchange_explicit(&lock_is_taken, true, memory_order_acquire));
    errno = saved_errno;
}
