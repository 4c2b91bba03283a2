/*
 * The errors that a board reports by itself. Each list starts from zero. Its `read` returns whether
 * the line is one of its own, all of which hold a trigger; its `finish` adds the findings and
 * tables, and releases it.
 */
#ifndef MEMGATE_ANALYZERS_TIZENRT_READ_ERRORS_H
#define MEMGATE_ANALYZERS_TIZENRT_READ_ERRORS_H

#include "analyzers/analyzer.h"
#include "analyzers/tizenrt/analyse/board.h"

/* The walk that looks for heap corruption, and the nodes that it prints around the damage. */
struct corruptions {
    VEC(struct corruption) list;
    struct map seen;      /* Heaps and nodes that were reported, by boot. */
    uint64_t walked_heap; /* The start of the heap at hand, or 0. */
    bool is_open;         /* The last of the list may get more nodes. */
    bool is_backward;     /* The walk now comes from the heap's end. */
};

bool corruptions_read(struct corruptions *corruptions, const struct line *line, struct board *board,
                      struct source *out);
void corruptions_finish(struct corruptions *corruptions, struct board *board, struct source *out);

/* The report that mm_free prints for a block that is not allocated. The board then runs on. */
struct double_frees {
    VEC(struct double_free) list;
};

bool double_frees_read(struct double_frees *frees, const struct line *line, struct board *board,
                       struct source *out);
void double_frees_finish(struct double_frees *frees, struct board *board, struct source *out);

/* As the scheduler, the processor or an assertion's list of tasks reports them. */
struct stack_overflows {
    VEC(struct stack_overflow) list;
};

bool overflows_read(struct stack_overflows *overflows, const struct line *line, struct board *board,
                    struct source *out);
/* Call this after board_begin_crash, with the task that the assertion names. */
void overflows_name_task(struct stack_overflows *overflows, str task, const struct board *board,
                         struct source *out);
void overflows_finish(struct stack_overflows *overflows, struct board *board, struct source *out);

#endif
