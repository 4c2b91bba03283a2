/* Bazel's console, a test's test.log, and the test.xml that Bazel makes of that log. */
#include "base/hash.h"
#include "base/pattern.h"
#include "runners/process.h"

#define RERUN_BAZEL ((struct rerun){"bazel test "})
#define ADVICE "give bazel-testlogs too"
#define OUTPUT_TITLE S("==================== Test output for ")
#define CLOSING_RULE                                                                               \
    S("================================================================================")

/* A try that the console has shown, chained to the one before it of the same target. */
struct shown {
    struct test_try *test;
    size_t earlier;
    int64_t count; /* Of the chain. */
};

struct bazel_state {
    struct test_try *test; /* Whose output this is. */
    enum form form;
    VEC(struct shown) shown;
    struct map latest; /* From a target that awaits its line of the summary into `shown`. */
    struct map jobs;
    bool in_xml;
    int64_t xml_status;
};

static bool is_target(str word)
{
    return (str_starts(word, S("//")) || str_starts(word, S("@"))) && str_contains(word, S(":"));
}

/* There the reader stays awake, since rules are too common to be a trigger. */
static bool is_on_console(const struct bazel_state *state)
{
    return state->test && state->form == FORM_CONSOLE;
}

static void leave_test(struct bazel_state *state, const struct line *line, struct source *out)
{
    if (state->test)
        process_leave(out, state->test, line);
    state->test = NULL;
}

static void begin_test(struct bazel_state *state, str target, enum form form,
                       const struct line *line, struct source *out)
{
    leave_test(state, line, out);
    state->test = process_add(out, target, form, RERUN_BAZEL, line->number);
    state->form = form;
    state->test->output = OUTPUT_WHOLE;
    process_enter(out, state->test, line);
}

/* "//rows:load_test (shard 1 of 3):". Shards are no retries of one another. */
static void read_title(struct bazel_state *state, str title, const struct line *line,
                       struct source *out)
{
    str_take_suffix(&title, S(":"));

    str target = str_take_word(&title);
    uint64_t key = hash_str(0, target);
    if (!is_target(target))
        return;
    begin_test(state, target, FORM_CONSOLE, line, out);
    state->test->job = process_job(&state->jobs, title);

    size_t earlier = map_get(&state->latest, key);
    int64_t count = earlier == MAP_ABSENT ? 1 : state->shown.items[earlier].count + 1;
    vec_push(&state->shown, (struct shown){state->test, earlier, count});
    map_put(&state->latest, key, state->shown.count - 1);
}

/* In place of long output: "stdout (PATH) 2689021 exceeds maximum size of --experimental_ui_..." */
static void read_skipped_output(struct bazel_state *state, const struct line *line,
                                struct source *out)
{
    str title = line->previous(line);

    if (!str_take(&title, S("INFO: From Testing ")))
        return;
    read_title(state, title, line, out);
    if (!is_on_console(state))
        return;
    process_cut_output(state->test, ADVICE);
    leave_test(state, line, out);
}

/* "//rows:load_test    (cached) PASSED in 0.4s" gives END_UNSEEN if it is no such line. */
static enum end read_summary_line(str text, str *target, int64_t *flaky_tries)
{
    *target = str_take_word(&text);
    if (!is_target(*target))
        return END_UNSEEN;
    pattern_take(&text, " (%s)", NULL);
    text = str_trim_left(text);
    if (str_starts(text, S("PASSED in ")) ||
        pattern_take(&text, "FLAKY, failed in %d out of %d", NULL, flaky_tries))
        return END_PASSED;
    if (str_starts(text, S("FAILED in ")))
        return END_NOT_PASSED;
    if (str_starts(text, S("TIMEOUT in ")))
        return END_TIMED_OUT;
    if (str_eq(text, S("FAILED TO BUILD")) || str_eq(text, S("NO STATUS")))
        return END_DIED;
    return str_eq(text, S("SKIPPED")) ? END_SKIPPED : END_UNSEEN;
}

static void set_end(struct test_try *test, enum end end)
{
    if (end == END_DIED)
        process_not_started(test);
    else if (end == END_NOT_PASSED && test->end == END_UNSEEN)
        process_not_passed(test, ADVICE);
    else if (end == END_PASSED || test->end == END_UNSEEN)
        test->end = end;
}

static void read_summary(struct bazel_state *state, const struct line *line, struct source *out)
{
    str target;
    int64_t flaky_tries = 0;
    enum end end = read_summary_line(line->text, &target, &flaky_tries);

    if (!end)
        return;

    size_t index = map_remove(&state->latest, hash_str(0, target));
    /* The try that passed may be one that the console did not show. */
    if (index == MAP_ABSENT || state->shown.items[index].count < flaky_tries) {
        struct test_try *last = process_add(out, target, FORM_CONSOLE, RERUN_BAZEL, line->number);

        last->job = index == MAP_ABSENT ? 0 : state->shown.items[index].test->job;
        set_end(last, end);
    }
    /* Of several shards or runs, a bad end tells only that one had it. */
    for (; index != MAP_ABSENT;
         index = end == END_PASSED ? state->shown.items[index].earlier : MAP_ABSENT)
        set_end(state->shown.items[index].test, end);
}

/* Returns whether the line is Bazel's own. */
static bool read_output(struct bazel_state *state, const struct line *line, struct source *out)
{
    str text = line->text;

    if (pattern_find(&text, "-- Test timed out at %d-", NULL)) {
        state->test->end = END_TIMED_OUT;
    } else if (pattern_take(&text, "Test log too large (%d > %d), skipping", NULL, NULL)) {
        process_cut_output(state->test, ADVICE);
    } else if (state->in_xml && str_ends(text, S("</system-out>"))) {
        state->in_xml = false;
        leave_test(state, line, out);
    } else if (is_on_console(state) && str_ends(text, CLOSING_RULE)) {
        leave_test(state, line, out);
    } else {
        return false;
    }
    return true;
}

/* Before Bazel tries again, it moves the logs to "test_attempts/attempt_1.log" and ".xml". */
static bool is_set_aside(const struct source *out)
{
    str path = str_of(out->name);

    return str_cut_last(path, S("_attempts/attempt_"), NULL, &path) &&
           pattern_take(&path, "%d.", NULL) && !str_contains(path, S("/"));
}

/* The XML is read by lines, since Bazel prints it so, with the log as it is. */
static void read_log_start(struct bazel_state *state, const struct line *line, struct source *out)
{
    str text = line->text, target;

    str_take(&text, S("<![CDATA["));
    if (pattern_take(&text, "Executing tests from %w%$", &target) && is_target(target)) {
        begin_test(state, target, state->in_xml ? FORM_RECORDS : FORM_TEXT_LOG, line, out);
        state->test->is_earlier_try = is_set_aside(out);
        if (state->in_xml)
            process_end_by_status(state->test, state->xml_status);
        state->xml_status = 0;
    } else if (str_starts(text, S("Generated test.log (if the file is not UTF-8"))) {
        state->in_xml = true;
    } else {
        pattern_find(&text, "<error message=\"exited with error code %d\"", &state->xml_status);
    }
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct bazel_state *state = context;
    str text = line->text;

    if (state->test && (read_output(state, line, out) || is_on_console(state)))
        return is_on_console(state) ? WANT_NEXT_LINE : WANT_TRIGGER;
    if (str_take(&text, OUTPUT_TITLE))
        read_title(state, text, line, out);
    else if (str_starts(text, S("stdout (")) && str_contains(text, S(" exceeds maximum size of ")))
        read_skipped_output(state, line, out);
    else if (*text.ptr == '/' || *text.ptr == '@')
        read_summary(state, line, out);
    else
        read_log_start(state, line, out);
    return is_on_console(state) ? WANT_NEXT_LINE : WANT_TRIGGER;
}

static void on_finish(void *context, struct source *out)
{
    struct bazel_state *state = context;

    if ((state->test && state->in_xml) || is_on_console(state))
        report_early_end(out, state->in_xml ? "Bazel's test.xml" : "Bazel's output");
    vec_release(&state->shown);
    map_release(&state->latest);
    map_release(&state->jobs);
}

/* clang-format off */
static const char *const triggers[] = {
    "= Test output for ",
    " PASSED in ", " FAILED in ", " TIMEOUT in ", " FLAKY, failed", " NO STATUS", "FAILED TO BUILD",
    "  SKIPPED\n", "-- Test timed out at ", "Test log too large", "Executing tests from ",
    " exceeds maximum size of --", "Generated test.log",
    "exited with error code ", "</system-out>", NULL};
/* clang-format on */

const struct analyzer bazel_analyzer = {
    .tool = {"bazel"},
    .is_runner = true,
    .triggers = triggers,
    .state_size = sizeof(struct bazel_state),
    .line = on_line,
    .finish = on_finish,
};
