/* Puts a process's records in time order, and turns its markers into the bounds of steps. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_TIMELINE_H
#define MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_TIMELINE_H

#include "analyzers/memscope/read/events.h"

struct boundary {
    uint32_t id;
    int32_t device;
    bool is_end;
    int64_t step; /* The number that the dump gives it; 0 to count along. */
};

struct process_timeline {
    VEC(struct boundary) boundaries;
    /* Indexes of the process's changes, by ID. Its other records are sorted in place. */
    uint32_t *order;
    size_t change_count;
    bool has_both_markers, has_clashing_ids;
};

/* A row that stands twice, as in joined files, counts once. */
struct process_timeline timeline_of(struct dump_process *process);
/* The host has no markers of its own, and follows the first device that has. */
struct steps timeline_steps(const struct process_timeline *timeline, int32_t device,
                            struct step_rule rule);
void timeline_release(struct process_timeline *timeline);

#endif
