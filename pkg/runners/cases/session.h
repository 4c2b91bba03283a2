/*
 * For runners whose tests are cases in one process. A session is one run of such a program. Its
 * process is the test of an outer runner, such as CTest, or else a try of its own.
 *
 *   session_begin                          at the program's first line
 *   session_find                           for each later line of the same writer
 *   session_add_case ... session_end_case  for each case
 *   session_end                            at the program's last line
 *   sessions_finish                        at the end of the log
 */
#ifndef MEMGATE_RUNNERS_SESSION_H
#define MEMGATE_RUNNERS_SESSION_H

#include "runners/process.h"

struct session {
    struct test_try *process;
    bool owns_process;
    uint64_t writer;
    /* Set by the reader once the lines are surely its runner's. Only then is a lost end a fault. */
    bool is_certain;
    bool has_banner; /* Set by the reader if the log has the start, so that it should have the end.
                      */
    bool has_ended, has_failure;
    enum end end;
    size_t cases, cases_run_again;
    struct test_try *entered; /* The case that gets the lines. */
    struct session *earlier;  /* Of the same writer. */
    /* Set by the reader when a word that may be the entered case's outcome touches other output. */
    enum end likely_end;
    /* For the reader to use. */
    const char *rerun;
    int place, depth;
    bool has_paused;
    enum end interruption;
};

struct session_case {
    struct test_try *test;
    struct session *session;
    uint64_t key;
};

/* Zero is empty. */
struct sessions {
    struct arena arena;
    VEC(struct session *) all;
    struct map latest; /* From a writer into `all`. */
    VEC(struct session_case) cases;
    struct map latest_cases; /* From a writer and a name into `cases`. */
    size_t open_count;       /* Of sessions. */
};

/* `name` may be empty. */
struct session *session_begin(struct sessions *sessions, str name, const struct line *line,
                              struct source *out);
/* The writer's latest session that has not ended, or NULL. */
struct session *session_find(struct sessions *sessions, const struct line *line,
                             struct source *out);
/* With END_PASSED, a failed case makes it END_FAILED. */
void session_end(struct sessions *sessions, struct session *session, enum end end,
                 const struct line *line, struct source *out);

struct test_try *session_add_case(struct sessions *sessions, struct session *session, str name,
                                  struct rerun rerun, const struct line *line, struct source *out);
/* Gives this line and the next to a case, or with NULL to the process. */
void session_enter(struct session *session, struct test_try *test, int64_t line,
                   struct source *out);
/* The session's latest case of this name, or NULL. */
struct test_try *session_find_case(const struct sessions *sessions, const struct session *session,
                                   str name);
/* The case of this name that has not ended, or NULL. */
struct test_try *session_open_case(const struct sessions *sessions, const struct session *session,
                                   str name);
/* `line` is the case's last. */
void session_end_case(struct session *session, struct test_try *test, enum end end,
                      const struct line *line, struct source *out);
/* `line` shows that the program went on, so any entered case has had its likely end. */
void session_end_entered(struct session *session, const struct line *line, struct source *out);

void sessions_finish(struct sessions *sessions, const struct source *out);

#endif
