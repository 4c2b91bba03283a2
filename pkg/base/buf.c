#include "base/buf.h"

#include <math.h>
#include <stdio.h>

void buf_add_repeated(struct buf *buf, char c, size_t count)
{
    memset(buf_reserve(buf, count), c, count);
    buf->len += count;
}

static void add_scaled(struct buf *buf, bool negative, uint64_t magnitude, int decimals)
{
    char digits[32];
    char *const end = digits + sizeof digits;
    char *start = end;

    for (int place = 0; magnitude || place <= decimals; place++, magnitude /= 10) {
        if (place && place == decimals)
            *--start = '.';
        *--start = (char)('0' + magnitude % 10);
    }
    if (negative)
        *--start = '-';
    buf_add(buf, (str){start, (size_t)(end - start)});
}

void buf_add_int(struct buf *buf, int64_t value)
{
    add_scaled(buf, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

void buf_add_fixed(struct buf *buf, double value, int decimals)
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    double scaled = (size_t)decimals < COUNT_OF(scales) ? fabs(value) * scales[decimals] : INFINITY;
    double nearest = rint(scaled);

    /* Near a tie, only printf's exact arithmetic knows which way to round. */
    if (scaled < 1e12 && fabs(scaled - nearest) < 0.499)
        add_scaled(buf, signbit(value), (uint64_t)nearest, decimals);
    else
        buf_printf(buf, "%.*f", decimals, value);
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
    for (size_t room = 128;;) {
        va_list copy;

        va_copy(copy, args);
        int length = vsnprintf(buf_reserve(buf, room), room + 1, format, copy);
        va_end(copy);
        if (length < 0 || (size_t)length <= room) {
            buf->len += (size_t)MAX(length, 0);
            return;
        }
        room = (size_t)length;
    }
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

const char *buf_cstr(struct buf *buf)
{
    *buf_reserve(buf, 0) = '\0';
    return buf->ptr;
}

void buf_release(struct buf *buf)
{
    free(buf->ptr);
    *buf = (struct buf){0};
}
