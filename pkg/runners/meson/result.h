/* How Meson says that a test ended, on the console and in its logs. */
#ifndef MEMGATE_RUNNERS_MESON_RESULT_H
#define MEMGATE_RUNNERS_MESON_RESULT_H

#include "runners/process.h"

/* Ends a test's output before Meson 0.57. */
#define MESON_OLDEST_RULE S("-------")

struct meson_result {
    int64_t number, total;
    str name;
    str word;       /* "OK", "TIMEOUT", "RUNNING". */
    int64_t status; /* The exit status, or minus the signal. */
};

/* Gives the test the command that runs it alone. Its name may start with its suites. */
struct test_try *meson_set_rerun(struct source *out, struct test_try *test);
/* From " 3/12 shop / parser   FAIL   0.01s   killed by signal 6 SIGABRT". */
bool meson_result_read(str line, struct meson_result *result);
/* From "exit status 1" or "killed by signal 6 SIGABRT"; 0 for other words. */
int64_t meson_status_of(str details);
/* Without a `word`, the status alone decides. */
void meson_set_end(struct test_try *test, str word, int64_t status);
/* "Ok:   2", the first line of the totals that end a run. */
bool meson_is_totals(str line);

#endif
