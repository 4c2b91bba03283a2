/* Who held a heap's memory at one time, and how that becomes the breakdown of a figure. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_ANALYSE_HOLDINGS_H
#define MEMGATE_ANALYZERS_TIZENRT_ANALYSE_HOLDINGS_H

#include "analyzers/tizenrt/analyse/board.h"

/* Stands for the PIDs of all threads that have ended. */
#define ENDED_THREADS UINT64_MAX

struct holding {
    uint64_t id; /* An owner's address, or a PID. */
    int64_t bytes;
};

/* Zero is empty. */
struct holdings {
    VEC(struct holding) list;
    bool of_owners;
    int64_t boot, used_bytes;
};

void holdings_copy(struct holdings *into, const struct holdings *from);
/* Explains the metric by what each holds more than in `before`, which may be NULL. */
void holdings_explain(const struct holdings *holdings, const struct holdings *before,
                      const struct metric *metric, struct observation *observation,
                      struct board *board, struct source *out);

#endif
