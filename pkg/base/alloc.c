#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>

enum { STATUS_TOOL_ERROR = 2 };

void *alloc_checked(void *memory)
{
    if (!memory) {
        fputs("memgate: out of memory\n", stderr);
        _Exit(STATUS_TOOL_ERROR);
    }
    return memory;
}

void *alloc_zeroed(size_t count, size_t size)
{
    return alloc_checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *alloc_resize(void *memory, size_t count, size_t size)
{
    return alloc_checked(reallocarray(memory, MAX(count, 1), size));
}

char *alloc_format(const char *format, ...)
{
    char *text = NULL;
    va_list args;

    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return alloc_checked(length < 0 ? NULL : text);
}
