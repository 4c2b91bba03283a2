/* cargo test, and Rust's test programs by themselves. */
#include "analyzers/common/mark.h"
#include "base/pattern.h"
#include "runners/cases/session.h"

#define DEATH S("  process didn't exit successfully: ")

struct cargo_state {
    struct sessions sessions;
    /* The last to print its totals. A leak report may still follow. */
    struct session *exiting;
};

static void leave_process(struct session *session, int64_t line, struct source *out)
{
    if (session->owns_process && session->process == process_at(out, line + 1))
        source_leave_test(out, session->process, session->writer, line);
}

/* "     Running unittests src/lib.rs (target/debug/deps/shop-507999230d6984fa)" */
static bool read_program(struct cargo_state *state, const struct line *line, struct source *out)
{
    str text = line->text, file, program, target;
    const char *name;

    if (pattern_take(&text, " Doc-tests %w%$", &target)) {
        name = source_format(out, "%.*s doc-tests", STR_ARG(target));
        program = S("");
    } else if (pattern_take(&text, " Running %s.rs (%s)%$", &file, &program)) {
        target = program_without_build_hash(str_base_name(program));
        str_take(&file, S("unittests "));
        name = source_format(out, "%.*s (%.*s.rs)", STR_ARG(target), STR_ARG(file));
    } else {
        return false;
    }

    struct session *session = session_begin(&state->sessions, str_of(name), line, out);
    if (session->owns_process)
        session->process->command = source_command_name(out, program, S(""));
    return true;
}

static enum end end_of(str text)
{
    text = str_trim(text);
    if (str_eq(text, S("ok")) || str_starts(text, S("bench:")))
        return END_PASSED;
    if (str_eq(text, S("FAILED")))
        return END_FAILED;
    return str_eq(text, S("ignored")) || str_starts(text, S("ignored, ")) ? END_SKIPPED
                                                                          : END_UNSEEN;
}

/* The last two parts of its path in a stack, which starts with the name of the crate. */
static const char *function_of(struct source *out, const struct session *session, str name)
{
    str module, crate = str_of(session->process->command.program);

    if (!str_cut_last(name, S("::"), &module, NULL))
        return source_format(out, "%.*s::%.*s", STR_ARG(crate), STR_ARG(name));
    if (str_cut_last(module, S("::"), &module, NULL))
        name = str_skip(name, module.len + 2);
    return source_text(out, name);
}

/* The same word may touch a case's own output. A failure outweighs any later "ok". */
static void note_likely_end(struct session *session, str text)
{
    text = str_trim(text);
    if (str_starts(text, S("FAILED")) || str_ends(text, S("FAILED")))
        session->likely_end = END_FAILED;
    else if (session->likely_end == END_UNSEEN &&
             (str_starts(text, S("ok")) || str_ends(text, S("ok"))))
        session->likely_end = END_PASSED;
}

/* Behind other text, "test cart::adds ..." must have a name of one word, and a trigger or an
 * outcome. */
static bool take_case(str *text, bool has_trigger, str *name)
{
    str before, after;

    if (str_take(text, S("test ")))
        return str_cut(*text, S(" ..."), name, text);
    if (!has_trigger && !str_ends(*text, S("ok")) && !str_ends(*text, S("FAILED")) &&
        !str_ends(*text, S("ignored")))
        return false;
    for (str rest = *text; str_cut(rest, S("test "), &before, &rest);) {
        after = rest;
        *name = str_take_word(&after);
        str_take(&after, S(" - should panic"));
        /* Prose has these words too: "running test one ...". */
        if (str_take(&after, S(" ...")) &&
            (!str_ends(before, S(" ")) || str_ends(before, S(".. ")) ||
             str_contains(*name, S("::")))) {
            *text = after;
            return true;
        }
    }
    return false;
}

/* "test cart::adds ... ok". On one thread the name comes first, and the case's output follows. */
static void read_case(struct cargo_state *state, struct session *session, const struct line *line,
                      struct source *out)
{
    str text = line->text, name;

    if (take_case(&text, line->triggers != 0, &name)) {
        str_take_suffix(&name, S(" - should panic"));
        /* A doc-test's name ends in its line, which any edit moves. */
        str_cut(name, S(" (line "), &name, NULL);
        session_end_entered(session, line, out);

        struct test_try *test = session_add_case(&state->sessions, session, name,
                                                 (struct rerun){"cargo test "}, line, out);
        test->function = function_of(out, session, name);
        session->is_certain = true;
        session_enter(session, test, line->number, out);
    }
    if (session->entered && end_of(text) != END_UNSEEN)
        session_end_case(session, session->entered, end_of(text), line, out);
    else if (session->entered)
        note_likely_end(session, text);
}

/* "test result: ok. 4 passed; 0 failed" */
static bool take_totals(str *text)
{
    return mark_take(text, S("test result: ")) &&
           (str_starts(*text, S("ok.")) || str_starts(*text, S("FAILED.")));
}

/* Whether this can be what a checker, or cargo, prints once the program's own output is over. */
static bool may_follow_totals(str text)
{
    return strchr("= <-", *text.ptr) || str_contains(text, S("leak")) ||
           str_starts(text, S("SUMMARY: ")) || str_starts(text, S("Suppressions used"));
}

/* Cargo's lines and the program's come through two pipes, so the next name may come too soon. */
static struct session *running_session(struct session *session)
{
    if (session && !session->has_banner && session->earlier)
        return session->earlier->has_banner && !session->earlier->has_ended ? session->earlier
                                                                            : session;
    return session;
}

static void read_program_line(struct cargo_state *state, struct session *session,
                              const struct line *line, struct source *out)
{
    str text = line->text;

    if (line->triggers && take_totals(&text)) {
        session->is_certain = true;
        session_end_entered(session, line, out);
        session_end(&state->sessions, session, str_starts(text, S("ok")) ? END_PASSED : END_FAILED,
                    line, out);
        state->exiting = session;
    } else if (line->triggers && mark_find(&text, DEATH)) {
        session->is_certain |= session->has_banner || str_contains(text, S("(signal: "));
        session_end(&state->sessions, session, END_DIED, line, out);
        leave_process(session, line->number, out);
    } else if (session->has_banner) {
        read_case(state, session, line, out);
    }
}

/* "running 5 tests" */
static bool is_banner(str text)
{
    return *text.ptr == 'r' && pattern_take(&text, "running %d test", NULL) &&
           (!text.len || str_eq(text, S("s")));
}

/*
 * The banner's words are too common to wake a reader. So without cargo's own line, a program shows
 * by its first case, or with `cargo test -q` by its totals or its death.
 */
static struct session *begin_unnamed(struct cargo_state *state, const struct line *line,
                                     struct source *out)
{
    str text = line->text, name;
    bool is_case = take_case(&text, line->triggers != 0, &name) &&
                   str_starts(line->previous(line), S("running "));

    text = line->text;

    bool has_ended = mark_find(&text, DEATH) && str_cut(text, S(" --quiet` ("), NULL, &text);
    /* Nothing shows whether a program that exits has run all its cases. */
    if (has_ended && str_starts(text, S("exit status")) && !process_outer_at(out, line->number))
        process_not_passed(process_add_unnamed(out, END_UNSEEN, line->number),
                           "run `cargo test` without -q");
    if (!is_case && !(has_ended ? str_starts(text, S("signal: ")) : take_totals(&text)))
        return NULL;

    struct session *session = session_begin(&state->sessions, S(""), line, out);
    session->has_banner = true;
    return session;
}

static void read_line(struct cargo_state *state, const struct line *line, struct source *out)
{
    if (state->exiting && line->origin == state->exiting->writer &&
        !may_follow_totals(line->text)) {
        leave_process(state->exiting, line->number - 1, out);
        state->exiting = NULL;
    }
    if (line->triggers && read_program(state, line, out))
        return;

    struct session *session = session_find(&state->sessions, line, out);
    if (is_banner(line->text)) {
        /* Other programs print these words too, so without cargo's line a case must follow. */
        if (session && !session->has_banner)
            session->is_certain = true;
        else
            session = session_begin(&state->sessions, S(""), line, out);
        session->has_banner = true;
    } else if (session || (line->triggers && (session = begin_unnamed(state, line, out)))) {
        read_program_line(state, running_session(session), line, out);
    }
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct cargo_state *state = context;
    struct line first = *line, last = *line;

    /* A program that exits in the midst of a case leaves that line open for cargo's next. */
    if (line->triggers && !mark_find(&last.text, S("     Running ")))
        mark_find(&last.text, S("   Doc-tests "));
    first.text.len -= last.text.len;
    first.triggers = 0;
    if (str_trim(first.text).len) {
        read_line(state, &first, out);
        read_program(state, &last, out);
    } else {
        read_line(state, line, out);
    }
    return state->sessions.open_count || state->exiting ? WANT_NEXT_LINE : WANT_TRIGGER;
}

static void on_finish(void *context, struct source *out)
{
    sessions_finish(&((struct cargo_state *)context)->sessions, out);
}

const struct analyzer cargo_analyzer = {
    .tool = {"cargo"},
    .is_runner = true,
    .triggers = (const char *const[]){"     Running ", "   Doc-tests ", "test tests::", "::tests::",
                                      "didn't exit successfully", "test result: ", NULL},
    .state_size = sizeof(struct cargo_state),
    .line = on_line,
    .finish = on_finish,
};
