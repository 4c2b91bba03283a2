/* A row of a heap's block table. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_READ_BLOCK_H
#define MEMGATE_ANALYZERS_TIZENRT_READ_BLOCK_H

#include <stdint.h>

#include "base/str.h"

enum { PID_BITS = 20 };

struct heap_block {
    uint64_t address, owner;
    int64_t bytes, pid;
    bool is_free, is_stack;
};

/* Takes the next whole row of the text, wherever it starts: a line can hold several, or debris. */
bool block_take(str *text, struct heap_block *block);

#endif
