/* The console of `meson test`. */
#include "analyzers/common/mark.h"
#include "analyzers/common/mention.h"
#include "base/pattern.h"
#include "runners/command.h"
#include "runners/meson/result.h"

/* A test's output stands between two rules, the first with scissors. */
#define RULE "\xE2\x80\x95\xE2\x80\x95\xE2\x80\x95\xE2\x80\x95"
#define SCISSORS " \xE2\x9C\x80 "
#define ASCII_RULE "----------------------------------------------------------------------------"

struct meson_console_state {
    uint64_t origin;
    bool is_open;       /* A run's first test was seen, and its totals were not. */
    bool in_summary;    /* Which lists the failures again. */
    bool in_listing;    /* Before 0.57, the output of the failures follows the totals. */
    struct map running; /* With -v: from a test's number to its place among the source's tests. */
    VEC(struct test_try *) tests; /* Of the latest run, whose last line tells its job. */
    struct map jobs;
    int job;
    struct test_try *last, *in_output;
    int64_t last_line, total;
    bool is_ascii;
};

/* Each run numbers its tests from 1. */
static void begin_run(struct meson_console_state *state, const struct line *line,
                      struct source *out)
{
    if (state->is_open && line->origin == state->origin && !process_outer_at(out, line->number))
        report_early_end(out, "Meson's output");
    state->tests.count = 0;
}

/* The log's path holds the build directory, and the name of the setup or wrapper. */
static void read_log_path(struct meson_console_state *state, str path)
{
    state->job = process_job(&state->jobs, path);
    VEC_EACH (struct test_try *, test, &state->tests)
        (*test)->job = state->job;
    state->tests.count = 0;
}

static struct test_try *add_test(const struct meson_result *result, const struct line *line,
                                 struct source *out)
{
    return meson_set_rerun(
        out, process_add(out, result->name, FORM_CONSOLE, (struct rerun){0}, line->number));
}

static void read_result(struct meson_console_state *state, const struct meson_result *result,
                        const struct line *line, struct source *out)
{
    bool is_start = str_eq(result->word, S("RUNNING"));
    size_t index = map_remove(&state->running, (uint64_t)result->number);
    bool is_new = is_start || index == MAP_ABSENT;
    struct test_try *test = is_new ? add_test(result, line, out) : out->tests.items[index];

    if (is_new && result->number == 1)
        begin_run(state, line, out);
    if (is_new) {
        vec_push(&state->tests, test);
        test->output = is_start ? OUTPUT_WHOLE : OUTPUT_ABSENT;
    }
    if (is_start)
        map_put(&state->running, (uint64_t)result->number, test->number - 1);
    meson_set_end(test, result->word, result->status);
    /* A lone line may be a quotation. */
    state->is_open |= result->number == 1 && (is_start || result->total > 1);
    state->origin = line->origin;
    state->total = result->total;
    state->last = test;
    state->last_line = line->number;
}

/* Behind another writer's text, a result must begin a run or be of the run at hand. */
static bool find_result(const struct meson_console_state *state, const struct line *line,
                        struct meson_result *result)
{
    enum { MOST_SLASHES = 16 };
    str rest = line->text, before;

    if (meson_result_read(line->text, result))
        return true;
    for (int i = 0; line->triggers && i < MOST_SLASHES && str_cut(rest, S("/"), &before, &rest);
         i++) {
        while (before.len && char_is_digit(before.ptr[before.len - 1]))
            before.len--;

        str text = str_skip(line->text, (size_t)(before.ptr + before.len - line->text.ptr));
        if (meson_result_read(text, result))
            return (state->is_open ? result->total == state->total
                                   : result->number == 1 && !mark_is_in_prose(line->text, text)) &&
                   !mention_only(line->text, text);
    }
    return false;
}

static void read_output(struct meson_console_state *state, const struct line *line,
                        struct source *out)
{
    struct test_try *test = state->in_output;
    str text = line->text;

    if (pattern_find(&text, "Listing only the last %d lines from a long log.", NULL)) {
        process_cut_output(test, "give meson-logs too, which has all output");
    } else if (line->origin == state->origin &&
               (state->in_listing ? str_eq(text, MESON_OLDEST_RULE)
                                  : str_ends(text, state->is_ascii ? S(ASCII_RULE) : S(RULE)))) {
        process_leave(out, test, line);
        state->in_output = NULL;
    }
}

/* The command and the output follow their test's line at once. */
static void read_details(struct meson_console_state *state, const struct line *line,
                         struct source *out)
{
    struct test_try *test = state->last;
    str text = line->text;
    bool is_ascii = str_contains(text, S("- 8< -"));

    if (str_take(&text, S(">>> "))) {
        /* Without -v only a failed try shows its command, and would not match a later try. */
        if (test->output == OUTPUT_WHOLE)
            command_read(out, test, S(""), text);
        return;
    }
    if (is_ascii || str_contains(text, S(RULE SCISSORS))) {
        test->output = OUTPUT_WHOLE;
        state->is_ascii = is_ascii;
        state->in_output = test;
        process_enter(out, test, line);
    }
}

static bool read_listed(struct meson_console_state *state, const struct line *line,
                        struct source *out)
{
    struct meson_result result;

    state->in_listing = meson_result_read(line->text, &result);
    if (!state->in_listing)
        return false;
    state->in_output = add_test(&result, line, out);
    state->in_output->output = OUTPUT_WHOLE;
    state->in_output->job = state->job;
    meson_set_end(state->in_output, result.word, result.status);
    process_enter(out, state->in_output, line);
    return true;
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    enum { MOST_COMMAND_LINES = 100 };
    struct meson_console_state *state = context;
    struct meson_result result;
    str path;

    if (state->in_output) {
        read_output(state, line, out);
    } else if (state->in_listing && read_listed(state, line, out)) {
        state->last = NULL;
    } else if (str_eq(line->text, S("The output from the failed tests:"))) {
        state->in_listing = true;
    } else if (str_cut(line->text, S("Full log written to "), NULL, &path)) {
        read_log_path(state, path);
    } else if (meson_is_totals(line->text)) {
        state->is_open = state->in_summary = false;
        state->last = NULL;
    } else if (str_ends(line->text, S("Summary of Failures:"))) {
        state->in_summary = true;
    } else if (find_result(state, line, &result)) {
        if (!state->in_summary)
            read_result(state, &result, line, out);
    } else if (state->last && line->number <= state->last_line + MOST_COMMAND_LINES) {
        read_details(state, line, out);
    } else {
        state->last = NULL;
        state->in_summary = false;
    }
    if (state->in_listing)
        return WANT_NEXT_LINE;
    if (state->in_output)
        return state->is_ascii ? WANT_NEXT_LINE : WANT_TRIGGER;
    return state->last || state->in_summary ? WANT_NEXT_LINE : WANT_TRIGGER;
}

static void on_finish(void *context, struct source *out)
{
    struct meson_console_state *state = context;

    if (state->is_open)
        report_early_end(out, "Meson's output");
    vec_release(&state->tests);
    map_release(&state->jobs);
    map_release(&state->running);
}

const struct analyzer meson_console_analyzer = {
    .tool = {"meson_console"},
    .is_runner = true,
    .triggers = (const char *const[]){" OK     ", " FAIL     ", " SKIP     ", " TIMEOUT    ",
                                      " ERROR          ", "EXPECTEDFAIL", "UNEXPECTEDPASS",
                                      " INTERRUPT    ", " RUNNING       ", RULE,
                                      "Ok:     ", "Summary of Failures:", "Listing only the last",
                                      "Full log written to ", "from the failed tests:", NULL},
    .state_size = sizeof(struct meson_console_state),
    .line = on_line,
    .finish = on_finish,
};
