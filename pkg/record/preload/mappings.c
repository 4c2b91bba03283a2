/* Both mmap and mmap64 are defined here, so the header must not rename one to the other. */
#undef _FILE_OFFSET_BITS

#include "record/preload/mappings.h"

#include <stdarg.h>
#include <sys/mman.h>

#include "record/preload/lock.h"
#include "record/preload/system.h"

/* liblsan reads /proc/self/maps once for each region, and then every byte of it. */
enum { MOST_REGIONS = 4096, LARGEST_REGION_BYTES = 1 << 30 };

struct region {
    uintptr_t start, end;
};

static struct region *regions;
static size_t region_count;

static struct region region_of(const void *start, size_t size)
{
    size_t page = (size_t)getpagesize();

    return (struct region){(uintptr_t)start, (uintptr_t)start + (size + page - 1) / page * page};
}

static void add(struct region region)
{
    if (!regions)
        regions = pages_map(MOST_REGIONS * sizeof *regions);
    if (regions && region_count < MOST_REGIONS && region.start < region.end &&
        region.end - region.start <= LARGEST_REGION_BYTES)
        regions[region_count++] = region;
}

/* Returns whether any of it was known. */
static bool cut_out(struct region gone)
{
    bool was_known = false;

    for (size_t i = region_count; i--;) {
        struct region region = regions[i];

        if (region.end <= gone.start || region.start >= gone.end)
            continue;
        regions[i] = regions[--region_count];
        add((struct region){region.start, gone.start});
        add((struct region){gone.end, region.end});
        was_known = true;
    }
    return was_known;
}

EXPORTED void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    void *start = (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);

    if (start == MAP_FAILED)
        return start;

    bool lock = lock_take();
    if (flags & MAP_FIXED)
        cut_out(region_of(start, len));
    if (flags & MAP_ANONYMOUS)
        add(region_of(start, len));
    lock_release(lock);
    return start;
}

EXPORTED void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
    return mmap(addr, len, prot, flags, fd, offset);
}

EXPORTED int munmap(void *addr, size_t len)
{
    bool lock = lock_take();
    int result = (int)syscall(SYS_munmap, addr, len);

    if (!result)
        cut_out(region_of(addr, len));
    lock_release(lock);
    return result;
}

EXPORTED void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);

    void *wanted = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    bool lock = lock_take();
    void *start = (void *)syscall(SYS_mremap, addr, old_len, new_len, flags, wanted);
    if (start != MAP_FAILED && cut_out(region_of(addr, old_len)))
        add(region_of(start, new_len));
    lock_release(lock);
    va_end(rest);
    return start;
}

void mappings_register(void)
{
    void (*register_region)(const void *start, size_t size);

    FIND_NEXT(register_region, "__lsan_register_root_region");

    bool lock = lock_take();
    for (size_t i = 0; i < region_count; i++)
        register_region((const void *)regions[i].start, regions[i].end - regions[i].start);
    lock_release(lock);
}
