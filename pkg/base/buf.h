/* Growing bytes on the heap. Zero is empty; setting `len` to 0 keeps the memory for reuse. */
#ifndef MEMGATE_BASE_BUF_H
#define MEMGATE_BASE_BUF_H

#include <stdarg.h>
#include <stdint.h>

#include "base/str.h"
#include "base/vec.h"

struct buf {
    char *ptr;
    size_t len, capacity;
};

/* Returns the end of the bytes, with room for `extra` more and a terminator. */
static inline char *buf_reserve(struct buf *buf, size_t extra)
{
    buf->ptr = vec_grown(buf->ptr, &buf->capacity, buf->len + extra + 1, 1);
    return buf->ptr + buf->len;
}

static inline void buf_add(struct buf *buf, str text)
{
    if (text.len)
        memcpy(buf_reserve(buf, text.len), text.ptr, text.len);
    buf->len += text.len;
}

static inline void buf_add_char(struct buf *buf, char c)
{
    *buf_reserve(buf, 1) = c;
    buf->len++;
}

static inline void buf_set(struct buf *buf, str text)
{
    buf->len = 0;
    buf_add(buf, text);
}

static inline str buf_str(const struct buf *buf)
{
    return (str){buf->ptr, buf->len};
}

void buf_add_repeated(struct buf *buf, char c, size_t count);
/* As "%d" and "%.*f" print, but fast enough for the cells of large tables. */
void buf_add_int(struct buf *buf, int64_t value);
void buf_add_fixed(struct buf *buf, double value, int decimals);
PRINTF_LIKE(2) void buf_printf(struct buf *buf, const char *format, ...);
__attribute__((format(printf, 2, 0))) void buf_vprintf(struct buf *buf, const char *format,
                                                       va_list args);
/* Terminated text, valid until the next change. */
const char *buf_cstr(struct buf *buf);
void buf_release(struct buf *buf);

#endif
