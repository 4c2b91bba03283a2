/* Whether the top frames of two findings show one stack, before and after a change of the code. */
#ifndef MEMGATE_GATE_COMPARE_MOVE_EVIDENCE_H
#define MEMGATE_GATE_COMPARE_MOVE_EVIDENCE_H

#include "model/cause.h"

/* Of all findings. Fill each set with move_note_frames. */
struct frames_in_use {
    struct map before, today;
};

void move_note_frames(struct map *frames, const struct cause *cause);
/* Whether either is the other with frames inlined. Both have top frames; `is_equal` is of their
 * size. */
bool move_is_inlined(const struct cause *went, const struct cause *came, bool is_equal);
/* A hash of the innermost frame if only one of the two has it, as with an allocator's wrapper; or
 * 0. */
uint64_t move_wrapper_of(struct stack went, struct stack came);
/* Whether they differ in one function or one file. */
bool move_is_renamed(const struct frames_in_use *in_use, struct stack went, struct stack came);

enum { MOST_MOVE_KEYS = 2 * MOST_TOP_FRAMES + 2 };

/*
 * Two stacks that could be a move share a key: that of the functions but for one, or that of the
 * first frame of either and the same frame in the other.
 */
size_t move_keys_of(const struct cause *cause, bool has_gone, uint64_t keys[MOST_MOVE_KEYS]);

#endif
