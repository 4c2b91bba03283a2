/* The results of the board's `mem_leak` command, which prints one for each heap. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_READ_MEM_LEAK_H
#define MEMGATE_ANALYZERS_TIZENRT_READ_MEM_LEAK_H

#include "analyzers/analyzer.h"
#include "analyzers/tizenrt/analyse/board.h"

/* The allocator adds the rest of a free node to a block, if that is too small to be a node. */
enum { TIZENRT_ROUNDING_BYTES = 16 };

/* Zero is empty. */
struct mem_leak_reader {
    VEC(struct leaked_block) leaks;
    struct map seen; /* Blocks that were reported, by boot. */
    int64_t whole_results;
    bool has_lost_result; /* A check did not run, or its result cannot be read in full. */

    int64_t last_line;    /* Of the last command, heap name or totals. */
    int64_t awaited_line; /* Of a command or heap name that has no result yet. */

    /* The leak table at hand. */
    int64_t table_line;
    bool needs_ending;
    bool lacks_start; /* It began before --since. */
    const char *heap;
    int64_t leak_rows, broken_rows;
};

/* Whether this line could be mem_leak's without holding a trigger. */
bool mem_leak_is_open(const struct mem_leak_reader *reader, int64_t line);
/* Returns whether the line is mem_leak's. */
bool mem_leak_read(struct mem_leak_reader *reader, const struct line *line, struct board *board,
                   struct source *out);
void mem_leak_end_table(struct mem_leak_reader *reader, struct source *out);
/* Adds findings and tables, and releases the reader. */
void mem_leak_finish(struct mem_leak_reader *reader, struct board *board, struct source *out);

#endif
