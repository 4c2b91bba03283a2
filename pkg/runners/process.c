#include "runners/process.h"

#include "base/hash.h"

struct test_try *process_at(struct source *out, int64_t line)
{
    const struct test_try *test = source_test_at(out, line);

    if (test && test->is_case)
        test = test->process;
    return test ? out->tests.items[test->number - 1] : NULL;
}

struct test_try *process_outer_at(struct source *out, int64_t line)
{
    struct test_try *process = process_at(out, line);

    return process && process->form != FORM_SESSION ? process : NULL;
}

bool process_is_in_case(const struct source *out, int64_t line)
{
    const struct test_try *test = source_test_at(out, line);

    return test && test->is_case;
}

struct test_try *process_add(struct source *out, str name, enum form form, struct rerun rerun,
                             int64_t line)
{
    const struct test_try *outer = process_outer_at(out, line);
    struct test_try *test = source_add_test(out, name, outer != NULL, line);

    test->process = outer;
    test->form = outer ? outer->form : (int)form;
    test->rerun = outer ? NULL : rerun_command(out, rerun, str_of(test->name));
    return test;
}

static uint64_t writer_of(const struct test_try *test, const struct line *line)
{
    return line->origin || test->is_case ? line->origin : TEST_ANY_WRITER;
}

void process_enter(struct source *out, struct test_try *test, const struct line *line)
{
    source_enter_test(out, test, writer_of(test, line), line->number);
}

void process_leave(struct source *out, const struct test_try *test, const struct line *line)
{
    source_leave_test(out, test, writer_of(test, line), line->number - 1);
}

const char *rerun_command(struct source *out, struct rerun rerun, str name)
{
    enum { LONGEST_NAME = 200, MOST_BYTES_FOR_ONE = 4 };

    if (!rerun.words || !name.len || name.len > LONGEST_NAME)
        return NULL;

    char quoted[LONGEST_NAME * MOST_BYTES_FOR_ONE + sizeof "'^$'"];
    char *end = stpcpy(quoted, rerun.takes_pattern ? "'^" : "'");
    for (size_t i = 0; i < name.len; i++) {
        if (name.ptr[i] == '\'')
            end = stpcpy(end, "'\\'");
        else if (rerun.takes_pattern && strchr("\\^$.|?*+()[]{}", name.ptr[i]))
            *end++ = '\\';
        *end++ = name.ptr[i];
    }
    end = stpcpy(end, rerun.takes_pattern ? "$'" : "'");

    char *command = arena_new(&out->arena, char, strlen(rerun.words) + (size_t)(end - quoted) + 1);
    stpcpy(stpcpy(command, rerun.words), quoted);
    return command;
}

int process_job(struct map *jobs, str text)
{
    return (int)map_intern(jobs, hash_str(0, text), jobs->count);
}

struct test_try *process_add_unnamed(struct source *out, enum end end, int64_t line)
{
    struct test_try *process = source_add_test(out, S(""), false, line);

    process->end = end;
    return process;
}

void process_end_by_status(struct test_try *test, int64_t status)
{
    enum { SHELL_SIGNALS = 128, LAST_SIGNAL = 31 };
    bool is_signal =
        status < 0 || (status > SHELL_SIGNALS && status <= SHELL_SIGNALS + LAST_SIGNAL);

    test->end = is_signal ? END_DIED : status ? END_FAILED : END_PASSED;
}

void process_not_started(struct test_try *test)
{
    test->end = END_DIED;
    test->how_it_ended = "could not be started";
}

void process_not_passed(struct test_try *test, const char *advice)
{
    test->end = END_NOT_PASSED;
    test->advice = advice;
}

void process_cut_output(struct test_try *test, const char *advice)
{
    test->output = OUTPUT_CUT;
    test->advice = advice;
    /* A quiet checker's report may have been in the part that is gone. */
    if (test->leak_check == LEAK_CHECK_SEEN && (test->has_report || !test->report_file))
        test->leak_check = LEAK_CHECK_UNSEEN;
}

struct test_try *stored_begin(struct decoded_sink *sink, struct source *out, str name,
                              enum form form, struct rerun rerun, int64_t line)
{
    sink->number = MAX(sink->number, line);

    struct test_try *test = process_add(out, name, form, rerun, sink->number);
    test->output = OUTPUT_WHOLE;
    source_enter_test(out, test, TEST_ANY_WRITER, sink->number);
    return test;
}

void stored_give(struct decoded_sink *sink, str output, int64_t line)
{
    sink->number = MAX(sink->number, line);
    sink->give(sink, output, 0);
}

void stored_end(struct decoded_sink *sink, struct source *out, const struct test_try *test)
{
    source_leave_test(out, test, TEST_ANY_WRITER, sink->number++);
}

void report_early_end(struct source *out, const char *what)
{
    source_problem(
        out, PROBLEM_TRUNCATED, 0,
        "%s ends before the last test, so the rest was not checked; the job was killed "
        "or the file is cut. Run the tests again, with a longer time limit if it ran out",
        what);
}
