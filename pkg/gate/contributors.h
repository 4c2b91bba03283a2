/* The few worst of many, for a list in a sentence. */
#ifndef MEMGATE_GATE_CONTRIBUTORS_H
#define MEMGATE_GATE_CONTRIBUTORS_H

#include "model/source.h"

enum { TOP_CONTRIBUTORS = 3 };

struct contributor {
    const char *name;
    int64_t value;
    const struct cause *cause; /* If the name is its title. */
};

/* Zero is empty. */
struct contributors {
    struct contributor top[TOP_CONTRIBUTORS]; /* Worst first; unused ones have no name. */
    size_t count;                             /* Of all. */
};

/* With a NULL metric, in both of these, they are mere names in the order of arrival. */
void contributors_offer(struct contributors *contributors, const struct metric *metric,
                        struct contributor offered);
/* "a.log (3 KiB), b.log (1 KiB) and 4 more" */
const char *contributors_text(struct arena *arena, const struct contributors *contributors,
                              const struct metric *metric, const char *quote);

#endif
