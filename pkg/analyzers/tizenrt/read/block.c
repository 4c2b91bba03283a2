#include "analyzers/tizenrt/read/block.h"

#include "base/number.h"
#include "base/pattern.h"

/* Returns whether there was a bar; the rows of early 2017 have none. */
static bool skip_gap(str *text)
{
    *text = str_trim_left(*text);

    bool has_bar = str_take(text, S("|"));
    *text = str_trim_left(*text);
    return has_bar;
}

static bool take_address(str *text, uint64_t *address)
{
    if (!str_take(text, S("0x")))
        return false;
    *text = str_trim_left(*text);
    return number_take_hex(text, address);
}

/* "0x60280a40 |     8208 |   A    | 0x e028e45 |  16(S)|" */
static bool take_columns(str *text, struct heap_block *block)
{
    if (!take_address(text, &block->address))
        return false;

    bool has_bars = skip_gap(text);
    if (!number_take(text, &block->bytes) || skip_gap(text) != has_bars)
        return false;
    block->is_free = str_take(text, S("F"));
    if (block->is_free)
        return skip_gap(text) || (!has_bars && !text->len);
    if (!str_take(text, S("A")) || skip_gap(text) != has_bars ||
        !take_address(text, &block->owner) || skip_gap(text) != has_bars)
        return false;
    block->is_stack = str_take(text, S("-"));
    if (!number_take(text, &block->pid))
        return false;
    block->is_stack |= str_take(text, S("(S)"));
    /* Without its last bar, the PID may have lost digits. */
    return skip_gap(text) == has_bars;
}

/* "MemAddr=0x2032810 Size=   32 (A) Owner=0x40d3570 Pid=  4", until 2017. Returns its length. */
static size_t read_labelled(str text, struct heap_block *block)
{
    str rest = text;

    if (!pattern_take(&rest, "0x%x Size= %g (", &block->address, &block->bytes))
        return 0;
    block->is_free = str_take(&rest, S("F)"));
    block->is_stack = false;
    return block->is_free ||
                   pattern_take(&rest, "A) Owner=0x%x Pid= %g", &block->owner, &block->pid)
               ? text.len - rest.len
               : 0;
}

static bool is_possible(const struct heap_block *block)
{
    return block->is_free || !(block->pid >> PID_BITS || block->owner >> (64 - PID_BITS));
}

bool block_take(str *text, struct heap_block *block)
{
    for (str rest = *text; rest.len;) {
        const char *x = rest.len > 1 && rest.ptr[1] == 'x'
                            ? rest.ptr + 1
                            : memchr(rest.ptr + 1, 'x', rest.len - 1);
        if (!x)
            break;
        rest = str_skip(rest, (size_t)(x - 1 - rest.ptr));

        str row = rest;
        size_t length = take_columns(&row, block) ? rest.len - row.len : read_labelled(rest, block);
        if (length && is_possible(block)) {
            *text = str_skip(rest, length);
            return true;
        }
        rest = str_skip(rest, 1);
    }
    return false;
}
