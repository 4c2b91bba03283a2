#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/number.h"

static const char *const spellings[][3] = {
    {"B", "byte", "bytes"}, {"KiB", "KB", "K"}, {"MiB", "MB", "M"},  {"GiB", "GB", "G"},
    {"TiB", "TB", "T"},     {"PiB", "PB", "P"}, {"EiB", "EB", "EB"},
};

int64_t units_factor(str unit)
{
    for (size_t power = 0; power < COUNT_OF(spellings); power++) {
        for (size_t i = 0; i < COUNT_OF(spellings[0]); i++) {
            if (str_eq_nocase(unit, str_of(spellings[power][i])))
                return INT64_C(1) << (10 * power);
        }
    }
    return 0;
}

static int64_t take_unit(str *text)
{
    str rest = str_trim_left(*text);
    size_t length = 0;

    while (length < rest.len && char_is_letter(rest.ptr[length]))
        length++;

    int64_t factor = units_factor(str_head(rest, length));
    if (!factor)
        return 1;
    *text = str_skip(rest, length);
    return factor;
}

bool units_take_bytes(str *text, int64_t *bytes)
{
    str after_whole = *text, after_real = *text;
    int64_t whole;
    double real = 0;

    if (!number_take_grouped(&after_whole, &whole))
        return false;
    number_take_real(&after_real, &real);

    bool has_fraction = after_real.len < after_whole.len;
    *text = has_fraction ? after_real : after_whole;
    int64_t factor = take_unit(text);
    *bytes = has_fraction ? number_round(real * (double)factor) : number_multiply(whole, factor);
    return true;
}

static struct figure with_two_decimals(double value, const char *gap, const char *unit)
{
    struct figure figure;
    int length = snprintf(figure.text, sizeof figure.text, "%.2f", fmax(fmin(value, 1e20), -1e20));

    while (figure.text[length - 1] == '0')
        length--;
    if (figure.text[length - 1] == '.')
        length--;
    snprintf(figure.text + length, sizeof figure.text - (size_t)length, "%s%s", gap, unit);
    return figure;
}

struct figure units_bytes(int64_t bytes)
{
    double value = (double)bytes;
    size_t power = 0;

    for (; fabs(value) >= 1024; power++)
        value /= 1024;
    return with_two_decimals(value, " ", spellings[power][0]);
}

struct figure units_percent(double percent)
{
    return with_two_decimals(percent, "", "%");
}

struct figure units_count(int64_t count)
{
    struct figure figure = {0};
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);

    for (int from = 0, to = 0; from < length; from++) {
        if (from && char_is_digit(digits[from - 1]) && (length - from) % 3 == 0)
            figure.text[to++] = ',';
        figure.text[to++] = digits[from];
    }
    return figure;
}
