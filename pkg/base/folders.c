#include "base/folders.h"

static size_t count_digits(str text)
{
    size_t count = 0;

    while (count < text.len && char_is_digit(text.ptr[count]))
        count++;
    return count;
}

static bool take_two_digits(str *text, int least, int most)
{
    if (count_digits(*text) < 2)
        return false;

    int value = (text->ptr[0] - '0') * 10 + text->ptr[1] - '0';
    *text = str_skip(*text, 2);
    return value >= least && value <= most;
}

static bool take_any(str *text, const char *characters)
{
    bool is_there = text->len && strchr(characters, *text->ptr);

    *text = str_skip(*text, is_there);
    return is_there;
}

/* "T0130", "_01-30-07" or " 01:30:07.125". Two digits alone may as well be a node's number. */
static void skip_clock(str *text)
{
    str rest = *text, fraction;

    take_any(&rest, "-_.T ");
    if (!take_two_digits(&rest, 0, 23))
        return;
    for (int part = 0; part < 2; part++) {
        take_any(&rest, "-_.:");
        if (!take_two_digits(&rest, 0, 59))
            return;
        *text = rest;
    }
    fraction = rest;
    if (!take_any(&fraction, ".,") || count_digits(fraction) >= 3)
        *text = str_skip(fraction, count_digits(fraction));
}

/* "2026-03-02", "2026/03/02" or "20260302", and a clock after it; or Unix time since 2023. */
static bool take_date(str *text)
{
    enum { EPOCH_DIGITS = 10 };
    str rest = *text;

    if (count_digits(rest) == EPOCH_DIGITS && rest.ptr[0] == '1' && rest.ptr[1] >= '7') {
        *text = str_skip(rest, EPOCH_DIGITS);
        return true;
    }
    if (!str_take(&rest, S("20")) || !take_two_digits(&rest, 0, 99))
        return false;
    take_any(&rest, "-_./");
    if (!take_two_digits(&rest, 1, 12))
        return false;
    take_any(&rest, "-_./");
    if (!take_two_digits(&rest, 1, 31))
        return false;
    skip_clock(&rest);
    *text = str_skip(rest, count_digits(rest));
    return true;
}

void folders_add_undated(struct buf *out, str path)
{
    for (char last = '/'; path.len;) {
        str rest = path;
        bool has_joint = take_any(&rest, "-_.");

        if ((has_joint || !char_is_digit(last)) && take_date(&rest)) {
            if (last == '/')
                take_any(&rest, "-_");
            path = rest;
            continue;
        }
        last = *path.ptr;
        buf_add_char(out, last);
        path = str_skip(path, 1);
    }
}

str folders_last_own(str path, const char *const *common)
{
    while (path.len) {
        str part = path;
        const char *const *name = common;

        if (!str_cut_last(path, S("/"), &path, &part))
            path = (str){0};
        while (*name && !str_eq(part, str_of(*name)))
            name++;
        if (part.len && !*name)
            return part;
    }
    return path;
}
