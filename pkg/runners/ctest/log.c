/* CTest's LastTest.log and LastDynamicAnalysis_TAG.log. */
#include "base/hash.h"
#include "base/pattern.h"
#include "runners/command.h"
#include "runners/ctest/record.h"

#define RULE S("----------------------------------------------------------")

enum ctest_log_place { OUTSIDE, AFTER_TITLE, BETWEEN_TESTS, IN_HEADER, IN_OUTPUT, IN_FOOTER };

struct ctest_log_state {
    enum ctest_log_place place;
    struct test_try *test;
    uint64_t command;
    struct map jobs, jobs_of_name; /* For job_of. */
    int inner_logs;                /* Those that the test's output has begun to quote. */
    bool was_started, lacks_something;
};

/* "2/17 Test: parser" */
static void read_between(struct ctest_log_state *state, const struct line *line, struct source *out)
{
    str text = line->text;

    if (str_starts(text, S("End testing: "))) {
        state->place = OUTSIDE;
        if (!state->test)
            process_add_unnamed(out, END_SKIPPED, line->number);
    } else if (str_starts(text, S("Unable to find ")) ||
               str_starts(text, S("Failed test dependencies:"))) {
        state->lacks_something = true;
    } else if (pattern_take(&text, "%d/%d Test: ", NULL, NULL) && text.len) {
        state->test = process_add(out, text, FORM_TEXT_LOG, RERUN_CTEST, line->number);
        state->test->output = OUTPUT_WHOLE;
        state->was_started = true;
        state->place = IN_HEADER;
        process_enter(out, state->test, line);
    }
}

/* The log does not name its build. But a retry has the same command and the same directory. */
static int job_of(struct ctest_log_state *state, str directory)
{
    uint64_t name = hash_str(0, str_of(state->test->name));
    size_t count = map_intern(&state->jobs_of_name, name, 0);
    size_t job =
        map_intern(&state->jobs, hash_str(hash_int(name, state->command), directory), count);

    map_put(&state->jobs_of_name, name, MAX(count, job + 1));
    return (int)job;
}

static void read_header(struct ctest_log_state *state, const struct line *line, struct source *out)
{
    struct test_try *test = state->test;
    str text = line->text;

    if (str_take(&text, S("Command: "))) {
        state->command = hash_str(0, text);
        command_read(out, test, S(""), text);
        if (command_is_memcheck(test))
            ctest_set_memcheck(out, test, FORM_MEMCHECK_TEXT_LOG);
    } else if (str_take(&text, S("Directory: "))) {
        test->job = job_of(state, text);
    } else if (str_ends(text, S("\" start time:"))) {
        state->was_started = false;
    } else if (str_eq(text, RULE)) {
        state->place = IN_OUTPUT;
    }
}

/* Returns whether the line is CTest's own. */
static bool read_output(struct ctest_log_state *state, const struct line *line, struct source *out)
{
    state->inner_logs +=
        str_eq(line->text, RULE) && str_contains(line->previous(line), S("Start testing: "));
    state->inner_logs -= state->inner_logs && str_starts(line->text, S("End testing: "));
    if (state->inner_logs || !str_ends(line->text, S("<end of output>")))
        return false;
    state->place = IN_FOOTER;
    process_leave(out, state->test, line);
    return true;
}

/* A test that was skipped, or never started, is said to have passed. */
static void read_footer(struct ctest_log_state *state, str text)
{
    struct test_try *test = state->test;

    if (str_starts(text, S("Test Fail"))) {
        ctest_set_failure(test, S(""));
    } else if (str_starts(text, S("Test Pass"))) {
        test->end = END_PASSED;
    } else if (str_starts(text, S("Skip regular expression found"))) {
        test->end = END_SKIPPED;
    } else if (str_contains(text, S("\" end time: "))) {
        if (!state->was_started)
            ctest_set_not_run(test, state->lacks_something ? S("") : S("Disabled"));
        state->lacks_something = false;
        state->place = BETWEEN_TESTS;
    }
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct ctest_log_state *state = context;
    bool is_title = str_contains(line->text, S("Start testing: "));

    switch (state->place) {
    case OUTSIDE:
    case AFTER_TITLE:
        if (state->place == AFTER_TITLE && str_eq(line->text, RULE))
            state->place = BETWEEN_TESTS;
        else
            state->place = is_title ? AFTER_TITLE : OUTSIDE;
        return state->place == OUTSIDE ? WANT_TRIGGER : WANT_NEXT_LINE;
    case BETWEEN_TESTS:
        read_between(state, line, out);
        return WANT_NEXT_LINE;
    case IN_HEADER:
        read_header(state, line, out);
        return WANT_NEXT_LINE;
    case IN_OUTPUT:
        return read_output(state, line, out) || is_title ? WANT_NEXT_LINE : WANT_TRIGGER;
    default:
        read_footer(state, line->text);
        return WANT_NEXT_LINE;
    }
}

static void on_finish(void *context, struct source *out)
{
    struct ctest_log_state *state = context;

    if (state->place > AFTER_TITLE)
        report_early_end(out, "CTest's log");
    map_release(&state->jobs);
    map_release(&state->jobs_of_name);
}

const struct analyzer ctest_log_analyzer = {
    .tool = {"ctest_log"},
    .is_runner = true,
    .triggers = (const char *const[]){"Start testing: ", "<end of output>", "End testing: ", NULL},
    .state_size = sizeof(struct ctest_log_state),
    .line = on_line,
    .finish = on_finish,
};
