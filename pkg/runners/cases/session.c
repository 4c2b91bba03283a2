#include "runners/cases/session.h"

#include "base/hash.h"

/* A case has this as its `how_it_ended` until its end is seen. */
static const char unended[] = "began and never ended";

static struct session *latest_of(const struct sessions *sessions, uint64_t writer)
{
    size_t index = map_get(&sessions->latest, writer);

    return index == MAP_ABSENT ? NULL : sessions->all.items[index];
}

/* An outer runner may have gone on to its next test, which has the same writer. */
static bool is_current(const struct session *session, const struct test_try *outer)
{
    return session->owns_process ? !outer : session->process == outer;
}

struct session *session_find(struct sessions *sessions, const struct line *line, struct source *out)
{
    struct session *latest = latest_of(sessions, line->origin);

    if (!latest)
        return NULL;
    while (latest->earlier && latest->earlier->has_ended)
        latest->earlier = latest->earlier->earlier;

    struct session *session = latest->has_ended ? latest->earlier : latest;
    return session && is_current(session, process_outer_at(out, line->number)) ? session : NULL;
}

struct session *session_begin(struct sessions *sessions, str name, const struct line *line,
                              struct source *out)
{
    struct session *session = arena_new(&sessions->arena, struct session, 1);
    struct test_try *outer = process_outer_at(out, line->number);

    *session =
        (struct session){outer, !outer, line->origin, .earlier = session_find(sessions, line, out)};
    if (session->owns_process) {
        session->process = source_add_test(out, name, false, line->number);
        session->process->output = OUTPUT_WHOLE;
        source_enter_test(out, session->process, line->origin, line->number);
    }
    map_put(&sessions->latest, line->origin, sessions->all.count);
    vec_push(&sessions->all, session);
    sessions->open_count++;
    return session;
}

static bool ran_to_end(enum end end)
{
    return end_is_reached(end) || end == END_SKIPPED;
}

void session_end(struct sessions *sessions, struct session *session, enum end end,
                 const struct line *line, struct source *out)
{
    if (ran_to_end(end))
        session_enter(session, NULL, line->number, out);
    sessions->open_count -= !session->has_ended;
    session->has_ended = true;
    session->end = end == END_PASSED && session->has_failure ? END_FAILED : end;
}

static uint64_t key_of(const struct session *session, str name)
{
    return hash_str(session->writer, name);
}

struct test_try *session_add_case(struct sessions *sessions, struct session *session, str name,
                                  struct rerun rerun, const struct line *line, struct source *out)
{
    struct test_try *test = source_add_test(out, name, true, line->number);

    test->process = session->process;
    test->output = OUTPUT_WHOLE;
    test->how_it_ended = unended;
    test->rerun = rerun_command(out, rerun, str_of(test->name));
    map_put(&sessions->latest_cases, key_of(session, name), sessions->cases.count);
    vec_push(&sessions->cases, (struct session_case){test, session, key_of(session, name)});
    session->cases++;
    return test;
}

void session_enter(struct session *session, struct test_try *test, int64_t line, struct source *out)
{
    if (test) {
        const struct test_try *process = test->process;

        source_enter_test(out, test, session->writer, line);
        test->process = process;
    } else if (session->entered) {
        source_leave_test(out, session->entered, session->writer, line - 1);
    }
    session->entered = test;
}

struct test_try *session_find_case(const struct sessions *sessions, const struct session *session,
                                   str name)
{
    size_t index = map_get(&sessions->latest_cases, key_of(session, name));

    return index != MAP_ABSENT && sessions->cases.items[index].session == session
               ? sessions->cases.items[index].test
               : NULL;
}

struct test_try *session_open_case(const struct sessions *sessions, const struct session *session,
                                   str name)
{
    size_t index = map_get(&sessions->latest_cases, key_of(session, name));
    struct test_try *test = index == MAP_ABSENT ? NULL : sessions->cases.items[index].test;

    return test && test->how_it_ended == unended ? test : NULL;
}

static void set_case_end(struct session *session, struct test_try *test, enum end end)
{
    test->end = end;
    test->how_it_ended = NULL;
    session->has_failure |= end >= END_FAILED;
}

void session_end_case(struct session *session, struct test_try *test, enum end end,
                      const struct line *line, struct source *out)
{
    set_case_end(session, test, end);
    if (session->entered == test)
        session_enter(session, NULL, line->number + 1, out);
}

void session_end_entered(struct session *session, const struct line *line, struct source *out)
{
    if (session->entered)
        set_case_end(session, session->entered, session->likely_end);
    session->likely_end = END_UNSEEN;
    session_enter(session, NULL, line->number, out);
}

/* Whether the log shows that the program stopped early, and is not just a part or a quotation. */
static bool was_cut_short(const struct session *session)
{
    return !ran_to_end(session->end) && session->is_certain &&
           session->process->output == OUTPUT_WHOLE;
}

static void settle_process(const struct session *session)
{
    struct test_try *process = session->process;
    bool has_died = was_cut_short(session) && (session->has_banner || session->has_ended);
    bool has_failed = process->end == END_FAILED || process->end == END_NOT_PASSED;

    /* The gate knows a later try by its name. Without one, the same cases show it. */
    if (has_died && !process->name && session->cases && session->cases_run_again == session->cases)
        return;
    if (has_died && (session->owns_process || has_failed)) {
        process->end = session->has_ended ? session->end : END_DIED;
        process->how_it_ended = session->has_ended ? NULL : "did not come to its end";
    } else if (session->owns_process ? session->is_certain
                                     : has_failed && session->end == END_FAILED) {
        process->end = session->end;
    }
}

static bool breaks_off_in(const struct session *session, const struct source *out)
{
    if (session->owns_process || session->process->end != END_UNSEEN)
        return false;
    VEC_EACH (const struct problem, problem, &out->problems) {
        if (problem->kind == PROBLEM_TRUNCATED)
            return true;
    }
    return false;
}

static void settle_case(struct test_try *test, const struct session *session,
                        const struct source *out)
{
    const struct test_try *process = test->process;

    test->form = process->form;
    test->job = process->job;
    if (process->output != OUTPUT_WHOLE)
        test->output = OUTPUT_ABSENT;
    if (test->how_it_ended != unended)
        return;
    /* The cut may be within its name. */
    if (process->output == OUTPUT_CUT)
        test->name = test->function = test->rerun = NULL;
    if (was_cut_short(session) && !breaks_off_in(session, out))
        test->end =
            process->end == END_TIMED_OUT || process->end == END_SKIPPED ? process->end : END_DIED;
    test->is_expected = process->is_expected;
    test->how_it_ended = test->end == END_DIED ? unended : NULL;
}

void sessions_finish(struct sessions *sessions, const struct source *out)
{
    VEC_EACH (const struct session_case, entry, &sessions->cases) {
        const struct session *last =
            sessions->cases.items[map_get(&sessions->latest_cases, entry->key)].session;

        entry->session->cases_run_again += last != entry->session && ran_to_end(last->end);
    }
    VEC_EACH (struct session *const, session, &sessions->all)
        settle_process(*session);
    VEC_EACH (const struct session_case, entry, &sessions->cases)
        settle_case(entry->test, entry->session, out);
    arena_release(&sessions->arena);
    vec_release(&sessions->all);
    map_release(&sessions->latest);
    vec_release(&sessions->cases);
    map_release(&sessions->latest_cases);
}
