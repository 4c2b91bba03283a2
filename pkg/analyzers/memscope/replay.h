/* The step analysis: replays a process, for each of its devices and pools. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_REPLAY_H
#define MEMGATE_ANALYZERS_MEMSCOPE_REPLAY_H

#include "analyzers/memscope/timeline.h"

struct block {
    const struct change *malloc; /* NULL in a slot that is free. */
    int64_t step;
    uint32_t steps_begun, steps_ended, kernels; /* Before it was allocated. */
    unsigned launch : SITE_BITS;                /* Its operator, else the last kernel, as a site. */
    unsigned is_in_operator : 1;
    unsigned outlived_steps : 1; /* It was live at the last completed step's end. */
    unsigned is_leak : 1;
};

struct blocks {
    VEC(struct block) list;
};

/* Of `used`. Any but the step may be NUMBER_NONE. */
struct step_usage {
    int64_t step, start, end, least, most;
    bool is_judged;
};

struct pool_replay {
    struct blocks live, flagged, at_peak;
    VEC(struct step_usage) steps;
    int64_t double_mallocs, unmatched_frees, first_odd_line;
    /* How far `used` grew over the judged steps beyond what the rows explain. */
    int64_t missing_bytes;

    VEC(size_t) free_slots;
    struct map by_address, displaced; /* Slots of `live`; the second by allocation. */
    struct map oldest_freed;          /* Ages, by what makes blocks alike. */
    struct step_usage step;
    int64_t row_sum, unlisted, unlisted_before;
};

struct device_replay {
    struct pool_replay pools[STEP_POOLS];
    int64_t step;
    uint32_t steps_begun, steps_ended, last_end_id;
    uint32_t begun_at_last_end;
    uint32_t first_judged; /* `steps_begun` of the first step above skip_steps, or 0. */
};

/* One for each of the process's devices. */
struct device_replay *replay_process(const struct events *events, const struct process *process,
                                     const struct timeline *timeline);
/* Whether a step was completed in which a block could be flagged. */
bool replay_could_flag(const struct device_replay *device,
                       const struct memscope_settings *settings);
void replay_release(struct device_replay *devices, size_t count);

#endif
