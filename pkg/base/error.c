#include "base/error.h"

#include <stdio.h>

#include "base/buf.h"

bool error_set(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    return false;
}

bool error_prefix(struct error *err, const char *format, ...)
{
    struct buf whole = {0};
    va_list args;

    va_start(args, format);
    buf_vprintf(&whole, format, args);
    va_end(args);
    buf_printf(&whole, ": %s", err->message);
    error_set(err, "%s", buf_cstr(&whole));
    buf_release(&whole);
    return false;
}
