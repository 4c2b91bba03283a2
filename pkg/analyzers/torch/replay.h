/*
 * Plays a device's events again. A trace is a window that ends with the dump, so the use at its
 * start is worked out from the end. An event's ID is its index plus one.
 */
#ifndef MEMGATE_ANALYZERS_TORCH_REPLAY_H
#define MEMGATE_ANALYZERS_TORCH_REPLAY_H

#include "analyzers/common/steps/leaks.h"
#include "analyzers/common/steps/usage.h"
#include "analyzers/common/timeline.h"
#include "analyzers/torch/snapshot.h"

struct traced_block {
    uint32_t id;      /* 0 if it is from before the trace. */
    uint32_t free_id; /* Or NEVER_FREED. */
    int64_t bytes;
    struct pickle_value frames;
};

struct replay {
    struct steps steps;
    struct use_meter meter;
    struct timeline heap;
    bool is_timed; /* The heap is over milliseconds from the first event, and not over IDs. */
    VEC(struct traced_block) blocks; /* Those of the trace are in order. */
    int64_t peak_reserved;
    int64_t last_us; /* 0 if events have no times. */
};

/* The replay must not move until it is released. */
void replay_device(struct replay *replay, const struct snapshot *snapshot, size_t device,
                   const struct pickle *pickle, struct step_rule rule);
void replay_release(struct replay *replay);

#endif
