/*
 * What a test runner says about one try of one test. Runners know no tool, and analyzers know no
 * runner: the source joins the two by line, and the gate joins them across logs.
 *
 * A runner calls, in this order:
 *
 *   source_add_test     when it learns a test's name;
 *   source_enter_test   when that test's output begins, if this log holds any;
 *   source_leave_test   when it ends;
 *
 * and fills in the try at any time before the source is sealed. Its texts must be clean, and static
 * or from source_text.
 */
#ifndef MEMGATE_MODEL_TEST_TRY_H
#define MEMGATE_MODEL_TEST_TRY_H

#include "base/map.h"
#include "base/str.h"
#include "base/vec.h"
#include "model/evidence.h"

/* A command line, without what may be secret. Both are NULL if it is not known. */
struct command_name {
    const char *program; /* The base name. */
    const char *name;    /* The same, and with arguments "#" and a short hash of them. */
};

/* The program that a command's name starts with. */
static inline str command_program(const char *name)
{
    str program = str_of(name);

    str_cut_last(program, S("#"), &program, NULL);
    return program;
}

struct test_try {
    /*
     * NULL for the process around cases that no outer runner names; only its end matters. With
     * END_SKIPPED, that is a runner which found no test.
     */
    const char *name;
    int64_t line;
    /* One of many in a process (GoogleTest, pytest), and not a process itself (CTest, Meson). */
    bool is_case;
    /* Its log knows no runner's name for it, so it has its command's. Another log may know one. */
    bool is_program;
    const struct test_try *process; /* Of a case: the test in whose output it stands, or NULL. */
    /*
     * Runners write one run into several files. Tries of one name in files of different forms are
     * copies, and count once; the higher form is the better copy. Files of one form are of
     * different runs. Forms count from 1, and a case takes that of its process.
     */
    int form;
    /* A later try replaces an earlier one only within a job, such as one build directory. */
    int job;
    bool is_earlier_try; /* Its runner set this log aside to try again, in a log of its own. */
    /*
     * The runner's word. A case that began and never ended has died, if its process is over. A
     * process that the log breaks off in stays unseen, and the log is `truncated`.
     */
    enum end end;
    enum output output;
    bool is_expected; /* The runner expected it to end badly. */
    /* Ends a sentence that starts with its name, if `end` is too little: "could not be started". */
    const char *how_it_ended;
    /* With END_NOT_PASSED or OUTPUT_CUT: how to get a log that tells more. Ends a sentence. */
    const char *advice;
    /* What the runner's record, such as a command or a variable, says of `checker`. */
    enum leak_check_state leak_check;
    struct command_name command; /* The test's own, after any wrapper. */
    /* The analyzer that `leak_check` is of, or NULL. */
    const char *checker;
    /* The base name of the file that the checker's report went to, unless this log has it. */
    const char *report_file;
    bool has_report; /* This log repeats the text of that file. */
    /* Of a case: its function as stacks show it, in at most two parts, "Suite_Name_Test::TestBody".
     */
    const char *function;
    /* The command that runs it alone, quoted for a shell. May be NULL. */
    const char *rerun;
    uint32_t number; /* Its place among the source's tries, from 1. */
};

static inline bool test_is_empty_run(const struct test_try *test)
{
    return !test->name && test->end == END_SKIPPED;
}

/* For source_enter_test, in logs where a test has every line whatever prefix it has. */
#define TEST_ANY_WRITER UINT64_MAX

struct test_span {
    int64_t line; /* From here to the next span. */
    const struct test_try *test;
};

/* Which test each line belongs to, while a source is built. Zero is empty. */
struct test_lines {
    VEC(struct test_span) spans;
    VEC(const struct test_try *) entered;
    struct map by_writer;     /* Into `entered`. */
    size_t given_occurrences; /* Those that source_give_earlier_lines has looked at. */
};

struct source;

/* The source owns the try. */
struct test_try *source_add_test(struct source *source, str name, bool is_case, int64_t line);
/*
 * What `writer` (a line's `origin`) prints from `line` on belongs to the test. A case that is
 * entered inside a process's test gets that as its `process`.
 */
void source_enter_test(struct source *source, struct test_try *test, uint64_t writer, int64_t line);
/* `line` is the test's last. After a case, the writer's lines belong to its process again. */
void source_leave_test(struct source *source, const struct test_try *test, uint64_t writer,
                       int64_t line);
/*
 * For a runner that names a test after its output. All that was found in those lines, and that no
 * named test has, becomes the test's. `last` is the line at hand.
 */
void source_give_earlier_lines(struct source *source, struct test_try *test, int64_t first,
                               int64_t last);
/* The test that the writer is in, or NULL. */
const struct test_try *source_test_of(const struct source *source, uint64_t writer);
/* The scan calls this for each line that it gives to an analyzer, if the source has tests. */
void source_note_line(struct source *source, uint64_t writer, int64_t line);

/* Cargo ends the name of a test program with a hash, which changes with the version. */
str program_without_build_hash(str program);
/* From "./build/prog --seed 4". Runners and tools give equal names for equal words. */
struct command_name source_command_name(struct source *source, str program, str arguments);

#endif
