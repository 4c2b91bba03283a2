/*
 * Who holds the heap at its peak. A reader calls, in this order:
 *
 *   peak_frame      for each frame that it needs, to get its number;
 *   peak_add        for each stack, as such numbers, with its bytes at the peak;
 *   peak_report     once, which gives the observation its breakdowns and releases the peak.
 *
 * A frame is examined once, however many stacks hold it.
 */
#ifndef MEMGATE_ANALYZERS_COMMON_PEAK_H
#define MEMGATE_ANALYZERS_COMMON_PEAK_H

#include "analyzers/common/trace.h"

/* The outer frames of a deeper stack are dropped; its bytes still count. */
enum { PEAK_DEEPEST = 512 };

struct peak_groups {
    VEC(struct peak_group) list;
    struct map index;
};

/* Start from {out, metric, wrappers}. */
struct peak {
    struct source *out;
    const struct metric *metric;
    const char *const *wrappers; /* Or NULL. */
    struct arena arena;
    struct trace trace;
    VEC(struct peak_frame) frames;
    struct map frame_index;
    VEC(uint32_t) paths; /* The frames of the stacks that stand for groups. */
    struct peak_groups functions, stacks;
    int64_t folded_bytes; /* Whose function the profiler left out. */
    int64_t unseen_bytes;
};

/* Copies the text. Parts that the profile lacks are empty, or 0. */
uint32_t peak_frame(struct peak *peak, str function, str file, int64_t line, str module);
/* The same, for a label in Valgrind's form. */
uint32_t peak_valgrind_frame(struct peak *peak, str label);
/* `path` is innermost first. If `is_folded`, the profiler left out the callers of its last frame.
 */
void peak_add(struct peak *peak, const uint32_t *path, size_t depth, int64_t bytes, bool is_folded);
/* For what the peak holds beyond the nearest snapshot that has stacks. */
void peak_add_unseen(struct peak *peak, int64_t bytes);
/* The profiler may have folded any site that holds less than `threshold_bytes`. */
void peak_report(struct peak *peak, struct observation *observation, int64_t threshold_bytes);

#endif
