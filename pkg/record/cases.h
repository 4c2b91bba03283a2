/*
 * Runners keep a test's output to themselves, and with it the marks of GoogleTest's cases. These
 * take the marks, and nothing else, from the runner's own log of this run.
 */
#ifndef MEMGATE_RECORD_CASES_H
#define MEMGATE_RECORD_CASES_H

#include "record/history.h"

/* Zero is empty. */
struct cases {
    VEC(struct buf) marks;
    struct map by_test;
};

void cases_load(struct cases *cases, const struct program *runner,
                const struct workspace *workspace);
/* Whole lines, or none. */
str cases_of(const struct cases *cases, const struct program *runner, const char *test);
void cases_release(struct cases *cases);

#endif
