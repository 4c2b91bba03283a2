/* automake's test harness: the console, test-suite.log, and the log of each test. */
#include "base/pattern.h"
#include "runners/process.h"

#define RERUN_AUTOMAKE ((struct rerun){"make check TESTS="})

struct automake_state {
    /* On the console, from "make  check-TESTS" to the totals. */
    bool is_running, has_console;
    struct test_try *last;
    int runs;
    /* In test-suite.log, which repeats the log of each test that did not pass under a title. */
    bool in_suite_log;
    struct test_try *section;
    int64_t last_own_line; /* A test's log starts after it. */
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
        str stem = name, text = line->text;
        int64_t status;

        if (str_cut_last(name, S("."), &stem, NULL) && str_eq(stem, str_of(state->section->name)))
            rename_section(state->section, name, out);
        if (pattern_find(&text, " - exited with status %d", &status))
            process_end_by_status(state->section, status);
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
    if (test) {
        rename_section(test, name, out);
    } else if (process_outer_at(out, line->number)) {
        return true;
    } else {
        test = process_add(out, name, FORM_TEXT_LOG, RERUN_AUTOMAKE, line->number);
        test->output = OUTPUT_WHOLE;
        source_give_earlier_lines(out, test, state->last_own_line + 1, line->number);
    }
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

    if (line->triggers && read_last_line(state, line, out)) {
        state->is_running = false;
    } else if (str_ends(text, S("make  check-TESTS")) && !process_outer_at(out, line->number)) {
        end_run(state, out);
        state->is_running = state->has_console = true;
        state->in_suite_log = false;
        state->runs++;
    } else if (str_eq(text, S(".. contents:: :depth: 2"))) {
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
    }
    return state->is_running || state->in_suite_log ? WANT_NEXT_LINE : WANT_TRIGGER;
}

static void on_finish(void *context, struct source *out)
{
    end_run(context, out);
}

const struct analyzer automake_analyzer = {
    .tool = {"automake"},
    .is_runner = true,
    .triggers = (const char *const[]){" (exit status: ", "  check-TESTS", ".. contents:: :depth: 2",
                                      "# TOTAL: 0", NULL},
    .state_size = sizeof(struct automake_state),
    .line = on_line,
    .finish = on_finish,
};
