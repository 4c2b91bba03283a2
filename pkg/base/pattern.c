#include "base/pattern.h"

#include <assert.h>
#include <stdarg.h>

#include "base/number.h"

static str leading_literal(const char *pattern)
{
    return (str){pattern, strcspn(pattern, "%")};
}

static bool take_until(str *text, str stop, str *value)
{
    *value = *text;
    if (stop.len && !str_cut(*text, stop, value, NULL))
        return false;
    *text = str_skip(*text, value->len);
    return true;
}

static bool take_conversion(str *text, const char *conversion, va_list *args)
{
    union {
        int64_t whole;
        uint64_t hex;
        double real;
        str text;
    } unwanted;

    if (*conversion == '%')
        return str_take(text, S("%"));
    if (*conversion == '$')
        return !str_trim_left(*text).len;

    void *out = va_arg(*args, void *);
    if (!out)
        out = &unwanted;
    switch (*conversion) {
    case 'd':
        return number_take_signed(text, out);
    case 'g':
        return number_take_grouped(text, out);
    case 'x':
        return number_take_hex(text, out);
    case 'f':
        return number_take_real(text, out);
    case 'w':
        *(str *)out = str_take_word(text);
        return ((str *)out)->len > 0;
    default:
        assert(*conversion == 's');
        return take_until(text, leading_literal(conversion + 1), out);
    }
}

static bool match(str *text, str rest, const char *pattern, va_list *args)
{
    for (; *pattern; pattern++) {
        if (*pattern == ' ')
            rest = str_trim_left(rest);
        else if (*pattern == '%' ? !take_conversion(&rest, ++pattern, args)
                                 : !str_take(&rest, (str){pattern, 1}))
            return false;
    }
    *text = rest;
    return true;
}

bool pattern_take(str *text, const char *pattern, ...)
{
    va_list args;

    va_start(args, pattern);
    bool matched = match(text, *text, pattern, &args);
    va_end(args);
    return matched;
}

bool pattern_find(str *text, const char *pattern, ...)
{
    str before;
    va_list args;

    if (!str_cut(*text, leading_literal(pattern), &before, NULL))
        return false;
    va_start(args, pattern);
    bool matched = match(text, str_skip(*text, before.len), pattern, &args);
    va_end(args);
    return matched;
}
