/* What msMemScope and check_leaks print into a job's log. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_READ_CONSOLE_H
#define MEMGATE_ANALYZERS_MEMSCOPE_READ_CONSOLE_H

#include "analyzers/analyzer.h"
#include "analyzers/memscope/pools.h"

struct console_leak {
    enum pool_kind pool;
    int64_t line, device, bytes, step;
    uint64_t key;
};

/* Zero is empty. The ranks of a job print at the same time, so lists are only counted. */
struct job_console {
    VEC(struct console_leak) leaks;
    struct observation *observation; /* Once the analysis is seen to have run. */
    struct map devices;
    int64_t device;
    int64_t open_lists, list_line, listed, promised;
    bool is_new_list;
    int gap_lines; /* Still to come. */
};

void console_read(struct job_console *console, const struct line *line, const struct tool *tool,
                  struct source *out);
/* Adds the leaks, and releases the console. */
void console_finish(struct job_console *console, const struct tool *tool, struct source *out);

#endif
