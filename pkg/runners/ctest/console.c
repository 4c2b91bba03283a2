/* CTest's console. It sleeps between marks, so the output of `ctest -V` is not split into lines. */
#include "analyzers/common/mark.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "runners/command.h"
#include "runners/ctest/record.h"

enum { START_TRIGGER = 1 }; /* The bit of the first of `triggers`. */

/* One call of ctest. */
struct ctest_run {
    uint64_t origin;
    bool is_open; /* Its first line was seen, and its summary was not. */
    bool has_started;
    int job;
    /* The failed test whose output --output-on-failure would print next. */
    struct test_try *failed;
    int64_t failed_line;
};

struct ctest_console_state {
    VEC(struct ctest_run) runs;
    struct map run_by_origin;
    struct map jobs;
    struct map running;    /* From a test's writer to its place among the source's tests. */
    struct map memchecked; /* The same, once it has ended. */
    struct test_try *last_started;
    uint64_t last_writer;
    struct buf command, variables; /* Of that test. */
    bool in_repeated_output;
};

static struct ctest_run *run_of(struct ctest_console_state *state, const struct line *line)
{
    size_t index = map_intern(&state->run_by_origin, line->origin, state->runs.count);

    if (index == state->runs.count)
        vec_push(&state->runs, (struct ctest_run){line->origin});
    return &state->runs.items[index];
}

/* The origin that the scan gives to lines with -V's prefix, "12: ". */
static uint64_t writer_of(const struct line *line, str number)
{
    return hash_str(line->origin, (str){number.ptr, number.len + 1});
}

static bool take_test_number(str *text, str *number)
{
    str rest = str_trim_left(*text);

    *number = rest;
    if (!pattern_take(&rest, "%d", NULL))
        return false;
    number->len -= rest.len;
    *text = rest;
    return str_take(text, S(": "));
}

/* Any mark ends the output of a failed test. */
static struct ctest_run *begin_mark(struct ctest_console_state *state, const struct line *line,
                                    struct source *out)
{
    struct ctest_run *run = run_of(state, line);

    if (run->failed) {
        if (line->number > run->failed_line + 1)
            run->failed->output = OUTPUT_WHOLE;
        process_leave(out, run->failed, line);
    }
    run->failed = NULL;
    state->in_repeated_output = false;
    return run;
}

static struct test_try *add_test(const struct ctest_run *run, str name, const struct line *line,
                                 struct source *out)
{
    struct test_try *test = process_add(out, name, FORM_CONSOLE, RERUN_CTEST, line->number);

    test->job = run->job;
    return test;
}

/* "      Start  2: parser". Leaves the name. */
static bool take_start(str *text, str *number)
{
    str rest = *text;

    if (!pattern_take(&rest, " Start") || !take_test_number(&rest, number) || !rest.len)
        return false;
    *text = rest;
    return true;
}

static bool read_start(struct ctest_console_state *state, const struct line *line,
                       struct source *out)
{
    str text = line->text, number;

    if (!(line->triggers & START_TRIGGER))
        return false;

    /* Another writer's text may come first, but in a failed test's output that is a quotation. */
    struct ctest_run *run = run_of(state, line);
    if (!take_start(&text, &number) &&
        !(run->is_open && !run->failed && mark_find(&text, S("    Start ")) &&
          take_start(&text, &number)))
        return false;
    begin_mark(state, line, out);
    run->has_started = true;
    state->last_started = add_test(run, text, line, out);
    state->last_writer = writer_of(line, number);
    map_put(&state->running, state->last_writer, state->last_started->number - 1);
    return true;
}

/* With -V: `2: Test command: /build/parser "--fast"`, then "2:  ASAN_OPTIONS=detect_leaks=0" */
static bool read_command(struct ctest_console_state *state, const struct line *line,
                         struct source *out)
{
    struct test_try *test = state->last_started;
    str text = str_trim(line->text);

    if (!test || line->origin != state->last_writer)
        return false;
    if (test->output == OUTPUT_WHOLE) {
        if (!command_keep_variable(&state->variables, text))
            return false;
    } else if (str_take(&text, S("Test command:")) || str_take(&text, S("MemCheck command:"))) {
        buf_set(&state->command, text);
        state->variables.len = 0;
        test->output = OUTPUT_WHOLE;
        source_enter_test(out, test, line->origin, line->number);
    } else {
        return false;
    }
    command_read(out, test, buf_str(&state->variables), buf_str(&state->command));
    return true;
}

/* `status` follows the dots. A signal's name may come first: "Subprocess aborted***Exception:". */
static enum end end_of(str status)
{
    static const struct {
        str start;
        enum end end;
    } ends[] = {
        {S_INIT("   Passed"), END_PASSED},
        {S_INIT("***Failed"), END_FAILED},
        {S_INIT("***Timeout"), END_TIMED_OUT},
        {S_INIT("***Skipped"), END_SKIPPED},
        {S_INIT("***Not Run (Disabled)"), END_SKIPPED},
        {S_INIT("***Not Run"), END_DIED},
    };

    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (str_starts(status, ends[i].start))
            return ends[i].end;
    }
    return str_contains(status, S("***Exception")) ? END_DIED : END_UNSEEN;
}

/* Both the name and the reason for a failure may hold dots. */
static enum end split_result(str text, str *name)
{
    enum { MOST_DOTTED_PARTS = 8 };
    str status = text;

    for (int i = 0; i < MOST_DOTTED_PARTS && str_cut(status, S(" ..."), name, &status); i++) {
        *name = str_head(text, (size_t)(name->ptr - text.ptr) + name->len);
        while (str_take(&status, S(".")))
            continue;

        enum end end = end_of(status);
        if (end != END_UNSEEN)
            return end;
    }
    return END_UNSEEN;
}

/* `ctest -T memcheck` names each report by the number of its test. */
static void mark_memcheck(struct source *out, struct test_try *test, str number)
{
    ctest_set_memcheck(out, test, FORM_MEMCHECK_CONSOLE);
    if (!test->report_file && !test->command.name)
        test->report_file = source_format(out, "MemoryChecker.%.*s.log", STR_ARG(number));
}

/* Behind another writer's text, a result must be of a test that is running. */
static str find_result(const struct ctest_console_state *state, const struct line *line,
                       const struct source *out)
{
    str text = line->text, before, rest, number;

    if (str_cut(text, S(" #"), &before, &rest) && take_test_number(&rest, &number)) {
        size_t index = map_get(&state->running, writer_of(line, number));

        if (index != MAP_ABSENT && str_starts(rest, str_of(out->tests.items[index]->name)) &&
            (str_cut_last(before, S(" MemCheck"), &before, NULL) ||
             str_cut_last(before, S(" Test"), &before, NULL)))
            return str_skip(text, before.len);
    }
    pattern_take(&text, " %d/%d", NULL, NULL);
    return text;
}

/* " 2/17 Test  #2: parser ......***Failed    0.07 sec"; a repeated try lacks the "2/17". */
static bool read_result(struct ctest_console_state *state, const struct line *line,
                        struct source *out)
{
    str text = find_result(state, line, out), number, name;
    bool is_memcheck = pattern_take(&text, " MemCheck #");
    if (!(is_memcheck || pattern_take(&text, " Test #")) || !take_test_number(&text, &number))
        return false;

    enum end end = split_result(text, &name);
    if (end == END_UNSEEN)
        return false;

    struct ctest_run *run = begin_mark(state, line, out);
    uint64_t writer = writer_of(line, number);
    size_t index = map_remove(&state->running, writer);
    struct test_try *test =
        index == MAP_ABSENT ? add_test(run, name, line, out) : out->tests.items[index];
    bool prints_output = end != END_PASSED && end != END_SKIPPED;

    test->end = end;
    if (end == END_DIED && str_contains(text, S(".***Not Run")))
        process_not_started(test);
    if (test == state->last_started)
        state->last_started = NULL;
    if (is_memcheck) {
        mark_memcheck(out, test, number);
        map_put(&state->memchecked, writer, test->number - 1);
    }
    if (test->output == OUTPUT_WHOLE) {
        source_leave_test(out, test, writer, line->number - 1);
        state->in_repeated_output = prints_output;
    } else if (prints_output) {
        process_enter(out, test, line);
        run->failed = test;
        run->failed_line = line->number;
    }
    return true;
}

/*
 * "2/17 MemCheck: #2: parser ......   Defects: 1". The problem stands in the test's output, so
 * it lapses when another log has that test's report.
 */
static bool read_defects(struct ctest_console_state *state, const struct line *line,
                         struct source *out)
{
    str text = line->text, number;

    if (!mark_take(&text, S(" MemCheck: #")) || !take_test_number(&text, &number))
        return false;

    size_t index = map_get(&state->memchecked, writer_of(line, number));
    if (index == MAP_ABSENT)
        return true;

    struct test_try *test = out->tests.items[index];
    if (test->output == OUTPUT_ABSENT && test->report_file) {
        source_enter_test(out, test, line->origin, line->number);
        source_problem(out, PROBLEM_INCONCLUSIVE, line->number,
                       "CTest counted defects in %s, but its report %s is not among the logs; give "
                       "the whole Testing folder",
                       test->name, test->report_file);
        source_leave_test(out, test, line->origin, line->number);
    }
    return true;
}

/* CTest says this after each sanitized test without a report. It is none of the test's output. */
static bool read_no_report(struct ctest_console_state *state, const struct line *line,
                           struct source *out)
{
    if (!str_starts(line->text, S("Cannot find memory tester output file: ")))
        return false;
    begin_mark(state, line, out);
    return true;
}

static void end_run(struct ctest_run *run, struct source *out)
{
    if (run->is_open && run->has_started)
        report_early_end(out, "CTest's output");
    run->is_open = run->has_started = false;
}

static bool read_first_or_last(struct ctest_console_state *state, const struct line *line,
                               struct source *out)
{
    str text = line->text;
    bool is_first =
        mark_take(&text, S("Test project ")) || mark_take(&text, S("Memory check project "));
    struct ctest_run *run = run_of(state, line);

    if (!is_first && !pattern_take(&text, "%d%% tests passed", NULL) &&
        (run->failed || !mark_find(&text, S("% tests passed"))))
        return false;
    /* A test that calls ctest shows the same lines in its own output. */
    if (is_first && (run->failed || process_outer_at(out, line->number)))
        return false;
    /* A blank line comes before the summary. */
    run->failed_line += !is_first;
    begin_mark(state, line, out);
    run->is_open &= is_first;
    end_run(run, out);
    run->is_open = is_first;
    if (is_first)
        run->job = process_job(&state->jobs, text);
    return true;
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct ctest_console_state *state = context;
    bool is_mark =
        line->triggers && (read_command(state, line, out) || read_start(state, line, out) ||
                           read_result(state, line, out) || read_first_or_last(state, line, out) ||
                           read_defects(state, line, out) || read_no_report(state, line, out));

    /* With both -V and --output-on-failure, CTest prints a failed test's output once more. */
    if (!is_mark && map_get(&state->running, line->origin) != MAP_ABSENT)
        state->in_repeated_output = false;
    return state->in_repeated_output ? WANT_LINE_ALONE : WANT_TRIGGER;
}

static void on_finish(void *context, struct source *out)
{
    struct ctest_console_state *state = context;

    VEC_EACH (struct ctest_run, run, &state->runs) {
        if (run->failed)
            run->failed->output = OUTPUT_WHOLE;
        run->is_open |= state->in_repeated_output;
        end_run(run, out);
    }
    vec_release(&state->runs);
    buf_release(&state->command);
    buf_release(&state->variables);
    map_release(&state->run_by_origin);
    map_release(&state->jobs);
    map_release(&state->running);
    map_release(&state->memchecked);
}

const struct analyzer ctest_console_analyzer = {
    .tool = {"ctest_console"},
    .is_runner = true,
    .triggers =
        (const char *const[]){"    Start ", ".   Passed", ".***Failed", ".***Timeout",
                              ".***Skipped", ".***Not Run", "***Exception",
                              ": Test command:", ": MemCheck command:", "Test project ",
                              "% tests passed", " MemCheck: #", "memory tester output",
                              "Memory check project ", "SAN_OPTIONS=", "VALGRIND_OPTS=", NULL},
    .state_size = sizeof(struct ctest_console_state),
    .line = on_line,
    .finish = on_finish,
};
