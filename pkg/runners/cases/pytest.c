/* pytest, also with xdist. Cases have names only with -v. */
#include "analyzers/common/mention.h"
#include "base/hash.h"
#include "base/pattern.h"
#include "runners/cases/pytest_marks.h"
#include "runners/cases/session.h"

/* With xdist a name is printed when a worker gets it, so its place among the lines means nothing.
 */
enum pytest_place { IN_TURN, IN_WORKERS, IN_REPORTS };

/* How far from "Fatal Python error" its stack may first show pytest's own code. */
enum { CRASH_STACK_LINES = 200 };
/* After this much of the cases' own output the reader sleeps, until the next name or heading. */
enum { WAKEFUL_LINES = 200 };

struct pytest_state {
    struct sessions sessions;
    struct map by_title; /* From "TestCart.test_adds" to a case's place among the source's tests. */
    struct session *quiet; /* The run of `pytest -q` that stopped early, until its totals. */
    uint64_t dead_worker;  /* A hash of its name, until the next outcome. */
    int64_t crash_line, last_mark_line;
    bool is_asleep;
};

/* The title of a case's report is its name without the path, and with dots between the parts. */
static uint64_t title_key(const struct session *session, str title, str separator)
{
    uint64_t key = session->process->number;
    str parameters = title, part;

    title = str_take_field(&parameters, '[');
    while (str_cut(title, separator, &part, &title))
        key = hash_str(key, part);
    return hash_str(hash_str(key, title), parameters);
}

static struct test_try *add_case(struct pytest_state *state, struct session *session, str name,
                                 const struct line *line, struct source *out)
{
    struct test_try *test =
        session_add_case(&state->sessions, session, name, (struct rerun){"pytest "}, line, out);

    test->output = OUTPUT_ABSENT;
    session->is_certain = true;
    str_cut(name, S("::"), NULL, &name);

    /* Two files may have a case of one name, and then its report is of neither. */
    uint64_t key = title_key(session, name, S("::"));
    map_put(&state->by_title, key, map_get(&state->by_title, key) == MAP_ABSENT ? test->number : 0);
    return test;
}

/* "PASSED    [ 50%]" follows the name, or with -s the case's own output. */
static void read_outcome(struct session *session, str text, const struct line *line,
                         struct source *out)
{
    struct test_try *test = session->entered;
    str whole = text;

    /* With -vv, an inherited case says where it comes from. */
    pattern_take(&text, " <- %w", NULL);

    enum end end = pytest_end_of(str_take_word(&text));
    text = str_trim(text);
    /* A reason or the progress may follow, but no message of a logger's "ERROR". */
    if (end == END_UNSEEN || (text.len && *text.ptr != '(' && !str_ends(text, S("]")))) {
        end = pytest_end_within(whole);
        session->likely_end = end == END_UNSEEN ? session->likely_end : end;
        return;
    }
    /* pytest shows its progress only while it captures output. */
    test->output = str_ends(text, S("]")) ? OUTPUT_ABSENT : OUTPUT_WHOLE;
    session_end_case(session, test, end, line, out);
}

/* With -s the outcome may touch the case's own output, and only what follows bears it out. */
static void end_entered_case(struct session *session, const struct line *line, struct source *out)
{
    if (session->place != IN_TURN || session->interruption != END_UNSEEN)
        return;
    if (session->entered && session->likely_end != END_UNSEEN)
        session->entered->output = OUTPUT_WHOLE;
    session_end_entered(session, line, out);
}

/* "[gw0] [ 14%] PASSED test_cart.py::test_adds" */
static bool read_worker(struct pytest_state *state, struct session *session,
                        const struct line *line, struct source *out)
{
    str text = line->text, worker, name;

    if (!str_cut(text, S("[gw"), NULL, &text) || !text.len || !char_is_digit(*text.ptr))
        return false;
    worker = str_take_field(&text, ']');
    pattern_take(&text, " [%s] ", NULL);

    enum end end = pytest_end_of(str_take_word(&text));
    text = str_trim(text);
    if (end == END_UNSEEN || !pytest_take_name(&text, &name))
        return false;
    session->place = IN_WORKERS;
    session_enter(session, NULL, line->number, out);

    struct test_try *test = session_open_case(&state->sessions, session, name);
    if (!test)
        test = add_case(state, session, name, line, out);
    /* The case that a dead worker ran is reported next, and may be run again. */
    if (end == END_FAILED && state->dead_worker == hash_str(session->writer, worker)) {
        end = END_DIED;
        session->interruption = END_UNSEEN;
    }
    state->dead_worker = 0;
    session_end_case(session, test, end, line, out);
    return true;
}

static void read_progress(struct pytest_state *state, struct session *session,
                          const struct line *line, struct source *out)
{
    str text = line->text, name;

    if ((line->triggers || *text.ptr == '[') && read_worker(state, session, line, out))
        return;
    if (pytest_take_name(&text, &name)) {
        struct test_try *test = add_case(state, session, name, line, out);

        if (session->place == IN_WORKERS)
            return;
        end_entered_case(session, line, out);
        session_enter(session, test, line->number, out);
        read_outcome(session, text, line, out);
    } else if (session->entered) {
        read_outcome(session, text, line, out);
    } else if (str_starts(text, S("scheduling tests via "))) {
        session->place = IN_WORKERS;
    } else if (str_starts(text, S("platform ")) || str_starts(text, S("collect"))) {
        session->is_certain = true;
    }
}

/* "____ TestCart.test_adds ____", under which the case's captured output stands. */
static void read_report(struct pytest_state *state, struct session *session,
                        const struct line *line, struct source *out)
{
    str title = line->text;

    /* Rows of "_ _ _" part the frames of one report. */
    if (!pytest_take_title(&title, '_') || str_starts(title, S("_ ")))
        return;
    pattern_take(&title, "ERROR at %w of ", NULL);

    size_t number = map_get(&state->by_title, title_key(session, title, S(".")));
    bool is_known = number && number != MAP_ABSENT;
    session_enter(session, is_known ? out->tests.items[number - 1] : NULL, line->number, out);
}

/* "1 failed, 4 passed in 0.02s", "no tests ran in 0.01s", "3 passed in 62.10s (0:01:02)". */
static bool is_totals(str title)
{
    return str_cut_last(title, S(" in "), NULL, &title) && pattern_take(&title, "%f s", NULL);
}

/* END_UNSEEN unless the totals start as pytest's do, and END_SKIPPED if it ran no test. */
static enum end end_of_totals(str totals)
{
    static const str counts[] = {S_INIT("failed"), S_INIT("passed"), S_INIT("skipped"),
                                 S_INIT("xfailed"), S_INIT("xpassed")};

    if (str_starts(totals, S("no tests ran")) || pattern_take(&totals, "%d deselected", NULL))
        return END_SKIPPED;

    enum end end = str_contains(totals, S(" failed")) || str_contains(totals, S(" error"))
                       ? END_FAILED
                       : END_PASSED;
    if (!pattern_take(&totals, "%d ", NULL))
        return END_UNSEEN;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (str_starts(totals, counts[i]))
            return end;
    }
    return END_UNSEEN;
}

static enum end end_of_session(const struct session *session, str totals)
{
    enum end end = session->interruption ? session->interruption : end_of_totals(totals);

    return end ? end : str_contains(totals, S(" error")) ? END_FAILED : END_PASSED;
}

/* With -q, the totals are all that shows a run. */
static void read_quiet_totals(struct pytest_state *state, const struct line *line,
                              struct source *out)
{
    enum end end = end_of_totals(line->text);

    if (end && !process_outer_at(out, line->number) && !process_is_in_case(out, line->number))
        process_add_unnamed(out, end, line->number);
    state->quiet = NULL;
}

static void read_heading(struct pytest_state *state, struct session *session, str title,
                         const struct line *line, struct source *out)
{
    bool is_banner = str_eq(title, S("test session starts"));

    if (is_banner && (!session || state->crash_line)) {
        session_begin(&state->sessions, S(""), line, out)->has_banner = true;
        state->crash_line = 0;
        state->quiet = NULL;
    } else if (!session) {
        return;
    } else if (is_banner || session->depth) {
        /* A case that runs pytest shows a whole session in its output. */
        session->depth += is_banner - is_totals(title);
    } else if (is_totals(title)) {
        session->is_certain = true;
        end_entered_case(session, line, out);
        session_end(&state->sessions, session, end_of_session(session, title), line, out);
        state->crash_line = 0;
    } else if (str_eq(title, S("FAILURES")) || str_eq(title, S("ERRORS")) ||
               str_eq(title, S("PASSES")) || str_ends(title, S(" summary")) ||
               str_eq(title, S("short test summary info"))) {
        end_entered_case(session, line, out);
        session->place = IN_REPORTS;
        session_enter(session, NULL, line->number, out);
    }
}

/* `pytest -q` has no banner, so its session is known only once it goes wrong. */
static struct session *interrupt(struct pytest_state *state, struct session *session, enum end end,
                                 const struct line *line, struct source *out)
{
    if (session) {
        session->is_certain = true;
        session->interruption = end;
        return session;
    }
    if (!state->quiet || state->quiet->process != process_at(out, line->number)) {
        state->quiet = session_begin(&state->sessions, S(""), line, out);
        state->quiet->is_certain = true;
        session_end(&state->sessions, state->quiet, end, line, out);
    }
    return state->quiet;
}

/* A case that died or hung while the session went on. Without -v, this is its first naming. */
static bool read_reported_end(struct pytest_state *state, struct session *session,
                              const struct line *line, struct source *out)
{
    str name;
    enum end end = pytest_reported_end(line->text, &name);
    struct test_try *test = session ? session->entered : NULL;

    if (end == END_UNSEEN)
        return false;
    if (name.len || !test)
        session = interrupt(state, session, end, line, out);
    if (name.len && !(test = session_find_case(&state->sessions, session, name)))
        test = add_case(state, session, name, line, out);
    if (test) {
        test->end = end;
        test->how_it_ended = NULL;
    }
    return true;
}

static bool read_early_end(struct pytest_state *state, struct session *session,
                           const struct line *line, struct source *out)
{
    bool is_in_reports = session && session->place == IN_REPORTS;
    enum end end = pytest_interruption(line->text);
    str worker;

    if (!session && process_is_in_case(out, line->number))
        return false;
    if (!is_in_reports && pytest_is_node_down(line->text, &worker)) {
        /* No later outcome may excuse an earlier death. */
        if (str_take(&worker, S("gw")) && session && session->interruption == END_UNSEEN)
            state->dead_worker = hash_str(session->writer, worker);
        end = END_DIED;
    }
    /* Within a session, the lost totals or the case's report tell of a time-out. */
    if (end == END_UNSEEN || (session && end == END_TIMED_OUT))
        return (is_in_reports || !session) && read_reported_end(state, session, line, out);
    interrupt(state, session, end, line, out);
    return true;
}

/* The stack of a dying interpreter shows that pytest ran. */
static void read_crash_stack(struct pytest_state *state, const struct line *line,
                             struct source *out)
{
    if (line->number > state->crash_line + CRASH_STACK_LINES) {
        state->crash_line = 0;
    } else if (str_contains(line->text, S("/_pytest/"))) {
        interrupt(state, NULL, END_DIED, line, out);
        state->crash_line = 0;
    }
}

/* A killed session, or a case that starts another, leaves its line open for the next heading. */
static bool read_late_heading(struct pytest_state *state, struct session *session,
                              const struct line *line, struct source *out)
{
    struct line start = *line;

    if (!str_ends(line->text, S("===")) || !str_cut(line->text, S("==="), &start.text, NULL))
        return false;

    str title = str_skip(line->text, start.text.len);
    if (mention_only(line->text, title) || !pytest_take_title(&title, '='))
        return false;
    if (session && !session->depth && session->place == IN_TURN && start.text.len)
        read_progress(state, session, &start, out);
    read_heading(state, session, title, line, out);
    return true;
}

static void read_line(struct pytest_state *state, struct session *session, const struct line *line,
                      struct source *out)
{
    bool is_nested = session && session->depth;
    str title = line->text;

    if (*title.ptr == '=' && pytest_take_title(&title, '='))
        read_heading(state, session, title, line, out);
    else if (line->triggers && (read_late_heading(state, session, line, out) ||
                                (!is_nested && read_early_end(state, session, line, out))))
        return;
    else if (!session && state->crash_line)
        read_crash_stack(state, line, out);
    else if (!session && line->triggers && is_totals(line->text))
        read_quiet_totals(state, line, out);
    else if (session && !is_nested && session->place == IN_REPORTS)
        read_report(state, session, line, out);
    else if (session && !is_nested)
        read_progress(state, session, line, out);
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct pytest_state *state = context;
    struct session *session = session_find(&state->sessions, line, out);
    size_t earlier_tests = out->tests.count;

    if (line->triggers && str_contains(line->text, S("Fatal Python error: ")))
        state->crash_line = line->number;
    if (state->is_asleep && session && session->entered && session->place == IN_TURN)
        read_outcome(session, line->previous(line), line, out);
    read_line(state, session, line, out);
    if (line->triggers || out->tests.count != earlier_tests ||
        (session && session->place == IN_REPORTS))
        state->last_mark_line = line->number;
    state->is_asleep = !(state->sessions.open_count || state->crash_line) ||
                       line->number > state->last_mark_line + WAKEFUL_LINES;
    return state->is_asleep ? WANT_TRIGGER : WANT_NEXT_LINE;
}

static void on_finish(void *context, struct source *out)
{
    struct pytest_state *state = context;

    sessions_finish(&state->sessions, out);
    map_release(&state->by_title);
}

/* clang-format off */
static const char *const triggers[] = {
    "= test session starts =", "Fatal Python error: ", ".py::test", "] node down: ",
    "===== FAILURES =", "===== ERRORS =", "===== PASSES =", "= warnings summary",
    "= short test summary",
    "! KeyboardInterrupt", " during collection !", "! _pytest.outcomes.Exit", "INTERNALERROR> T",
    "' crashed while ", "running the test CRASHE", "Failed: Timeout ", "+++ Timeout +++",
    /* The totals hold at least one of these. */
    " passed in ", " passed, ", " failed in ", " failed, ", " skipped in ", " skipped, ",
    " deselected", " xfailed", " xpassed", " error in ", " errors in ", " warning in ",
    " warnings in ", " collected in ", "no tests ran", NULL};
/* clang-format on */

const struct analyzer pytest_analyzer = {
    .tool = {"pytest"},
    .is_runner = true,
    .triggers = triggers,
    .state_size = sizeof(struct pytest_state),
    .line = on_line,
    .finish = on_finish,
};
