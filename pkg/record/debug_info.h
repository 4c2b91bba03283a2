/*
 * The functions and lines of one program or library. A run asks for thousands of addresses, and
 * libdw searches from the start for each, so this sorts what it finds once.
 */
#ifndef MEMGATE_RECORD_DEBUG_INFO_H
#define MEMGATE_RECORD_DEBUG_INFO_H

#include "base/arena.h"
#include "base/vec.h"
#include "model/cause.h"

struct frames {
    VEC(struct frame) list;
};

struct debug_info;

/* A file that cannot be read gives frames without names. `path` and `arena` outlive the result. */
struct debug_info *debug_info_open(const char *path, struct arena *arena);
bool debug_info_is_stripped(const struct debug_info *info);
/* Adds a frame for the instruction, or several if it was inlined, innermost first. */
void debug_info_find(struct debug_info *info, uint64_t address, struct frames *frames);
void debug_info_close(struct debug_info *info);

#endif
