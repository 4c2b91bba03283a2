/* What to do about a failing finding or a broken limit. Other items get no words. */
#ifndef MEMGATE_REPORT_SUMMARY_NEXT_STEP_H
#define MEMGATE_REPORT_SUMMARY_NEXT_STEP_H

#include "report/summary/summary.h"

/* How to mend it: the analyzer's advice, or else that for its kind. NULL if there is none. */
const char *next_step_advice(const struct item *item);
/* What holds for any limit, or for any leak, error or OOM. */
const char *next_step_general_advice(const struct item *item);

/* A sentence, with something to copy after its first part. `code` and `after` may be NULL. */
struct step {
    const char *name; /* "Reproduce", "Accept", "Suppress". */
    const char *before, *code, *after;
    bool is_yaml; /* Then the code is "key: [{entry}, {entry}]". */
};

struct steps {
    struct step list[6];
    size_t count;
    bool starts_with_command; /* One that runs a failing test alone. */
    struct arena arena;
};

struct steps next_steps_of_item(const struct summary *summary, const struct item *item);
/* For all failures at once, each step with the first one that it serves as its example. */
struct steps next_steps_of_all(const struct summary *summary);
void next_steps_release(struct steps *steps);

/* An item's advice and steps, as lines. */
void next_step_add_all(struct buf *out, const struct summary *summary, const struct item *item);

#endif
