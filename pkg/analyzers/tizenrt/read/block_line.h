/*
 * The quick way to read a row as today's firmware prints it. Its columns have fixed widths, so none
 * has to wait for the one before it. It is inline, as it runs for nearly every line of a dense log.
 */
#ifndef MEMGATE_ANALYZERS_TIZENRT_READ_BLOCK_LINE_H
#define MEMGATE_ANALYZERS_TIZENRT_READ_BLOCK_LINE_H

#include "analyzers/tizenrt/read/block.h"
#include "base/number.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)

/* Eight bytes are read at a time, within this much of the line's start. */
enum { ROW_LONGEST_PREFIX = 96, ROW_ROOM = ROW_LONGEST_PREFIX + 64 };

static ALWAYS_INLINE uint64_t row_word(const char *bytes)
{
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    return word;
}

/* The `width` bytes before `end`, padded with spaces to eight. */
static ALWAYS_INLINE uint64_t row_column(const char *end, int width)
{
    uint64_t padding = (UINT64_C(1) << (64 - 8 * width)) - 1;

    return (row_word(end - 8) & ~padding) | (padding & ' ' * EACH_BYTE);
}

/* Two columns side by side, which the compiler handles in one vector register. */
typedef uint8_t row_bytes __attribute__((vector_size(16)));
typedef uint16_t row_pairs __attribute__((vector_size(16)));
typedef uint32_t row_quads __attribute__((vector_size(16)));
typedef uint64_t row_columns __attribute__((vector_size(16)));

/* Not zero for a column that is anything but spaces and then digits. */
static ALWAYS_INLINE row_columns row_faults(row_bytes text, row_bytes is_digit)
{
    row_columns spaces = (row_columns)(text == ' ');

    return ~(spaces | (row_columns)is_digit) | (spaces & (spaces + 1)) | spaces >> 63;
}

/* Each turns text into numbers by joining neighbours: digits, then pairs, then fours of them. */
static ALWAYS_INLINE row_columns row_read_hex(row_columns columns, row_columns *faults)
{
    row_bytes text = (row_bytes)columns, is_letter = (row_bytes)(text - 'a' < 6);
    row_pairs pairs = (row_pairs)((text & 15) + (is_letter & 9));
    row_quads quads = (row_quads)((pairs << 4 | pairs >> 8) & 0xFF);
    row_columns halves = (row_columns)((quads << 8 | quads >> 16) & 0xFFFF);

    *faults |= row_faults(text, is_letter | (row_bytes)(text - '0' < 10));
    return (halves << 16 | halves >> 32) & UINT32_MAX;
}

static ALWAYS_INLINE row_columns row_read_decimal(row_columns columns, row_columns *faults)
{
    row_bytes text = (row_bytes)columns;
    row_pairs pairs = (row_pairs)(text & 15);
    row_quads quads = (row_quads)((pairs & 0xFF) * 10 + (pairs >> 8));
    row_columns halves =
        (row_columns)((row_quads)((row_pairs)(quads & 0xFFFF) * 100) + (quads >> 16));

    *faults |= row_faults(text, (row_bytes)(text - '0' < 10));
    return (halves & UINT32_MAX) * 10000 + (halves >> 32);
}

/* Passes the literal, and then a column of this width. */
static ALWAYS_INLINE bool row_pass(const char **at, str literal, int width)
{
    if (memcmp(*at, literal.ptr, literal.len) != 0)
        return false;
    *at += literal.len + (size_t)width;
    return true;
}

/* The first 'x' or line end; the line's start if there is none within a prefix's length. */
static ALWAYS_INLINE const char *row_end_of_prefix(const char *line)
{
    for (size_t at = 0; at < ROW_LONGEST_PREFIX; at += 8) {
        uint64_t word = row_word(line + at), x = word ^ 'x' * EACH_BYTE;
        uint64_t stops = ((word - ('\r' + 1) * EACH_BYTE) & ~word) | ((x - EACH_BYTE) & ~x);

        if (stops & 0x80 * EACH_BYTE)
            return line + at + __builtin_ctzll(stops & 0x80 * EACH_BYTE) / 8;
    }
    return line;
}

struct row_text {
    uint64_t address, size, owner, pid;
};

/* "0x60280a40 |     8208 |   A    | 0x e028e45 |  16(S)|" */
static ALWAYS_INLINE bool row_split(const char **at, struct row_text *row, struct heap_block *block)
{
    if (!row_pass(at, S("0x"), 7))
        return false;
    row->address = **at == ' ' ? row_column(*at, 7) : row_column(++*at, 8);
    if (!row_pass(at, S(" | "), 8))
        return false;
    row->size = row_column(*at, 8);
    block->is_free = !row_pass(at, S(" |   A    | 0x"), 8);
    if (block->is_free) {
        row->owner = row->pid = '0' * EACH_BYTE;
        return row_pass(at, S(" |   F    |            |       |"), 0);
    }
    row->owner = row_column(*at, 8);
    if (!row_pass(at, S(" | "), 3))
        return false;
    row->pid = char_is_digit(**at) ? row_column(++*at, 4) : row_column(*at, 3);
    block->is_stack = !row_pass(at, S("   |"), 0);
    return !block->is_stack || row_pass(at, S("(S)|"), 0);
}

/*
 * For raw text whose first line holds no trigger. If that line ends in such a row and holds no
 * other, this takes it with its line feed, and gives what block_take would. It may refuse any line.
 */
static ALWAYS_INLINE bool block_take_line(str *text, struct heap_block *block)
{
    if (text->len < ROW_ROOM || BYTE_ORDER != LITTLE_ENDIAN)
        return false;

    const char *at = row_end_of_prefix(text->ptr);
    struct row_text row;
    if (at-- == text->ptr || !row_split(&at, &row, block) ||
        !(row_pass(&at, S("\n"), 0) || row_pass(&at, S("\r\n"), 0)))
        return false;

    row_columns faults = {0};
    row_columns hex = row_read_hex((row_columns){row.address, row.owner}, &faults);
    row_columns decimal = row_read_decimal((row_columns){row.size, row.pid}, &faults);
    if (faults[0] | faults[1])
        return false;
    block->address = hex[0];
    block->owner = hex[1];
    block->bytes = (int64_t)decimal[0];
    block->pid = (int64_t)decimal[1];
    text->len -= (size_t)(at - text->ptr);
    text->ptr = at;
    return true;
}

#endif
