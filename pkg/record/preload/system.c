#include "record/preload/system.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <time.h>

void *pages_map(size_t size)
{
    long pages = syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);

    return pages == -1 ? NULL : (void *)pages;
}

void pages_unmap(void *pages, size_t size)
{
    if (pages)
        syscall(SYS_munmap, pages, size);
}

/* Returns the end of the bytes, with room for `extra` more and a terminator; or NULL. */
static char *reserve(struct bytes *bytes, size_t extra)
{
    enum { LEAST_BYTES = 64 << 10 };

    if (bytes->len + extra >= bytes->capacity) {
        size_t capacity = 2 * (bytes->len + extra) + LEAST_BYTES;
        char *larger = pages_map(capacity);

        if (!larger) {
            bytes->failed = true;
            return NULL;
        }
        if (bytes->len)
            memcpy(larger, bytes->ptr, bytes->len);
        pages_unmap(bytes->ptr, bytes->capacity);
        bytes->ptr = larger;
        bytes->capacity = capacity;
    }
    return bytes->ptr + bytes->len;
}

static void advance(struct bytes *bytes, long count)
{
    if (count > 0)
        bytes->len += (size_t)count;
    bytes->ptr[bytes->len] = '\0';
}

void bytes_add(struct bytes *bytes, const void *data, size_t size)
{
    char *end = reserve(bytes, size);

    if (!end)
        return;
    memcpy(end, data, size);
    advance(bytes, (long)size);
}

void bytes_join(struct bytes *bytes, ...)
{
    va_list texts;

    va_start(texts, bytes);
    for (const char *text; (text = va_arg(texts, const char *));)
        bytes_add(bytes, text, strlen(text));
    va_end(texts);
}

void bytes_add_decimal(struct bytes *bytes, uint64_t number)
{
    char digits[20];
    size_t start = sizeof digits;

    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    bytes_add(bytes, digits + start, sizeof digits - start);
}

void bytes_add_file(struct bytes *bytes, const char *path)
{
    enum { PIECE_BYTES = 32 << 10 };
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), count = 1;

    if (fd < 0)
        return;
    for (char *end; count > 0 && (end = reserve(bytes, PIECE_BYTES));)
        advance(bytes, count = syscall(SYS_read, fd, end, PIECE_BYTES));
    syscall(SYS_close, fd);
}

void bytes_add_folder(struct bytes *bytes)
{
    char *end = reserve(bytes, PATH_MAX);

    if (end)
        advance(bytes, syscall(SYS_getcwd, end, PATH_MAX) - 1);
}

void bytes_add_real_path(struct bytes *bytes, const char *path)
{
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_PATH | O_CLOEXEC);
    struct bytes link = {0};

    if (fd < 0)
        return;
    bytes_join(&link, "/proc/self/fd/", NULL);
    bytes_add_decimal(&link, (uint64_t)fd);

    char *end = reserve(bytes, PATH_MAX);
    if (end)
        advance(bytes, syscall(SYS_readlinkat, AT_FDCWD, bytes_text(&link), end, PATH_MAX));
    syscall(SYS_close, fd);
    bytes_release(&link);
}

const char *bytes_text(const struct bytes *bytes)
{
    return bytes->len ? bytes->ptr : "";
}

void bytes_release(struct bytes *bytes)
{
    pages_unmap(bytes->ptr, bytes->capacity);
    *bytes = (struct bytes){0};
}

const char *text_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++) {
        if (*text != *prefix)
            return NULL;
    }
    return text;
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

char **variable_entry(char *const *environment, const char *name)
{
    for (; environment && *environment; environment++) {
        const char *rest = text_after(*environment, name);

        if (rest && *rest == '=')
            return (char **)environment;
    }
    return NULL;
}

const char *variable_value(char *const *environment, const char *name)
{
    char **entry = variable_entry(environment, name);

    return entry ? *entry + strlen(name) + 1 : NULL;
}

uint64_t clock_ns(void)
{
    struct timespec now = {0};

    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
