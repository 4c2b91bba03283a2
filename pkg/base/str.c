#include "base/str.h"

#include "base/alloc.h"

str str_take_word(str *text)
{
    str rest = str_trim_left(*text);
    size_t length = 0;

    while (length < rest.len && !char_is_blank(rest.ptr[length]))
        length++;
    *text = str_skip(rest, length);
    return str_head(rest, length);
}

static bool split_at(str text, size_t offset, size_t width, str *before, str *after)
{
    if (before)
        *before = str_head(text, offset);
    if (after)
        *after = str_skip(text, offset + width);
    return true;
}

/* memmem first builds a table, which on one line costs more than the search. */
static const char *find(str text, str part)
{
    enum { LONGEST_LINE = 400 };

    if (text.len < part.len || !text.len)
        return NULL;
    if (text.len > LONGEST_LINE || !part.len)
        return memmem(text.ptr, text.len, part.ptr, part.len);

    size_t anchor = part.len > 1 && *part.ptr == ' ';
    const char *end = text.ptr + text.len - part.len + anchor + 1;
    for (const char *at = text.ptr + anchor;
         (at = memchr(at, part.ptr[anchor], (size_t)(end - at))); at++) {
        if (at[part.len - anchor - 1] == part.ptr[part.len - 1] &&
            !memcmp(at - anchor, part.ptr, part.len))
            return at - anchor;
    }
    return NULL;
}

bool str_cut(str text, str separator, str *before, str *after)
{
    const char *at = find(text, separator);

    return at && split_at(text, (size_t)(at - text.ptr), separator.len, before, after);
}

bool str_cut_last(str text, str separator, str *before, str *after)
{
    for (size_t end = text.len; end >= separator.len && end > 0; end--) {
        if (text.ptr[end - 1] == separator.ptr[separator.len - 1] &&
            str_ends(str_head(text, end), separator))
            return split_at(text, end - separator.len, separator.len, before, after);
    }
    return false;
}

bool str_contains(str text, str part)
{
    return str_cut(text, part, NULL, NULL);
}

bool str_eq_nocase(str a, str b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++) {
        if (a.ptr[i] != b.ptr[i] && !(char_is_letter(a.ptr[i]) && (a.ptr[i] ^ b.ptr[i]) == 0x20))
            return false;
    }
    return true;
}

int str_compare(str a, str b)
{
    int order = a.len && b.len ? memcmp(a.ptr, b.ptr, MIN(a.len, b.len)) : 0;

    return order ? order : COMPARE(a.len, b.len);
}

str str_base_name(str path)
{
    str_cut_last(path, S("/"), NULL, &path);
    return path;
}
