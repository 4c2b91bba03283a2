/* The word of a shell, of make or of `cmake -E env` that a program died. */
#include "analyzers/common/mark.h"
#include "analyzers/common/mention.h"
#include "base/pattern.h"
#include "runners/process.h"

enum { TERMINATE_SIGNAL = 15, SHELL_SIGNALS = 128 };

/* A line in the output of a runner's test. It tells of the test's end only as its last. */
struct last_word {
    struct test_try *test;
    bool is_of_shell, is_of_cmake, is_whole_line;
};

struct shell_state {
    VEC(struct last_word) last_words;
    bool awaits_line; /* The one that shows whether the latest of those was the last. */
    /* Outside any test. */
    int64_t line;
    int signal;
};

/* dash's whole line: "Killed", "Aborted (core dumped)". These give the signal, or 0. */
static int lone_signal(str text)
{
    int signal = mark_take_signal(&text);

    return !text.len || str_eq(text, S(" (core dumped)")) ? signal : 0;
}

/* bash: "run.sh: line 3:  5391 Aborted                 (core dumped) ./parser" */
static int bash_signal(str text)
{
    str whole = text;

    if (!pattern_find(&text, ": line %d: %d ", NULL, NULL) &&
        !pattern_find(&text, "bash: %d ", NULL))
        return 0;

    str rest = text;
    int signal = mark_take_signal(&rest);
    return str_starts(rest, S(" ")) && !mention_only(whole, text) ? signal : 0;
}

/* "make[1]: *** [Makefile:3: check] Aborted", or "Error 134" from a shell in between. */
static int make_signal(str text)
{
    int64_t status;
    str make;

    if (!str_cut(text, S(": *** ["), &make, NULL) ||
        !(str_ends(make, S("make")) || str_contains(make, S("make["))) ||
        !mark_find(&text, S(": *** [")) || !pattern_take(&text, ": *** [%s] ", NULL))
        return 0;
    if (!pattern_take(&text, "Error %d%$", &status))
        return lone_signal(text);
    return status > SHELL_SIGNALS && status <= SHELL_SIGNALS + TERMINATE_SIGNAL
               ? (int)(status - SHELL_SIGNALS)
               : 0;
}

static int signal_of(str text)
{
    return MAX(lone_signal(text), MAX(bash_signal(text), make_signal(text)));
}

/* `ctest -T memcheck` runs a sanitized test through `cmake -E env`, which prints this and exits. */
static size_t cmake_word_length(str text)
{
    static const str words[] = {S_INIT("Subprocess aborted"),      S_INIT("Subprocess killed"),
                                S_INIT("Subprocess terminated"),   S_INIT("Segmentation fault"),
                                S_INIT("Illegal instruction"),     S_INIT("Bus error"),
                                S_INIT("Floating-point exception")};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (str_ends(text, words[i]))
            return words[i].len;
    }
    return 0;
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct shell_state *state = context;
    struct test_try *test = process_outer_at(out, line->number);
    int signal = signal_of(line->text);
    size_t length = cmake_word_length(line->text);

    if (state->awaits_line && vec_last(&state->last_words)->test == test &&
        !str_starts(line->text, S("Cannot find memory tester")))
        state->last_words.count--;
    state->awaits_line = test && (signal || length);
    if (state->awaits_line) {
        vec_push(&state->last_words, (struct last_word){test, signal && signal != TERMINATE_SIGNAL,
                                                        length > 0, length == line->text.len});
    } else if (signal && (!state->signal || state->signal == TERMINATE_SIGNAL) &&
               !process_is_in_case(out, line->number)) {
        state->signal = signal;
        state->line = line->number;
    }
    return state->awaits_line ? WANT_NEXT_LINE : WANT_TRIGGER;
}

/* A shell only tells what the runner does not. cmake is a part of CTest, which takes its exit for a
 * failure. */
static void apply_last_word(const struct last_word *word)
{
    struct test_try *test = word->test;
    bool is_of_ctest = word->is_of_cmake && test->form >= FORM_MEMCHECK_CONSOLE;

    /* Such a test passes only with WILL_FAIL. */
    if (is_of_ctest && word->is_whole_line && test->end == END_PASSED)
        test->is_expected = true;
    else if (!(test->end == END_NOT_PASSED && (is_of_ctest || word->is_of_shell)) &&
             !(test->end == END_FAILED && is_of_ctest))
        return;
    test->end = END_DIED;
}

static void add_death(struct source *out, int signal, int64_t line)
{
    /* A runner that starts processes tells of their ends itself. */
    VEC_EACH (struct test_try *const, test, &out->tests) {
        if ((*test)->form != FORM_SESSION)
            return;
    }

    struct test_try *death = process_add_unnamed(out, END_DIED, line);
    if (signal == TERMINATE_SIGNAL)
        process_not_passed(death,
                           "a shell says \"Terminated\" of a helper that a script stops too, "
                           "so run the tests under a runner or `memgate run`");
    else
        death->how_it_ended = source_format(out, "shows a program that died of signal %d", signal);
}

static void on_finish(void *context, struct source *out)
{
    struct shell_state *state = context;

    VEC_EACH (const struct last_word, word, &state->last_words)
        apply_last_word(word);
    vec_release(&state->last_words);
    if (state->signal)
        add_death(out, state->signal, state->line);
}

/* A last line may lack the line feed that its trigger has. */
static void inspect_end(const struct line *last, struct source *out)
{
    int signal = lone_signal(last->text);
    bool is_known = out->tests.count && (*vec_last(&out->tests))->line == last->number;

    if (signal && !is_known && !process_is_in_case(out, last->number))
        add_death(out, signal, last->number);
}

/* clang-format off */
static const char *const triggers[] = {
    "Segmentation fault", "Illegal instruction", "Floating point exception", "Bus error",
    "(core dumped)", " Aborted      ", " Killed      ", " Terminated      ", "make: *** [",
    "]: *** [", "Aborted\n", "Aborted\r", "Terminated\n", "Terminated\r", "\nKilled\n",
    "\nKilled\r", " Killed\n", " Killed\r", "Subprocess aborted", "Subprocess killed",
    "Subprocess terminated", "Floating-point exception", NULL};
/* clang-format on */

const struct analyzer shell_analyzer = {
    .tool = {"shell"},
    .is_runner = true,
    .triggers = triggers,
    .state_size = sizeof(struct shell_state),
    .line = on_line,
    .inspect_end = inspect_end,
    .finish = on_finish,
};
