/* What a log says about the board: its boots, its tasks' names, and where its code is. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_BOARD_H
#define MEMGATE_ANALYZERS_TIZENRT_BOARD_H

#include "analyzers/common/symbols.h"

enum { ANY_BOOT = -1 };

struct board {
    struct symbols *symbols; /* Or NULL. */
    int64_t boot;
    VEC(struct loading) loadings;
    VEC(const char *) task_names;
    struct map task_index, loading_index;
};

void board_name_task(struct board *board, int64_t pid, str name, struct source *out);
/* The last name that the log gave in that boot, or NULL. */
const char *board_task(const struct board *board, int64_t pid, int64_t boot);
void board_place(struct board *board, str name, uint64_t start, uint64_t size, struct source *out);

/* The log may place a binary only after it names an address there, so ask these at its end. */
void board_trace(const struct board *board, uint64_t address, int64_t boot, struct trace *trace);
/* "wifi_scan (scan.c:41)", else "app1+0x1a4", else NULL. */
const char *board_site(const struct board *board, uint64_t address, int64_t boot,
                       struct source *out);
void board_release(struct board *board);

#endif
