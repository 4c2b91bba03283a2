/*
 * Numbers in text. Reading and arithmetic saturate at NUMBER_OVERFLOW, and the model turns a figure
 * that reaches it into a problem, so an overflow can neither wrap nor pass.
 */
#ifndef MEMGATE_BASE_NUMBER_H
#define MEMGATE_BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/str.h"

#define NUMBER_OVERFLOW INT64_MAX
/* Stands for a figure that the log does not give. Missing is not zero. */
#define NUMBER_NONE INT64_MIN

static inline int64_t number_add(int64_t a, int64_t b)
{
    int64_t sum;

    return __builtin_add_overflow(a, b, &sum) ? (b < 0 ? -NUMBER_OVERFLOW : NUMBER_OVERFLOW) : sum;
}

static inline int64_t number_multiply(int64_t a, int64_t b)
{
    int64_t product;

    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) != (b < 0) ? -NUMBER_OVERFLOW : NUMBER_OVERFLOW;
    return product;
}

/* Decimal digits, without a sign. */
static inline bool number_take(str *text, int64_t *value)
{
    enum { SAFE_DIGITS = 18 };
    int64_t sum = 0;
    size_t at = 0;

    for (; at < text->len && char_is_digit(text->ptr[at]); at++) {
        int digit = text->ptr[at] - '0';
        sum = at < SAFE_DIGITS ? sum * 10 + digit : number_add(number_multiply(sum, 10), digit);
    }
    if (!at)
        return false;
    *text = str_skip(*text, at);
    *value = sum;
    return true;
}

/* The value of a hexadecimal digit, or -1. */
static inline int number_hex_digit(char c)
{
    extern const signed char number_hex_digits_plus_one[256];

    return number_hex_digits_plus_one[(unsigned char)c] - 1;
}

/* One to sixteen hexadecimal digits, without "0x". */
static inline bool number_take_hex(str *text, uint64_t *value)
{
    uint64_t sum = 0;
    size_t at = 0;

    for (int digit; at < text->len && (digit = number_hex_digit(text->ptr[at])) >= 0; at++)
        sum = sum << 4 | (uint64_t)digit;
    if (!at || at > 16)
        return false;
    *text = str_skip(*text, at);
    *value = sum;
    return true;
}

/* "-12" or "+12" or "12". */
bool number_take_signed(str *text, int64_t *value);
/* "1,234,567". */
bool number_take_grouped(str *text, int64_t *value);
/* "-12.5", without an exponent and in any locale. */
bool number_take_real(str *text, double *value);
/* The nearest whole number. */
int64_t number_round(double value);

#endif
