/* Borrowed bytes without a terminator. A `take` function changes *text only when it succeeds. */
#ifndef MEMGATE_BASE_STR_H
#define MEMGATE_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/alloc.h"

typedef struct {
    const char *ptr; /* May be NULL when len is 0. */
    size_t len;
} str;

/* A literal as a value, and as a static initializer. */
#define S(literal) ((str)S_INIT(literal))
#define S_INIT(literal)                                                                            \
    {                                                                                              \
        "" literal, sizeof(literal) - 1                                                            \
    }
/* The arguments of "%.*s". */
#define STR_ARG(text) (int)(text).len, (text).ptr ? (text).ptr : ""

static inline bool char_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool char_is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool char_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* NULL gives the empty text. */
static inline str str_of(const char *text)
{
    return (str){text, text ? strlen(text) : 0};
}

/* The first `count` bytes, or all if there are fewer. */
static inline str str_head(str text, size_t count)
{
    return (str){text.ptr, count < text.len ? count : text.len};
}

/* What follows the first `count` bytes. */
static inline str str_skip(str text, size_t count)
{
    count = count < text.len ? count : text.len;
    return count ? (str){text.ptr + count, text.len - count} : text;
}

static ALWAYS_INLINE bool str_starts(str text, str prefix)
{
    /* Most texts differ at once, which spares the call. */
    return text.len >= prefix.len &&
           (!prefix.len || (*text.ptr == *prefix.ptr && !memcmp(text.ptr, prefix.ptr, prefix.len)));
}

static ALWAYS_INLINE bool str_eq(str a, str b)
{
    return a.len == b.len && str_starts(a, b);
}

static inline bool str_ends(str text, str suffix)
{
    return text.len >= suffix.len && str_starts(str_skip(text, text.len - suffix.len), suffix);
}

static ALWAYS_INLINE bool str_take(str *text, str prefix)
{
    if (!str_starts(*text, prefix))
        return false;
    *text = str_skip(*text, prefix.len);
    return true;
}

static inline bool str_take_suffix(str *text, str suffix)
{
    if (!str_ends(*text, suffix))
        return false;
    text->len -= suffix.len;
    return true;
}

static ALWAYS_INLINE str str_trim_left(str text)
{
    while (text.len && char_is_blank(*text.ptr))
        text.ptr++, text.len--;
    return text;
}

static inline str str_trim(str text)
{
    while (text.len && char_is_blank(text.ptr[text.len - 1]))
        text.len--;
    return str_trim_left(text);
}

/* Takes all up to the first `separator`, or to the end, and drops the separator. */
static inline str str_take_field(str *text, char separator)
{
    const char *end = text->len ? memchr(text->ptr, separator, text->len) : NULL;
    str field = end ? str_head(*text, (size_t)(end - text->ptr)) : *text;

    *text = str_skip(*text, field.len + 1);
    return field;
}

/* Skips blanks, then takes all up to the next blank. */
str str_take_word(str *text);
/* Splits around the first, or last, `separator`. Either output may be NULL, or alias the input. */
bool str_cut(str text, str separator, str *before, str *after);
bool str_cut_last(str text, str separator, str *before, str *after);
bool str_contains(str text, str part);
/* Ignores the case of ASCII letters. */
bool str_eq_nocase(str a, str b);
int str_compare(str a, str b);
/* What follows the last slash. */
str str_base_name(str path);

#endif
