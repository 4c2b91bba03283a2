/* Byte sizes as logs and policies spell them. KB and KiB both mean 1024. */
#ifndef MEMGATE_BASE_UNITS_H
#define MEMGATE_BASE_UNITS_H

#include <stdint.h>

#include "base/str.h"

#define KIB (INT64_C(1) << 10)
#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)

/* Short text that is returned by value: printf("%s", units_bytes(size).text). */
struct figure {
    char text[40];
};

/* The bytes in one "B", "bytes", "kB", "MiB" and so on, in any case; 0 for any other word. */
int64_t units_factor(str unit);
/*
 * Reads a size such as "4,096", "12kB" or "1.5 MiB", and advances *text past it. A word that is no
 * unit stays in *text. A size that is too large gives NUMBER_OVERFLOW.
 */
bool units_take_bytes(str *text, int64_t *bytes);
/* "512 B", "4 KiB", "1.25 MiB". */
struct figure units_bytes(int64_t bytes);
/* "1,234,567". */
struct figure units_count(int64_t count);
/* "16.94%". */
struct figure units_percent(double percent);

#endif
