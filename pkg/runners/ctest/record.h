/* The words that CTest uses in several of its files. */
#ifndef MEMGATE_RUNNERS_CTEST_RECORD_H
#define MEMGATE_RUNNERS_CTEST_RECORD_H

#include "runners/process.h"

#define RERUN_CTEST ((struct rerun){"ctest -R ", true})

/* From "Timeout", "Failed" or "SEGFAULT". With no such word, the test has only not passed. */
void ctest_set_failure(struct test_try *test, str exit_code);
/* From "Disabled", "SKIP_RETURN_CODE=77" or "Unable to find executable". */
void ctest_set_not_run(struct test_try *test, str reason);
/* Notes it if CTest says in this output that it left out a part. */
void ctest_note_cut(struct test_try *test, str output);
/* The test ran under `ctest -T memcheck`, and `form` is one of those for it. */
void ctest_set_memcheck(struct source *out, struct test_try *test, enum form form);

#endif
