/* The board's own checks: mem_leak, and the walk that looks for heap corruption. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_CHECKS_H
#define MEMGATE_ANALYZERS_TIZENRT_CHECKS_H

#include "analyzers/analyzer.h"
#include "analyzers/tizenrt/board.h"

/* Zero is empty. */
struct checks {
    VEC(struct leak) leaks;
    struct map seen; /* Blocks and heaps that were reported, by boot. */
    uint64_t walked_heap;

    int64_t last_line;    /* Of mem_leak's last command, heap name or totals. */
    int64_t awaited_line; /* Of a command or heap name that has no result yet. */

    /* The leak table at hand. */
    int64_t table_line;
    bool needs_ending;
    const char *heap;
    int64_t leak_rows, broken_rows;
};

/* Whether this line could be theirs without holding a trigger. */
bool checks_are_open(const struct checks *checks, int64_t line);
/* Returns whether the line is one of theirs. */
bool checks_read(struct checks *checks, const struct line *line, int64_t boot, struct source *out);
void checks_end_table(struct checks *checks, struct source *out);
/* Adds findings and tables, and releases the checks. */
void checks_finish(struct checks *checks, const struct board *board, struct source *out);

#endif
