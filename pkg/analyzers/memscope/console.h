/* What msMemScope and check_leaks print into a job's log. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_CONSOLE_H
#define MEMGATE_ANALYZERS_MEMSCOPE_CONSOLE_H

#include "analyzers/memscope/memscope.h"

/* Zero is empty. The ranks of a job print at the same time, so lists are only counted. */
struct console {
    int64_t device;
    int64_t open_lists, list_line, listed, promised;
    bool is_new_list;
    int gap_lines; /* Still to come. */
};

void console_read(struct console *console, const struct line *line, struct source *out);
void console_finish(const struct console *console, struct source *out);

#endif
