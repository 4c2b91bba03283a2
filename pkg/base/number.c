#include "base/number.h"

#include <math.h>

const signed char number_hex_digits_plus_one[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

static int take_sign(str *text)
{
    if (str_take(text, S("-")))
        return -1;
    str_take(text, S("+"));
    return 1;
}

bool number_take_signed(str *text, int64_t *value)
{
    str rest = *text;
    int sign = take_sign(&rest);

    if (!number_take(&rest, value))
        return false;
    *value *= sign;
    *text = rest;
    return true;
}

bool number_take_grouped(str *text, int64_t *value)
{
    if (!number_take(text, value))
        return false;
    for (;;) {
        str rest = *text;
        int64_t group;

        if (!str_take(&rest, S(",")) || !number_take(&rest, &group) || text->len - rest.len != 4)
            return true;
        *value = number_add(number_multiply(*value, 1000), group);
        *text = rest;
    }
}

bool number_take_real(str *text, double *value)
{
    str rest = *text;
    int sign = take_sign(&rest);
    int64_t whole;

    if (!number_take(&rest, &whole))
        return false;

    /* One division of two exact integers rounds as strtod does, for up to 15 digits. */
    double digits = (double)whole, scale = 1;
    if (rest.len > 1 && rest.ptr[0] == '.' && char_is_digit(rest.ptr[1])) {
        for (str_take(&rest, S(".")); rest.len && char_is_digit(*rest.ptr);
             rest = str_skip(rest, 1)) {
            if (scale < 1e18) {
                digits = digits * 10 + (*rest.ptr - '0');
                scale *= 10;
            }
        }
    }
    *value = sign * digits / scale;
    *text = rest;
    return true;
}

int64_t number_round(double value)
{
    if (!(fabs(value) < 0x1p63))
        return value < 0 ? -NUMBER_OVERFLOW : NUMBER_OVERFLOW;
    return llrint(value);
}
