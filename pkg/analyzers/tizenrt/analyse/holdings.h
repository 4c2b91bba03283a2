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

/* What each has held from one time to the next. Zero is empty. */
struct holding_trends {
    VEC(struct holding_trend) list;
    struct map index;
    size_t count; /* Of times. */
};

void holdings_copy(struct holdings *into, const struct holdings *from);
void holding_trends_add(struct holding_trends *trends, const struct holdings *holdings);
/* Replaces the list of `gains`, unless that is NULL, by what each one's trend adds. Empties them.
 */
void holding_trends_end(struct holding_trends *trends, struct holdings *gains);
/* Makes them a breakdown of the metric. */
void holdings_explain(const struct holdings *holdings, const struct metric *metric,
                      struct observation *observation, struct board *board, struct source *out);

#endif
