/*
 * What a CI job is judged by, and whether it may accept and store. The pipeline only moves files:
 *
 *   FOLDER/results.json   it fetches the branch's last results; empty if that failed
 *   FOLDER/default.json   and may add the default branch's, if its store forgets nothing
 *   FOLDER/next.json      it stores this as the branch's last results, if memgate wrote it
 */
#ifndef MEMGATE_CI_PLAN_H
#define MEMGATE_CI_PLAN_H

#include "ci/job.h"
#include "model/run.h"

#define CI_BASELINE_FILE "memgate-baseline.json"

/* Zero is empty. */
struct ci_plan {
    struct arena arena;
    struct ci_job job;
    const char *baseline_path; /* Where this job's committed baseline is, or would be. */
    const char *shared_path;   /* The same without the values of a matrix. */
    bool is_committed;
    struct buf committed;
    struct buf last;            /* The last results. Empty without any. */
    struct buf changed;         /* A line for each file that a request changes. */
    const char *accept;         /* "true", fingerprints and metrics parted by blanks, or NULL. */
    const char *next_path;      /* NULL if this run stores nothing. */
    VEC(const char *) warnings; /* Fixed sentences, with nothing of the user's in them. */
};

/* The first two steps, for those who only describe the job. The second may need to fetch. */
bool ci_plan_read_job(struct ci_plan *plan, const char *baseline, struct error *err);
bool ci_plan_read_checkout(struct ci_plan *plan, struct error *err);
/* All of it. `baseline` may be NULL. Release the plan also after a failure. */
bool ci_plan_make(struct ci_plan *plan, const char *folder, const char *baseline,
                  struct error *err);
/* Writes next.json, if the judged run is to be stored. */
bool ci_plan_store(const struct ci_plan *plan, const struct run *run, struct error *err);
void ci_plan_release(struct ci_plan *plan);

#endif
