/* The Attr column: "{size:512,used:1024}" in a CSV file, and JSON of strings in a database. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_READ_ATTRIBUTES_H
#define MEMGATE_ANALYZERS_MEMSCOPE_READ_ATTRIBUTES_H

#include <stdint.h>

#include "base/str.h"

/* What a MALLOC may say of its block, a bit each. */
enum trait {
    TRAIT_EARLY_ALLOCATION,
    TRAIT_LATE_FREE,
    TRAIT_IDLE,
    INEFFICIENCY_COUNT,
    TRAIT_MAPPED = INEFFICIENCY_COUNT, /* From halMemCreate, so its address is only a handle. */
};

/* Numbers that Attr lacks are NUMBER_NONE. */
struct attributes {
    int64_t allocation, bytes, total, used, free, process_used, device_used;
    uint64_t address;
    bool has_address, has_decimal_address, is_shadow, is_pinned;
    unsigned traits;
    str owner, function, pool;
};

/* Each returns NULL, or what is wrong, in words that follow "a row of the dump". */
const char *attributes_read(struct attributes *attributes, str text);
const char *attributes_read_address(struct attributes *attributes, str text);

static inline bool field_is_wrapping(char c)
{
    return c == '"' || c == ' ';
}

static inline str field_after_wrapping(str text)
{
    while (text.len && field_is_wrapping(*text.ptr))
        text.ptr++, text.len--;
    return text;
}

/* Without the quotes and spaces around it. */
static inline str field_unquoted(str text)
{
    while (text.len && field_is_wrapping(text.ptr[text.len - 1]))
        text.len--;
    return field_after_wrapping(text);
}

/* Whether it is a number such as 2.06158E+13; and what to say then. */
bool field_is_rounded(str text);
extern const char field_rounded_fault[];

#endif
