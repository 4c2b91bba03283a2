/* The strings, code addresses and stack nodes of a heaptrack file. Each counts from 1. */
#ifndef MEMGATE_ANALYZERS_PROFILE_HEAPTRACK_STACKS_H
#define MEMGATE_ANALYZERS_PROFILE_HEAPTRACK_STACKS_H

#include "analyzers/common/peak.h"

/* Zero is empty. */
struct heaptrack_stacks {
    struct arena arena;
    VEC(str) strings;
    VEC(struct heaptrack_frame) frames;
    VEC(struct heaptrack_address) addresses;
    VEC(struct heaptrack_node) nodes;
    VEC(str) suppressions;
};

/* Takes a hexadecimal field and the space after it. */
bool heaptrack_take_field(str *fields, uint64_t *value);

/* These take what follows a record's letter, and return false if it is malformed. */
bool heaptrack_add_string(struct heaptrack_stacks *stacks, str fields, bool has_length);
bool heaptrack_add_address(struct heaptrack_stacks *stacks, str fields);
bool heaptrack_add_node(struct heaptrack_stacks *stacks, str fields);
void heaptrack_add_suppression(struct heaptrack_stacks *stacks, str fields);

/* Gives the peak the stack whose innermost node this is; 0 is the empty stack. */
void heaptrack_add_to_peak(struct heaptrack_stacks *stacks, uint32_t node, int64_t bytes,
                           struct peak *peak);
/* For 0 and each node, whether heaptrack leaves its stack out of the leaks. The caller frees it. */
bool *heaptrack_suppressed_nodes(const struct heaptrack_stacks *stacks);
void heaptrack_stacks_release(struct heaptrack_stacks *stacks);

#endif
