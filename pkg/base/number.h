/*
 * Numbers in text. Reading and arithmetic saturate at NUMBER_OVERFLOW, and the model turns a figure
 * that reaches it into a problem, so an overflow can neither wrap nor pass.
 */
#ifndef MEMGATE_BASE_NUMBER_H
#define MEMGATE_BASE_NUMBER_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/alloc.h"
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

/* Reads up to eight digits at once, without a branch on how many there are. Returns their count. */
static inline size_t number_read_eight(const char *bytes, int64_t *value)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    word = le64toh(word) ^ '0' * ones;

    uint64_t others = ((word + 0x76 * ones) | word) & 0x80 * ones;
    size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
    word = count ? word << (64 - 8 * count) : 0;
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFU;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFU;
    *value = (int64_t)((word * 10000 + (word >> 32)) & UINT32_MAX);
    return count;
}

/* Decimal digits, without a sign. */
static ALWAYS_INLINE bool number_take(str *text, int64_t *value)
{
    enum { SAFE_DIGITS = 18 };
    int64_t sum = 0;
    size_t at = text->len >= 8 ? number_read_eight(text->ptr, &sum) : 0;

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

/* As number_read_eight, for hexadecimal digits. */
static inline size_t number_read_eight_hex(const char *bytes, uint64_t *value)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    word = le64toh(word);

    uint64_t ascii = word & 0x7F * ones, lower = ascii | 0x20 * ones;
    uint64_t digits = (ascii + (0x80 - '0') * ones) & ~(ascii + (0x7F - '9') * ones);
    uint64_t letters = (lower + (0x80 - 'a') * ones) & ~(lower + (0x7F - 'f') * ones);
    uint64_t others = (word | ~(digits | letters)) & 0x80 * ones;
    size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
    word = (word & 0x0F * ones) + (letters >> 7 & ones) * 9;
    word = count ? word << (64 - 8 * count) : 0;
    word = (word << 4 | word >> 8) & 0x00FF00FF00FF00FFU;
    word = (word << 8 | word >> 16) & 0x0000FFFF0000FFFFU;
    *value = (word << 16 | word >> 32) & UINT32_MAX;
    return count;
}

/* One to sixteen hexadecimal digits, without "0x". */
static ALWAYS_INLINE bool number_take_hex(str *text, uint64_t *value)
{
    uint64_t sum = 0, low;
    size_t at = text->len >= 8 ? number_read_eight_hex(text->ptr, &sum) : 0;

    if (at == 8 && text->len >= 16 && number_hex_digit(text->ptr[8]) >= 0) {
        at += number_read_eight_hex(text->ptr + 8, &low);
        sum = sum << 4 * (at - 8) | low;
    }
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
