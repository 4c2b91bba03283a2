/* What a CI system says of the running job. These are facts; plan.h draws the conclusions. */
#ifndef MEMGATE_CI_JOB_H
#define MEMGATE_CI_JOB_H

#include "base/arena.h"
#include "base/buf.h"
#include "base/error.h"

enum ci_event {
    CI_BRANCH,  /* A run of a branch. */
    CI_REQUEST, /* Of a pull request, or of one in a merge queue. */
    CI_OTHER,   /* Of a tag, or one that a comment or another workflow started. */
};

/* Texts are never NULL, and are empty if the system does not say. */
struct ci_job {
    struct arena arena;
    enum ci_event event;
    const char *checkout; /* Its folder, or NULL. */
    const char *commit;   /* That the run was started for. */
    const char *branch;   /* The run's, or a request's target. */
    const char *base;     /* The commit of that branch that a request builds on. */
    const char *label;
    struct buf matrix;   /* A line for each value. */
    bool has_other_code; /* It was started for a branch, but has checked out another commit. */
    bool is_repeated;    /* It runs again, and its commit may be old by now. */
    /* Where the system's store does not order its files: a number that rises with each run. */
    int64_t run_id;
    bool creates_branch;
    /* How people accept there, as a clause. Fingerprints or metrics follow the second. */
    const char *accept_all, *accept_only;
};

/* Whether $MEMGATE_ACCEPT asks for anything. */
bool ci_job_would_accept(void);
/* `checkout` may be NULL. Fails outside a CI job. Release the job also then. */
bool ci_job_read(struct ci_job *job, const char *checkout, struct error *err);
void ci_job_release(struct ci_job *job);

#endif
