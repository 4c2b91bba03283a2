/*
 * The leaks of one allocator of a training job, by two rules: blocks that outlive their step, and
 * use that keeps rising though each block is freed, as that of a growing tensor.
 *
 * Start from {steps, meter, device_name}, call leak_search_add for each block and then
 * leak_search_finish, and make a finding of each item of `held`.
 */
#ifndef MEMGATE_ANALYZERS_COMMON_STEPS_LEAKS_H
#define MEMGATE_ANALYZERS_COMMON_STEPS_LEAKS_H

#include "analyzers/common/steps/usage.h"
#include "base/arena.h"
#include "base/map.h"
#include "base/trend.h"

/* The handle of a finding about blocks of which nothing is known. */
#define NO_BLOCK UINT32_MAX
#define NEVER_FREED UINT32_MAX

struct step_block {
    uint32_t handle;      /* The analyzer's own number for it. */
    uint32_t id, free_id; /* Of its events; the second may be NEVER_FREED. */
    bool may_flag;        /* Otherwise it counts only for use that keeps rising. */
    bool is_explained;    /* By another finding, so that it does not count for that. */
    int64_t bytes;
    uint64_t origin; /* Blocks of one origin make one finding. Below 2^63. */
    uint64_t stack;  /* A hash, or 0. Like blocks have the same or, without one, the same size. */
};

/* All but the first are flagged, as msMemScope's own rule has it. */
enum block_fate { FATE_UNFLAGGED, FATE_FREED_LATE, FATE_NOT_DUE, FATE_ALLOCATED_ONCE, FATE_LEAK };

struct lasting_block {
    struct step_block block;
    const struct step_span *birth, *death; /* A block that is never freed dies in the last span. */
    /* The last `begun` at which a like block could have been allocated and found to leak. */
    uint32_t last_chance;
    enum block_fate fate;
};

/* Memory of one origin that is held for too long. */
struct held_memory {
    uint32_t handle; /* Of the first of its blocks, or NO_BLOCK. */
    enum block_fate fate;
    bool is_flagged; /* Otherwise it is use that keeps rising. */
    int64_t count, bytes;
    struct leak_rate rate; /* Zero unless it recurs to the last step. */
    const char *detail;
    const char *advice; /* NULL unless it is a leak. */
};

struct leak_search {
    const struct steps *steps;
    struct use_meter *meter; /* Finished. It is told what was allocated only once. */
    const char *device_name; /* "device 0" or "the host". */
    /* Those that were live at a step's end, by ID, less those of the warm-up that outlived all. */
    VEC(struct lasting_block) blocks;
    VEC(struct held_memory) held;
    int64_t growth_step; /* With which the first leak starts that goes on, or NUMBER_NONE. */

    size_t span;
    struct map oldest_freed; /* The age in steps, by likeness. */
    struct arena arena;
};

/* In order of ID. */
void leak_search_add(struct leak_search *search, struct step_block block);
void leak_search_finish(struct leak_search *search);
void leak_search_release(struct leak_search *search);

/* For a title: "leak", "blocks freed late". */
const char *held_memory_noun(const struct held_memory *held);
/* Where the fingerprint of its finding starts, before its place is hashed on. */
uint64_t held_memory_seed(const struct held_memory *held, const struct tool *tool);

static inline enum finding_kind held_memory_kind(const struct held_memory *held)
{
    return held->fate == FATE_LEAK ? KIND_LEAK : KIND_NOTE;
}

#endif
