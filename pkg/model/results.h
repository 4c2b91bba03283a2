/* results.json and written baselines: the files that users keep. docs/results.md describes them. */
#ifndef MEMGATE_MODEL_RESULTS_H
#define MEMGATE_MODEL_RESULTS_H

#include "base/error.h"
#include "model/run.h"

#define RESULTS_FORMAT "memgate-results"
#define BASELINE_FORMAT "memgate-baseline"
/* Of both. Every later release must still read each version that was ever written. */
enum { RESULTS_VERSION = 3 };

/* An earlier run, as far as a later one needs it. Release it after the runs that it judged. */
struct baseline {
    struct arena arena;
    bool is_written; /* By --write-baseline, so it does not shrink by itself. */
    struct accepted accepted;
    VEC(struct past_run) history; /* Ends with that run itself. */
    VEC(struct series) series;
    /* By fingerprint: a finding's `since_run`, and its `first_run` if it had grown. */
    struct map since_run, first_run;
};

bool results_write(const struct run *run, const char *path, struct error *err);
/* Writes what the run accepted, alone. */
bool results_write_baseline(const struct run *run, const char *path, struct error *err);

/* Adds the sources and shards of a results.json to `run`, whose catalog must be set. */
bool results_read(struct run *run, str json, struct error *err);
/*
 * Takes either format. Results that accepted nothing give a history alone, without
 * `accepted.exists`. Release the baseline also after a failure.
 */
bool baseline_read(struct baseline *baseline, const struct catalog *catalog, str json,
                   struct error *err);
void baseline_release(struct baseline *baseline);

#endif
