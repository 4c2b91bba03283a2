/*
 * Reads a Python pickle of plain data, piece by piece. It knows no opcode that imports or calls.
 *
 * It keeps only what its caller can ask for: of a dict the keys that are among the caller's words,
 * and of a list the dicts and lists in it. Equal lists share their items, since a snapshot repeats
 * a few stacks a million times.
 */
#ifndef MEMGATE_ANALYZERS_TORCH_PICKLE_H
#define MEMGATE_ANALYZERS_TORCH_PICKLE_H

#include "base/buf.h"
#include "base/intern.h"

enum {
    PICKLE_MOST_WORDS = 32,
    PICKLE_DEEPEST = 100, /* Containers that are open at once. */
    PICKLE_MOST_MEMOS = 1 << 24,
    PICKLE_MOST_BYTES = 512 << 20, /* Of memory. */
};

enum pickle_status {
    PICKLE_OPEN, /* More must follow. */
    PICKLE_WHOLE,
    PICKLE_NOT_PLAIN, /* It holds more than plain data, or is damaged. */
    PICKLE_TOO_DEEP,
    PICKLE_TOO_MANY_MEMOS,
    PICKLE_TOO_LARGE,
};

/* Zero stands for anything that is absent or was not kept. */
struct pickle_value {
    uint64_t bits;
};

struct pickle_items {
    VEC(uint32_t) list; /* For pickle_item. */
};

/* Start from {words, word_count}. The first word is unused, so that 0 is none of them. */
struct pickle {
    const char *const *words;
    size_t word_count;
    enum pickle_status status;
    uint32_t words_seen; /* A bit each, and bit 0 for any other text. */

    struct buf unread; /* The start of an opcode that the next piece completes. */
    VEC(uint64_t) stack, memo;
    size_t marks[PICKLE_DEEPEST], depth;
    /* A dict's place in `fields` or a list's last run, and which it is. */
    VEC(uint32_t) containers;
    VEC(uint64_t) fields; /* For each dict their count, and then its values with their keys. */
    VEC(struct pickle_run) runs;
    VEC(uint32_t) items;
    struct map run_index;
    size_t item_count; /* Of all lists, as if they shared none. */
    struct interned texts;
    VEC(uint8_t) text_words;
    size_t text_bytes;
    struct arena arena;
};

bool pickle_starts(str head);
/* Ignores what comes once the pickle has failed. */
void pickle_feed(struct pickle *pickle, str bytes);
void pickle_release(struct pickle *pickle);

/* What it holds, or holds so far. */
struct pickle_value pickle_top(const struct pickle *pickle);
bool pickle_is_dict(struct pickle_value value);
bool pickle_is_list(struct pickle_value value);
struct pickle_value pickle_get(const struct pickle *pickle, struct pickle_value dict,
                               unsigned word);
/* Replaces the items with those of the list. */
void pickle_list(const struct pickle *pickle, struct pickle_value list, struct pickle_items *items);
struct pickle_value pickle_item(const struct pickle *pickle, uint32_t item);
/* Lists of the same dicts share this number, which is at most `runs.count`. 0 if it is empty. */
uint32_t pickle_list_number(const struct pickle *pickle, struct pickle_value list);

/* NUMBER_NONE unless it is a whole number of at most 55 bits. */
int64_t pickle_number(struct pickle_value value);
/* Only the low 56 bits of a whole number, which tell addresses apart; 0 for anything else. */
uint64_t pickle_address(struct pickle_value value);
/* Clean (base/text.h), and empty for anything but a text. */
str pickle_text(const struct pickle *pickle, struct pickle_value value);
/* Which of the words it is, or 0. */
unsigned pickle_word(struct pickle_value value);

#endif
