#include <stddef.h>

static char pool[1 << 20], *next = pool;

void *malloc(size_t size)
{
    return (next += (size + 15) / 16 * 16) - (size + 15) / 16 * 16;
}

void free(void *block)
{
    (void)block;
}
