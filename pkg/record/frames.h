/* Turns the stacks of events into frames. Each module is read once, and each address looked up
 * once. */
#ifndef MEMGATE_RECORD_FRAMES_H
#define MEMGATE_RECORD_FRAMES_H

#include "base/map.h"
#include "record/debug_info.h"

/* Zero is empty. */
struct frame_table {
    struct arena arena;
    struct frames frames; /* Only ever grows, so an index names a frame. */
    VEC(struct debug_info *) modules;
    VEC(struct address) addresses;
    struct map by_path, by_address;
    VEC(size_t) of_event; /* The modules of the event at hand. */
    VEC(size_t) stack;    /* The frames of the stack at hand, innermost first. */
};

/* These take the `modules` and a `stack` of events.h. The recorder's own frames are left out. */
void frames_take_modules(struct frame_table *table, str *fields);
void frames_take_stack(struct frame_table *table, str *fields);
void frames_skip_stack(str *fields);
/* Makes the stack at hand that of one instruction. */
void frames_find(struct frame_table *table, str module, uint64_t offset);
bool frames_is_stripped(struct frame_table *table, str module);
void frames_release(struct frame_table *table);

#endif
