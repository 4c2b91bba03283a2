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

#endif
