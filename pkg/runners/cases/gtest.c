/* GoogleTest, and cmocka, which prints the same marks. It sleeps between them. */
#include "analyzers/common/death_test.h"
#include "analyzers/common/mark.h"
#include "base/pattern.h"
#include "runners/cases/session.h"

/* Programs that run at once on one stream mix their marks, and then no case gets the lines. */
enum gtest_place { IN_TURN, MIXED };

struct gtest_state {
    struct sessions sessions;
    bool has_brief_failure;
};

/* "Boxes/Sizes.Fit/1" and "Typed/0.Holds" run Sizes_Fit_Test and Typed_Holds_Test. */
static const char *function_of(struct source *out, str name)
{
    str suite, test, first, second;

    if (!str_cut(name, S("."), &suite, &test))
        return source_text(out, name);
    test = str_take_field(&test, '/');
    if (str_cut(suite, S("/"), &first, &second)) {
        bool is_type_index = second.len && char_is_digit(*second.ptr);

        suite = is_type_index ? first : str_take_field(&second, '/');
    }
    return source_format(out, "%.*s_%.*s_Test::TestBody", STR_ARG(suite), STR_ARG(test));
}

/* The marks are then also those of the program that began before, so it surely runs. */
static void note_mixing(struct session *session)
{
    if (session->place != MIXED && session->earlier)
        session->earlier->is_certain = true;
    session->place = MIXED;
}

static void begin_case(struct sessions *sessions, struct session *session, str name,
                       const struct line *line, struct source *out)
{
    const char *program = session->process->command.program;
    struct test_try *test = session_add_case(sessions, session, name, (struct rerun){0}, line, out);

    if (!session->rerun) {
        const char *quoted = rerun_command(out, (struct rerun){""}, str_of(program));

        session->rerun = source_format(out, "%s --gtest_filter=", quoted ? quoted : "TEST_PROGRAM");
    }
    if (session->entered)
        note_mixing(session);
    session->is_certain |= session->has_banner;
    test->function = function_of(out, name);
    /* cmocka's names have no dot, and its programs no such option. */
    if (str_contains(name, S(".")))
        test->rerun = rerun_command(out, (struct rerun){session->rerun}, str_of(test->name));
    session_enter(session, session->place == MIXED ? NULL : test, line->number, out);
}

/* "[  FAILED  ] Boxes/Sizes.Fit/1, where GetParam() = 2 (0 ms)", perhaps after other output. */
static void read_case_end(struct sessions *sessions, struct session *session,
                          const struct line *line, struct source *out)
{
    static const struct {
        str mark;
        enum end end;
    } ends[] = {{S_INIT("[       OK ] "), END_PASSED},
                {S_INIT("[  FAILED  ] "), END_FAILED},
                {S_INIT("[  SKIPPED ] "), END_SKIPPED},
                {S_INIT("[  ERROR   ] "), END_FAILED}};
    str name;

    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (!str_cut(line->text, ends[i].mark, NULL, &name))
            continue;
        str_cut(name, S(", where "), &name, NULL);
        if (str_ends(name, S(" ms)")))
            str_cut_last(name, S(" ("), &name, NULL);

        struct test_try *test = session_open_case(sessions, session, str_trim(name));
        if (!test)
            return;
        if (session->entered != test) {
            note_mixing(session);
            session_enter(session, NULL, line->number, out);
        }
        session->is_certain = true;
        session_end_case(session, test, ends[i].end, line, out);

        uint64_t death_test = death_test_key(str_of(test->function));
        if (death_test)
            source_supersede(out, death_test);
        return;
    }
}

/* "Running 9 tests from 4 test suites.", or cmocka's "group: Running 9 test(s)." */
static bool is_banner(str text)
{
    return pattern_find(&text, "Running %d test", NULL) &&
           (str_contains(text, S(" from ")) || str_starts(text, S("(s).")));
}

/* With --gtest_brief, a program prints only its failed cases and its totals. */
static void read_brief(struct gtest_state *state, const struct line *line, struct source *out)
{
    str text = line->text;

    if (process_outer_at(out, line->number) || process_is_in_case(out, line->number))
        return;
    state->has_brief_failure |= str_ends(text, S(" ms)")) && mark_find(&text, S("[  FAILED  ] "));
    if (mark_take(&text, S("[==========] ")) && str_contains(text, S(" ran"))) {
        process_add_unnamed(out, state->has_brief_failure ? END_FAILED : END_PASSED, line->number);
        state->has_brief_failure = false;
    }
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct gtest_state *state = context;
    struct sessions *sessions = &state->sessions;
    struct session *session = session_find(sessions, line, out);
    str text = line->text, rest;

    if (!session)
        read_brief(state, line, out);
    if (str_cut(text, S("[ RUN      ] "), NULL, &rest) && (rest = str_trim(rest)).len) {
        /* Amid other text it is a quotation, unless a program is known to run. */
        if (!session && str_starts(text, S("[ RUN")))
            session = session_begin(sessions, S(""), line, out);
        if (session)
            begin_case(sessions, session, rest, line, out);
    } else if (str_cut(text, S("[==========] "), NULL, &rest)) {
        if (is_banner(rest))
            session_begin(sessions, S(""), line, out)->has_banner = true;
        else if (session && (str_contains(rest, S(" ran")) || str_contains(rest, S(" run."))))
            session_end(sessions, session, END_PASSED, line, out);
    } else if (session && str_contains(text, S("[----------] Global test environment set-up"))) {
        session->is_certain = true;
    } else if (session) {
        read_case_end(sessions, session, line, out);
    }
    return WANT_TRIGGER;
}

static void on_finish(void *context, struct source *out)
{
    sessions_finish(&((struct gtest_state *)context)->sessions, out);
}

const struct analyzer gtest_analyzer = {
    .tool = {"gtest"},
    .is_runner = true,
    .triggers =
        (const char *const[]){"[ RUN      ] ", "    OK ] ", "[  FAILED  ] ", "[  SKIPPED ] ",
                              "[  ERROR   ] ", "=======] Running ", " test(s).",
                              "] Global test environment set-up", " suites ran", " suite ran",
                              " cases ran", " case ran", " test(s) run.", NULL},
    .state_size = sizeof(struct gtest_state),
    .line = on_line,
    .finish = on_finish,
};
