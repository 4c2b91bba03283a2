/* One subject's figure over the last runs, from which the gate learns its noise. */
#ifndef MEMGATE_MODEL_SERIES_H
#define MEMGATE_MODEL_SERIES_H

#include "model/tool.h"

enum { SERIES_RUNS = 60, SETTLING_RUNS = 10 };

struct series {
    const char *subject;
    const char *former_name; /* The baseline's name for the subject, if it differs; else NULL. */
    const struct metric *metric;
    const char *method;
    /* One for each run, ending with the one that stored them; NUMBER_NONE if it was no sample. */
    const int64_t *samples;
    size_t sample_count;
    uint64_t failed; /* A bit for each sample that was over its limit; the lowest is the last. */
    /* The accepted figure that the rest belongs to. When it changes, the level is found anew. */
    int64_t accepted;
    int64_t level; /* NUMBER_NONE until `settling` has filled up. */
    int64_t noise; /* As last learnt from enough runs that passed, or NUMBER_NONE. */
    const int64_t *settling;
    size_t settling_count;
};

struct climb {
    bool exists;
    size_t runs_ago;   /* Of the first run that was higher; 0 is this run. */
    bool may_be_older; /* It was under way when the samples begin. */
};

/*
 * Where the figure began to climb to `value`, or to fall if less of the metric is worse. Of several
 * climbs it is the one that added most beyond `accepted`, which may be NUMBER_NONE. `samples` are
 * as in a series that ends with the run before this one; only the last SERIES_RUNS count.
 */
struct climb series_find_climb(const struct metric *metric, const int64_t *samples,
                               size_t sample_count, int64_t value, int64_t accepted);

#endif
