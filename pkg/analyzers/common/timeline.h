/* The heap over time, in a bounded number of points that keeps every high. */
#ifndef MEMGATE_ANALYZERS_COMMON_TIMELINE_H
#define MEMGATE_ANALYZERS_COMMON_TIMELINE_H

#include "model/source.h"

enum { TIMELINE_MOST_POINTS = 200 };

struct timeline_point {
    int64_t time, bytes;
};

/* Zero is empty. */
struct timeline {
    struct timeline_point points[TIMELINE_MOST_POINTS];
    size_t count;
    int halvings;  /* A point stands for two to the power of this many samples. */
    uint64_t held; /* The samples in the last point. */
};

void timeline_add(struct timeline *timeline, int64_t time, int64_t bytes);
/* For a table with columns of time, bytes and a mark. */
void timeline_add_rows(const struct timeline *timeline, struct table *table);

#endif
