/*
 * Follows each heap from one `heapinfo` to the next, for the metrics that need no failure and for
 * the owners and tasks behind them. Pass on each summary, then the tasks that the command lists.
 */
#ifndef MEMGATE_ANALYZERS_TIZENRT_ANALYSE_SNAPSHOTS_H
#define MEMGATE_ANALYZERS_TIZENRT_ANALYSE_SNAPSHOTS_H

#include "analyzers/tizenrt/analyse/growth.h"

/* What heapinfo printed of one heap. Any size may be NUMBER_NONE. */
struct heap_snapshot {
    str name;                    /* May be empty. */
    int64_t line, boot, crashes; /* The latter counts all so far. */
    int64_t clock_ms;            /* Or 0. */
    int64_t total_bytes, used_bytes, peak_bytes, largest_free_bytes, dead_bytes;
    /* Their last dump is this snapshot's table. NULL if it has no whole one. */
    const struct holder_growth *owners, *pids;
};

/* Start from {.boots}. */
struct heap_snapshots {
    VEC(struct watched_heap) heaps;
    struct boots *boots; /* Gets the restarts that only a fallen peak shows. */
    bool were_peaks_cleared;
};

void snapshots_add(struct heap_snapshots *snapshots, const struct heap_snapshot *snapshot,
                   struct source *out);
/* `binary` names the task's heap, or is empty. */
void snapshots_add_task(struct heap_snapshots *snapshots, str binary, int64_t pid, int64_t bytes);
void snapshots_end_tasks(struct heap_snapshots *snapshots);
/* For `heapinfo -i`, after which a lower peak is no sign of a restart. */
void snapshots_clear_peaks(struct heap_snapshots *snapshots);
/* Whether heapinfo followed any heap over time. */
bool snapshots_are_of_a_soak(const struct heap_snapshots *snapshots);
/* Measures each heap, and releases the snapshots. */
void snapshots_finish(struct heap_snapshots *snapshots, struct board *board, struct source *out);

#endif
