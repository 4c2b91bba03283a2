/* Meson's testlog.txt. It gives each test's exit status, and only its summary names time-outs. */
#include "analyzers/common/mark.h"
#include "base/pattern.h"
#include "runners/command.h"
#include "runners/meson/result.h"

#define CLOSING_RULE                                                                               \
    S("==============================================================================")
/* Older layouts have the console's line for each test, then its command, then its output. */
#define OLD_CLOSING_RULE                                                                           \
    S("------------------------------------------------------------------------------")

enum meson_log_place { OUTSIDE, BETWEEN_TESTS, AT_OLD_COMMAND, IN_HEADER, IN_OUTPUT, IN_SUMMARY };

struct meson_log_state {
    enum meson_log_place place;
    int64_t number;
    struct test_try *test;
    struct map tests; /* From a test's number to its place among the source's tests. */
    size_t first_test;
    int logs;             /* A job may print several, and nothing in them shows a retry. */
    struct buf inherited; /* From command_keep_variables. */
    bool is_after_rule, has_old_layout;
    bool has_skipped_case, has_run_case; /* By the TAP lines in the test's output. */
};

/* "=========== 2/12 ===========" */
static bool read_title(str text, int64_t *number)
{
    if (!str_starts(text, S("========")))
        return false;
    while (str_take(&text, S("=")))
        continue;
    return pattern_take(&text, " %d/%d ========", number, NULL);
}

static void leave_test(struct meson_log_state *state, const struct line *line, struct source *out)
{
    if (!state->test)
        return;
    if (state->test->end == END_PASSED && state->has_skipped_case && !state->has_run_case)
        state->test->end = END_SKIPPED;
    process_leave(out, state->test, line);
    state->test = NULL;
    state->has_skipped_case = state->has_run_case = false;
}

/* A TAP test that skips all its cases exits with 0, and this log has no other word on it. */
static void read_tap(struct meson_log_state *state, str text)
{
    if (str_eq(text, S("1..0")) || str_starts(text, S("1..0 #")))
        state->has_skipped_case = true;
    if (!str_eq(text, S("ok")) && !str_starts(text, S("ok ")) && !str_starts(text, S("not ok")))
        return;

    bool is_skipped = str_cut(text, S("#"), NULL, &text) &&
                      str_eq_nocase(str_head(str_trim_left(text), S("SKIP").len), S("SKIP"));
    state->has_skipped_case |= is_skipped;
    state->has_run_case |= !is_skipped;
}

static void begin_test(struct meson_log_state *state, str name, const struct line *line,
                       struct source *out)
{
    leave_test(state, line, out);
    state->test = meson_set_rerun(
        out, process_add(out, name, FORM_TEXT_LOG, (struct rerun){0}, line->number));
    state->test->output = OUTPUT_WHOLE;
    state->test->job = state->logs - 1;
    process_enter(out, state->test, line);
    map_put(&state->tests, (uint64_t)state->number, state->test->number - 1);
}

static bool read_old_title(struct meson_log_state *state, const struct line *line,
                           struct source *out)
{
    struct meson_result result;

    if (!meson_result_read(line->text, &result))
        return false;
    state->has_old_layout = true;
    state->number = result.number;
    begin_test(state, result.name, line, out);
    meson_set_end(state->test, result.word, result.status);
    /* A test that Meson itself skips has no command and no output. */
    state->is_after_rule = true;
    state->place = AT_OLD_COMMAND;
    return true;
}

static void read_header(struct meson_log_state *state, const struct line *line, struct source *out)
{
    str text = line->text;

    if (!state->test && pattern_take(&text, "test: ")) {
        begin_test(state, text, line, out);
    } else if (state->test && pattern_take(&text, "result: ")) {
        meson_set_end(state->test, S(""), meson_status_of(text));
    } else if (state->test && pattern_take(&text, "command: ")) {
        command_read(out, state->test, buf_str(&state->inherited), text);
    } else if (str_starts(text, S("--------")) || str_eq(text, CLOSING_RULE)) {
        state->place = IN_OUTPUT;
    }
}

/* A test that failed and is not in the summary was meant to fail. */
static void begin_summary(struct meson_log_state *state, const struct line *line,
                          struct source *out)
{
    leave_test(state, line, out);
    state->place = IN_SUMMARY;
    for (size_t i = state->first_test; !state->has_old_layout && i < out->tests.count; i++) {
        struct test_try *test = out->tests.items[i];

        if (!test->is_case && test->form == FORM_TEXT_LOG)
            test->is_expected = test->end == END_FAILED || test->end == END_DIED;
    }
}

static void read_summary(struct meson_log_state *state, str text, struct source *out)
{
    struct meson_result result;

    if (meson_is_totals(text))
        state->place = OUTSIDE;
    if (!meson_result_read(text, &result))
        return;

    size_t index = map_get(&state->tests, (uint64_t)result.number);
    if (index != MAP_ABSENT)
        meson_set_end(out->tests.items[index], result.word, result.status);
}

/* A value may hold line breaks, so the variables go on until the first test. */
static bool read_environment(struct meson_log_state *state, str text)
{
    bool is_first = str_take(&text, S("Inherited environment: "));

    command_keep_variables(&state->inherited, text);
    return is_first;
}

/* Returns whether the line is Meson's own. */
static bool read_line(struct meson_log_state *state, const struct line *line, struct source *out)
{
    str text = line->text;
    bool may_end = state->is_after_rule || state->place == BETWEEN_TESTS;

    state->is_after_rule = state->has_old_layout
                               ? str_eq(text, OLD_CLOSING_RULE) || str_eq(text, MESON_OLDEST_RULE)
                               : str_eq(text, CLOSING_RULE);
    if (may_end && read_title(text, &state->number)) {
        leave_test(state, line, out);
        state->place = IN_HEADER;
        return true;
    }
    if (may_end && (state->has_old_layout || state->place == BETWEEN_TESTS) &&
        read_old_title(state, line, out))
        return true;
    if (may_end && (str_eq(text, S("Summary of Failures:")) || meson_is_totals(text)))
        begin_summary(state, line, out);
    if (state->place == IN_SUMMARY) {
        read_summary(state, text, out);
    } else if (state->place == IN_HEADER) {
        read_header(state, line, out);
    } else if (state->place == AT_OLD_COMMAND) {
        if (str_eq(text, S("--- command ---")))
            return true;
        if (!pattern_take(&text, "%d:%d:%d ", NULL, NULL, NULL) && str_eq(text, S("NONE")))
            text.len = 0;
        command_read(out, state->test, buf_str(&state->inherited), text);
        state->place = IN_OUTPUT;
    } else if (state->place == BETWEEN_TESTS) {
        return read_environment(state, text);
    } else {
        read_tap(state, text);
        return str_starts(text, S("Inherited environment: "));
    }
    return true;
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct meson_log_state *state = context;
    str text = line->text;

    if (state->place == OUTSIDE) {
        if (!mark_find_outside_prose(&text, S("Log of Meson test suite run on ")) ||
            !pattern_take(&text, "Log of Meson test suite run on %d-", NULL))
            return WANT_TRIGGER;
        state->place = BETWEEN_TESTS;
        state->first_test = out->tests.count;
        state->logs++;
        state->inherited.len = 0;
        return WANT_NEXT_LINE;
    }
    return read_line(state, line, out) ? WANT_LINE_ALONE : WANT_NEXT_LINE;
}

static void on_finish(void *context, struct source *out)
{
    struct meson_log_state *state = context;

    if (state->place != OUTSIDE)
        report_early_end(out, "Meson's log");
    map_release(&state->tests);
    buf_release(&state->inherited);
}

/* Meson empties the file when it starts, and writes it in large pieces. */
static void inspect(str head, struct source *out)
{
    str name = str_base_name(str_of(out->name));

    if (!head.len && (str_eq(name, S("testlog.txt")) ||
                      (str_starts(name, S("testlog-")) && str_ends(name, S(".txt")))))
        report_early_end(out, "Meson's log");
}

const struct analyzer meson_log_analyzer = {
    .tool = {"meson_log"},
    .is_runner = true,
    .triggers = (const char *const[]){"Log of Meson test suite run on ", NULL},
    .state_size = sizeof(struct meson_log_state),
    .line = on_line,
    .inspect = inspect,
    .finish = on_finish,
};
