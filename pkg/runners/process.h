/*
 * For runners that start a process for each test. A reader calls process_add when it learns the
 * name, process_enter and process_leave around the test's output, and sets its `end` and `output`.
 */
#ifndef MEMGATE_RUNNERS_PROCESS_H
#define MEMGATE_RUNNERS_PROCESS_H

#include "analyzers/analyzer.h"

/* The files that a run is written to. The later one is the better copy. */
enum form {
    FORM_SESSION = 1, /* A program of many cases, with no runner around it. */
    FORM_CONSOLE,
    FORM_JUNIT,
    FORM_PRINTED = FORM_JUNIT, /* test-suite.log, as a job prints it after the console. */
    FORM_RECORDS,              /* Test.xml, Meson's JSON, test-suite.log. */
    FORM_TEXT_LOG,
    /* A folder may also hold the files of a run without the checker. */
    FORM_MEMCHECK_CONSOLE,
    FORM_MEMCHECK_DEFECTS,
    FORM_MEMCHECK_RECORDS,
    FORM_MEMCHECK_TEXT_LOG,
};

/* The words that, followed by a test's name, run it alone. */
struct rerun {
    const char *words;
    bool takes_pattern;
};

/* The process in whose output the line stands, or NULL. */
struct test_try *process_at(struct source *out, int64_t line);
/* The same, if it is a test of a runner like CTest. */
struct test_try *process_outer_at(struct source *out, int64_t line);
/* Whether the line is the output of a case, which may quote any other program. */
bool process_is_in_case(const struct source *out, int64_t line);

/* In the output of another runner's test, the new one is a case of that test. */
struct test_try *process_add(struct source *out, str name, enum form form, struct rerun rerun,
                             int64_t line);
/* The lines after `line` are the test's, whatever prefixes it gave them. */
void process_enter(struct source *out, struct test_try *test, const struct line *line);
/* The test's output ended before `line`. */
void process_leave(struct source *out, const struct test_try *test, const struct line *line);

/* The command, quoted for a shell, since people paste it and the name comes from a log. */
const char *rerun_command(struct source *out, struct rerun rerun, str name);
/* Numbers a log's jobs from 0, by a text that tells them apart, such as the build directory. */
int process_job(struct map *jobs, str text);
/* For a run that names no test. END_SKIPPED says that it had none. */
struct test_try *process_add_unnamed(struct source *out, enum end end, int64_t line);
/* From the exit status as a shell gives it, or from minus the signal. */
void process_end_by_status(struct test_try *test, int64_t status);
void process_not_started(struct test_try *test);
/* For a record that would read the same after a failure, a crash and a time-out. */
void process_not_passed(struct test_try *test, const char *advice);
/* The runner says that it left out a part of the test's output. */
void process_cut_output(struct test_try *test, const char *advice);

/* For tests whose output a reader decodes. `line` is where that stands in the file. */
struct test_try *stored_begin(struct decoded_sink *sink, struct source *out, str name,
                              enum form form, struct rerun rerun, int64_t line);
void stored_give(struct decoded_sink *sink, str output, int64_t line);
void stored_end(struct decoded_sink *sink, struct source *out, const struct test_try *test);

/* `what` is the file or the run that ends too early: "CTest's log". */
void report_early_end(struct source *out, const char *what);

#endif
