#include "analyzers/memscope/read/prefault.h"

#include <stdint.h>
#include <sys/mman.h>

void *prefault(void *memory, size_t bytes)
{
#ifdef MADV_POPULATE_WRITE
    enum { PAGE_BYTES = 4096, FEWEST_PAGES = 16 };
    size_t before_page = -(uintptr_t)memory % PAGE_BYTES;

    if (bytes >= FEWEST_PAGES * PAGE_BYTES)
        madvise((char *)memory + before_page, bytes - before_page, MADV_POPULATE_WRITE);
#else
    (void)bytes;
#endif
    return memory;
}
