/* go test. A package's name comes last. Without -v, only one that dies is a test. */
#include "analyzers/common/mark.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "runners/cases/session.h"

#define TIME_OUT S("panic: test timed out after ")
#define NO_LAST_WORD "ended before its last word, PASS or FAIL"

enum { PACKAGE_TRIGGER = 1 }; /* The bit of the first of `triggers`. */

/* A test program's last word is PASS or FAIL; `go test` then names the package. */
enum go_place { IN_TURN, IN_PARALLEL, TIMED_OUT, SAID_PASS, SAID_FAIL };

struct go_state {
    struct sessions sessions;
    bool is_awake;           /* From the first sure sign of `go test`, since PASS is no trigger. */
    enum end unmarked_end;   /* What the package at hand has said of its end, without -v. */
    struct map cut_packages; /* Their "ok" is awaited, as it would be a retry. */
};

/* A session's `depth` counts the cases that have begun and have no outcome yet. */

/* "=== RUN   TestCart/adds", "=== PAUSE TestCart", "=== CONT  TestCart" */
static void read_turn(struct sessions *sessions, struct session *session, str word, str name,
                      const struct line *line, struct source *out)
{
    struct test_try *test = NULL;

    if (str_eq(word, S("RUN"))) {
        /* A second mark shows that the first was no quotation. */
        session->is_certain |= session->has_banner;
        session->has_banner = true;
        session->depth++;
        session->end = session->likely_end = END_UNSEEN;
        test = session_add_case(sessions, session, name, (struct rerun){"go test -run ", true},
                                line, out);
    } else if (str_eq(word, S("PAUSE"))) {
        session->has_paused = true;
    } else if (str_eq(word, S("CONT"))) {
        session->place = IN_PARALLEL;
    }
    session_enter(session, session->place == IN_TURN ? test : NULL, line->number, out);
}

/* "--- PASS: TestCart (0.00s)", indented for subtests. */
static void read_outcome(struct sessions *sessions, struct session *session, str word, str name,
                         const struct line *line, struct source *out)
{
    struct test_try *test = session_open_case(sessions, session, name);

    if (!test)
        return;
    session->is_certain = true;
    session->depth -= session->depth > 0;
    /* Its output may have had the marks of a child that never ended. */
    if (session->place == IN_TURN && !session->has_paused && !str_contains(name, S("/")))
        session->depth = 0;
    session_enter(session, NULL, line->number, out);
    session_end_case(session, test,
                     str_eq(word, S("PASS"))   ? END_PASSED
                     : str_eq(word, S("SKIP")) ? END_SKIPPED
                                               : END_FAILED,
                     line, out);
}

static void end_program(struct sessions *sessions, struct session *session, const struct line *line,
                        struct source *out)
{
    static const enum end ends[] = {[IN_TURN] = END_DIED,
                                    [IN_PARALLEL] = END_DIED,
                                    [TIMED_OUT] = END_TIMED_OUT,
                                    [SAID_PASS] = END_PASSED,
                                    [SAID_FAIL] = END_FAILED};

    session->is_certain = true;
    session_end(sessions, session, ends[session->place], line, out);
}

/* What a case logs is indented, and may quote the marks of another run. */
static bool find_mark(str *text, str words)
{
    return !char_is_blank(*text->ptr) && mark_find_outside_prose(text, words);
}

static bool take_package(str text, str *word, str *name)
{
    if (memchr(text.ptr, '\t', text.len) && !find_mark(&text, S("ok  \t")))
        find_mark(&text, S("FAIL\t"));
    return (*text.ptr == 'o' || *text.ptr == 'F') && pattern_take(&text, "%w %w ", word, name) &&
           (str_eq(*word, S("ok")) || str_eq(*word, S("FAIL"))) &&
           (pattern_take(&text, "%fs", NULL) || str_starts(text, S("(cached)")));
}

/* "ok  \texample.com/shop\t0.002s", or the same with "FAIL". */
static bool read_package(struct go_state *state, struct session *session, const struct line *line,
                         struct source *out)
{
    str word, name;

    if (!take_package(line->text, &word, &name))
        return false;
    if (str_eq(word, S("ok")))
        session->place = SAID_PASS;
    else if (session->place == SAID_PASS || (session->likely_end != END_UNSEEN &&
                                             !str_contains(line->previous(line), S("signal: "))))
        session->place = SAID_FAIL;
    end_program(&state->sessions, session, line, out);
    if (session->place >= SAID_PASS)
        map_remove(&state->cut_packages, hash_str(0, name));
    else if (session->owns_process)
        map_add(&state->cut_packages, hash_str(0, name));
    if (session->owns_process) {
        session->process->name = source_text(out, name);
        source_leave_test(out, session->process, session->writer, line->number);
    }
    return true;
}

static bool is_dump(str text)
{
    return str_starts(text, S("goroutine ")) && str_ends(text, S("]:"));
}

/* A case may print these words too, but the program only does when no case is running. */
static bool read_last_word(struct session *session, str text)
{
    bool is_pass = str_ends(text, S("PASS"));
    /* gotestsum prints the marks of failed cases, and a last word of its own. */
    bool is_done = str_starts(text, S("DONE "));

    if (!is_done && (session->depth || !(is_pass || str_ends(text, S("FAIL")))))
        return false;
    session->end = is_pass ? END_PASSED : END_FAILED;
    if (is_done || text.len == strlen("PASS")) {
        session->place = is_pass ? SAID_PASS : SAID_FAIL;
        session->is_certain = true;
    } else {
        session->likely_end = session->end;
    }
    return true;
}

static void read_other(struct go_state *state, struct session *session, const struct line *line,
                       struct source *out)
{
    str text = line->text;

    if (read_package(state, session, line, out) || read_last_word(session, text) ||
        session->place >= SAID_PASS)
        return;
    if (line->triggers && find_mark(&text, TIME_OUT))
        session->place = TIMED_OUT;
    if (str_starts(text, S("panic: ")) || str_starts(text, S("fatal error: ")) || is_dump(text)) {
        session->is_certain = session->has_banner = true;
        session->end = session->likely_end = END_UNSEEN;
    }
}

static struct test_try *add_package(struct go_state *state, str name, enum end end,
                                    const struct line *line, struct source *out)
{
    struct test_try *package =
        process_add(out, name, FORM_SESSION, (struct rerun){0}, line->number);

    package->end = end;
    if (end == END_PASSED)
        map_remove(&state->cut_packages, hash_str(0, name));
    else
        map_add(&state->cut_packages, hash_str(0, name));
    return package;
}

/* `go test` repeats "FAIL" after its last package. */
static bool is_last_word_of_go(const struct line *line)
{
    str before = str_eq(line->text, S("FAIL")) ? line->previous(line) : S("");

    return str_contains(before, S("FAIL\t")) || str_contains(before, S("ok  \t")) ||
           str_contains(before, S("?   \t"));
}

static void end_unmarked(struct go_state *state, str word, str name, const struct line *line,
                         struct source *out)
{
    if (str_eq(word, S("ok"))) {
        if (map_get(&state->cut_packages, hash_str(0, name)) != MAP_ABSENT)
            add_package(state, name, END_PASSED, line, out);
    } else if (state->unmarked_end == END_FAILED) {
        process_add_unnamed(out, END_UNSEEN, line->number);
    } else if (end_is_early(state->unmarked_end)) {
        add_package(state, name, state->unmarked_end, line, out);
    } else {
        add_package(state, name, END_DIED, line, out)->how_it_ended = NO_LAST_WORD;
    }
    state->unmarked_end = END_UNSEEN;
    state->is_awake = true;
}

/* A package that `go test` calls failed has died, unless its program came to its last word. */
static void read_unmarked(struct go_state *state, const struct line *line, struct source *out)
{
    str text = line->text, word, name;

    if (line->triggers && find_mark(&text, TIME_OUT))
        state->unmarked_end = END_TIMED_OUT;
    else if (str_starts(text, S("signal: ")) || str_starts(text, S("panic: ")))
        state->unmarked_end = MAX(state->unmarked_end, END_DIED);
    else if (line->triggers && str_contains(text, S("--- FAIL: ")))
        state->unmarked_end = END_NOT_PASSED;
    else if (str_eq(text, S("PASS")) || str_eq(text, S("FAIL")) ||
             (state->unmarked_end == END_NOT_PASSED && str_ends(text, S("FAIL"))))
        state->unmarked_end = is_last_word_of_go(line) ? END_UNSEEN : END_FAILED;
    else if (take_package(text, &word, &name) && !process_is_in_case(out, line->number))
        end_unmarked(state, word, name, line, out);
}

static bool find_turn(str text, str *word, str *name)
{
    return !char_is_blank(*text.ptr) && mark_find(&text, S("=== ")) &&
           pattern_take(&text, "=== %w %w%$", word, name);
}

static bool find_outcome(str text, str *word, str *name)
{
    return mark_find(&text, S("--- ")) &&
           pattern_take(&text, "--- %s: %w (%fs)%$", word, name, NULL);
}

/* "FAIL\texample.com/shop [build failed]": none of its cases ran. */
static bool read_unbuilt(struct go_state *state, const struct line *line, struct source *out)
{
    str text = line->text, name;

    if (!(str_take_suffix(&text, S(" [build failed]")) ||
          str_take_suffix(&text, S(" [setup failed]"))) ||
        !pattern_take(&text, "FAIL %w%$", &name) || source_test_at(out, line->number))
        return false;
    process_not_started(add_package(state, name, END_DIED, line, out));
    return true;
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct go_state *state = context;
    struct sessions *sessions = &state->sessions;
    struct session *session = session_find(sessions, line, out);
    str text = line->text, word, name;
    bool is_turn = line->triggers && find_turn(text, &word, &name);
    bool is_outcome = line->triggers && session && !is_turn && find_outcome(text, &word, &name);

    /* Test programs that run by themselves are never named. */
    if (session && is_turn && session->place >= SAID_PASS) {
        end_program(sessions, session, line, out);
        session = NULL;
    }
    if (!session && is_turn)
        session = session_begin(sessions, S(""), line, out);
    if (is_turn)
        read_turn(sessions, session, word, name, line, out);
    else if (is_outcome)
        read_outcome(sessions, session, word, name, line, out);
    else if (session)
        read_other(state, session, line, out);
    else if (!line->triggers || !read_unbuilt(state, line, out))
        read_unmarked(state, line, out);
    /* Any table may have "fail" before a tab, and a long one should stay fast. */
    state->is_awake |= line->triggers != PACKAGE_TRIGGER;
    return sessions->open_count || state->is_awake ? WANT_NEXT_LINE : WANT_TRIGGER;
}

static bool wakes(str head)
{
    return str_contains(head, S("FAIL\t")) || str_contains(head, S("ok  \t"));
}

static void on_finish(void *context, struct source *out)
{
    struct go_state *state = context;

    sessions_finish(&state->sessions, out);
    map_release(&state->cut_packages);
}

const struct analyzer go_analyzer = {
    .tool = {"go"},
    .is_runner = true,
    .triggers =
        (const char *const[]){"FAIL\t", "=== RUN   ", "=== PAUSE ", "=== CONT  ", "--- PASS: ",
                              "--- FAIL: ", "--- SKIP: ", "panic: test timed out after ",
                              " [build failed]", " [setup failed]", "[no test files]", "\t(cached)",
                              " go test ", "\ngo test ", NULL},
    .state_size = sizeof(struct go_state),
    .line = on_line,
    .wakes = wakes,
    .finish = on_finish,
};
