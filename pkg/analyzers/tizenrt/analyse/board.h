/* The board whose console a log is: its boots, its crashes, its tasks' names and its code. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_ANALYSE_BOARD_H
#define MEMGATE_ANALYZERS_TIZENRT_ANALYSE_BOARD_H

#include "analyzers/tizenrt/analyse/code_map.h"
#include "analyzers/tizenrt/read/boots.h"

struct board_crash {
    int64_t line; /* 0 if there is none. */
    const char *ending;
    bool is_explained; /* By a finding. It may be set before the crash is printed. */
};

/* Start from {.tool}. */
struct board {
    const struct tool *tool;
    struct observation *observation; /* NULL until the log has proved to be a board's. */
    struct code_map code;
    int64_t boot; /* Rises whenever one ends. */
    struct boots boots;
    struct interned task_names;
    struct map task_index;
    /* `crash` is the one whose dump is being read. */
    struct board_crash crash, first_explained, first_unexplained;
    int64_t crash_count;
};

/* Notes that this line is a board's. The second also says that the board has finished booting. */
void board_observe(struct board *board, int64_t line, struct source *out);
void board_saw(struct board *board, int64_t line, struct source *out);
/* A cause of this board, whose fingerprint still lacks its site. `sort` may be NULL. */
struct cause board_cause(const struct board *board, enum finding_kind kind, const char *sort);
void board_add(struct board *board, struct occurrence occurrence, struct source *out);

void board_name_task(struct board *board, int64_t pid, str name, struct source *out);
/* The last name that the log gave in that boot, or NULL. */
const char *board_task(const struct board *board, int64_t pid, int64_t boot);

/* `file` is the source file of the assertion. */
void board_begin_crash(struct board *board, str file, int64_t line, struct source *out);
/* For a crash that only the next boot tells of. `fault` is as in struct boot_sign. */
void board_add_reset(struct board *board, const char *fault, int64_t line, struct source *out);
/* A fatal finding explains the crash that is being read, or else the one that follows. */
void board_explain_crash(struct board *board);
/* Call this where a crash's dump cannot go on: at a shell command, a reboot or the log's end. */
void board_end_crash(struct board *board);
/* Sets the observation's end. `is_whole` unless the log leaves any other doubt. */
void board_set_end(struct board *board, bool is_whole, struct source *out);
void board_release(struct board *board);

#endif
