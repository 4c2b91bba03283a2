/* automake's test harness: the console, test-suite.log, and the log of each test. */
#include "base/pattern.h"
#include "runners/process.h"

#define RERUN_AUTOMAKE ((struct rerun){"make check TESTS="})

enum { TAP_TRIGGERS = 15 }; /* The bits of the first four of `triggers`. */

struct automake_state {
    /* On the console, from "make  check-TESTS" to the totals. */
    bool is_running, has_console;
    struct test_try *last;
    int runs;
    /* In test-suite.log, which repeats the log of each test that did not pass under a title. */
    bool in_suite_log;
    struct test_try *section;
    int64_t last_own_line; /* A test's log starts after it. */
    /* A TAP test's own log has no last line. Its driver names the test after each case. */
    struct test_try *tap;
    int64_t planned_cases, last_case;
    bool may_be_tap, has_run_case, has_failed_case;
};

/* Those that end in another come first. */
static const struct result {
    str word;
    enum end end;
    bool is_expected;
} results[] = {{S_INIT("XFAIL"), END_NOT_PASSED, true},
               {S_INIT("XPASS"), END_FAILED},
               {S_INIT("PASS"), END_PASSED},
               {S_INIT("SKIP"), END_SKIPPED},
               {S_INIT("FAIL"), END_NOT_PASSED},
               {S_INIT("ERROR"), END_NOT_PASSED}};

static const struct result *result_at_end(str text)
{
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        if (str_ends(text, results[i].word))
            return &results[i];
    }
    return NULL;
}

/* "FAIL: parser", or of a TAP test "FAIL: parser.test 3 - empty input". */
static const struct result *read_result(str text, str *name)
{
    str word = str_take_field(&text, ':');
    const struct result *result = result_at_end(word);

    if (!result || result->word.len != word.len || !str_starts(text, S(" ")))
        return NULL;
    *name = str_take_word(&text);
    str_take_suffix(name, S(":"));
    return name->len ? result : NULL;
}

static void set_result(struct test_try *test, const struct result *result)
{
    test->end = result->end;
    test->is_expected = result->is_expected;
    test->advice = result->end == END_NOT_PASSED ? "give the test's own .log file too" : NULL;
}

/* A TAP test has a line for each of its cases. It has run if any has, and fails with any. */
static void add_result(struct test_try *test, const struct result *result)
{
    if (result->is_expected || result->end == END_SKIPPED)
        return;
    if (test->is_expected || test->end == END_SKIPPED || result->end > test->end)
        set_result(test, result);
}

/* The last is that of the older, serial harness. */
static bool is_totals(str text)
{
    return str_starts(text, S("Testsuite summary")) ||
           pattern_take(&text, "%d of %d test", NULL, NULL) ||
           pattern_take(&text, "All %d tests ", NULL) || str_starts(text, S("1 test "));
}

static void end_run(struct automake_state *state, struct source *out)
{
    if (state->is_running && state->last)
        report_early_end(out, "automake's output");
    state->is_running = false;
    state->last = NULL;
}

static void read_console(struct automake_state *state, const struct line *line, struct source *out)
{
    str name;
    const struct result *result = read_result(line->text, &name);

    state->last_own_line = line->number;
    if (is_totals(line->text)) {
        state->is_running = false;
    } else if (result && state->last && str_eq(name, str_of(state->last->name))) {
        add_result(state->last, result);
    } else if (result) {
        state->last = process_add(out, name, FORM_CONSOLE, RERUN_AUTOMAKE, line->number);
        state->last->job = state->runs;
        set_result(state->last, result);
    }
}

static void end_section(struct automake_state *state, const struct line *line, struct source *out)
{
    if (state->section)
        process_leave(out, state->section, line);
    state->section = NULL;
    state->last_own_line = line->number;
}

/* A title has the name of the log, which lacks the extension of the test's. */
static void rename_section(struct test_try *test, str name, struct source *out)
{
    test->name = source_text(out, name);
    if (test->rerun)
        test->rerun = rerun_command(out, RERUN_AUTOMAKE, str_of(test->name));
}

/* "ERROR: parser.test - exited with status 134 (terminated by signal 6?)" */
static void read_tap_status(struct test_try *test, str text)
{
    int64_t status;

    if (pattern_find(&text, " - exited with status %d", &status))
        process_end_by_status(test, status);
}

static struct test_try *add_own_log(const struct automake_state *state, str name,
                                    const struct line *line, struct source *out)
{
    struct test_try *test = process_add(out, name, FORM_TEXT_LOG, RERUN_AUTOMAKE, line->number);

    test->output = OUTPUT_WHOLE;
    source_give_earlier_lines(out, test, state->last_own_line + 1, line->number);
    return test;
}

/* "FAIL: parser", and under it a rule of its length. */
static void read_suite_log(struct automake_state *state, const struct line *line,
                           struct source *out)
{
    str title = *line->text.ptr == '=' ? line->previous(line) : S(""), name;
    const struct result *result = read_result(title, &name);

    if (result && title.len == line->text.len && str_ends(line->text, S("==="))) {
        end_section(state, line, out);
        state->section = process_add(out, name, state->has_console ? FORM_PRINTED : FORM_RECORDS,
                                     RERUN_AUTOMAKE, line->number);
        state->section->output = OUTPUT_WHOLE;
        state->section->job = state->runs;
        set_result(state->section, result);
        process_enter(out, state->section, line);
    } else if (!state->section) {
        return;
    } else if (str_starts(line->text, S("Testsuite summary"))) {
        end_section(state, line, out);
    } else if (read_result(line->text, &name)) {
        str stem = name;

        if (str_cut_last(name, S("."), &stem, NULL) && str_eq(stem, str_of(state->section->name)))
            rename_section(state->section, name, out);
        read_tap_status(state->section, line->text);
    }
}

static bool is_tap_case(str text)
{
    str_take(&text, S("not "));
    return str_eq(text, S("ok")) || str_starts(text, S("ok "));
}

/* The driver's words on a test as a whole, which follow no case. */
static bool is_tap_verdict(const struct automake_state *state, str text)
{
    return pattern_take(&text, "ERROR: %w - ", NULL) &&
           (str_starts(text, S("exited with status ")) || str_eq(text, S("missing test plan")) ||
            str_starts(text, S("too few tests run ")) ||
            (state->planned_cases && str_starts(text, S("Bail out!"))));
}

/* Without a word on its exit, a test has come to its end once it has run all that it planned. */
static void end_tap_log(struct automake_state *state, const struct line *line, struct source *out)
{
    struct test_try *test = state->tap;

    if (!test)
        return;
    if (!test->end && state->last_case && state->last_case == state->planned_cases)
        test->end = state->has_failed_case ? END_FAILED
                    : state->has_run_case  ? END_PASSED
                                           : END_SKIPPED;
    if (line) {
        process_leave(out, test, line);
        state->last_own_line = line->number - 1;
    }
    state->tap = NULL;
    state->planned_cases = state->last_case = 0;
    state->has_run_case = state->has_failed_case = false;
}

/* "ok 3 - empty input", and under it "PASS: parser.test 3 - empty input". */
static void read_tap_log(struct automake_state *state, const struct line *line, struct source *out)
{
    str text = line->text, name;
    const struct result *result = read_result(text, &name);
    int64_t number;

    if (pattern_take(&text, "1..%d%$", &number)) {
        if (state->planned_cases)
            end_tap_log(state, line, out);
        state->planned_cases = number;
    }
    if (!result ||
        !(is_tap_verdict(state, text) || (pattern_take(&text, "%w %w %d", NULL, NULL, &number) &&
                                          is_tap_case(line->previous(line)))))
        return;
    if (state->tap && !str_eq(name, str_of(state->tap->name)))
        end_tap_log(state, line, out);
    if (!state->tap) {
        if (process_outer_at(out, line->number))
            return;
        state->tap = add_own_log(state, name, line, out);
        process_enter(out, state->tap, line);
    }
    state->has_failed_case |= !result->is_expected && result->end > END_SKIPPED;
    state->has_run_case |= result->end != END_SKIPPED;
    if (is_tap_verdict(state, line->text)) {
        state->tap->end = END_NOT_PASSED;
        read_tap_status(state->tap, line->text);
    } else {
        state->last_case = number;
    }
}

/* "FAIL parser (exit status: 134)" ends a test's log, perhaps on the test's own last line. */
static bool read_last_line(struct automake_state *state, const struct line *line,
                           struct source *out)
{
    str before, after, name;
    const struct result *result;
    int64_t status;

    if (!str_cut_last(line->text, S(" (exit status: "), &before, &after) ||
        !pattern_take(&after, "%d)%$", &status) || !str_cut_last(before, S(" "), &before, &name) ||
        !name.len || !(result = result_at_end(before)))
        return false;

    struct test_try *test = state->section;
    end_tap_log(state, line, out);
    if (test)
        rename_section(test, name, out);
    else if (process_outer_at(out, line->number))
        return true;
    else
        test = add_own_log(state, name, line, out);
    set_result(test, result);
    if (test->end == END_NOT_PASSED) {
        process_end_by_status(test, status);
        test->advice = NULL;
    }
    end_section(state, line, out);
    return true;
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct automake_state *state = context;
    str text = line->text;

    /* Only `wakes` gives a line without a trigger to a reader that sleeps. */
    state->may_be_tap |= line->triggers ? line->triggers <= TAP_TRIGGERS
                                        : !state->is_running && !state->in_suite_log;
    if (line->triggers && read_last_line(state, line, out)) {
        state->is_running = false;
    } else if (str_ends(text, S("make  check-TESTS")) && !process_outer_at(out, line->number)) {
        end_run(state, out);
        state->is_running = state->has_console = true;
        state->in_suite_log = false;
        state->runs++;
    } else if (str_eq(text, S(".. contents:: :depth: 2"))) {
        end_tap_log(state, line, out);
        end_section(state, line, out);
        /* With VERBOSE=1, make prints this log between the results and the totals. */
        state->runs += !state->is_running;
        state->is_running = false;
        state->in_suite_log = true;
    } else if (str_eq(text, S("# TOTAL: 0")) && !process_at(out, line->number)) {
        process_add_unnamed(out, END_SKIPPED, line->number);
    } else if (state->is_running) {
        read_console(state, line, out);
    } else if (state->in_suite_log) {
        read_suite_log(state, line, out);
    } else {
        read_tap_log(state, line, out);
    }
    return state->is_running || state->in_suite_log || state->may_be_tap ? WANT_NEXT_LINE
                                                                         : WANT_TRIGGER;
}

/* The marks of TAP are too short for triggers. */
static bool wakes(str head)
{
    return str_starts(head, S("1..")) || str_contains(head, S("\n1..")) ||
           str_contains(head, S("\nPASS: ")) || str_contains(head, S("\nSKIP: "));
}

static void on_finish(void *context, struct source *out)
{
    end_tap_log(context, NULL, out);
    end_run(context, out);
}

const struct analyzer automake_analyzer = {
    .tool = {"automake"},
    .is_runner = true,
    .triggers = (const char *const[]){"\nnot ok ", " - missing test plan", " - too few tests run ",
                                      " - exited with status ", " (exit status: ", "  check-TESTS",
                                      ".. contents:: :depth: 2", "# TOTAL: 0", NULL},
    .state_size = sizeof(struct automake_state),
    .line = on_line,
    .wakes = wakes,
    .finish = on_finish,
};
