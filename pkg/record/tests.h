/* Sorts the programs of a run into tests. */
#ifndef MEMGATE_RECORD_TESTS_H
#define MEMGATE_RECORD_TESTS_H

#include "model/evidence.h"
#include "record/history.h"

struct test {
    /* NULL for a program that no runner started. That and its children are a subject too. */
    const char *name;
    const struct program *first;
    size_t job;        /* A run of a test has the same as the failed one that it repeats. */
    const char *rerun; /* The command that runs it alone, quoted for a shell; or NULL. */
    enum end stated;   /* By automake. */
    str cases;         /* The lines that mark its cases. */
    size_t number;     /* Its place among the history's tests. */
};

/* Sets history->tests, and each program's test. */
void tests_name(struct history *history, const struct workspace *workspace,
                const struct record_request *request);

/* Whether it is one of the project's, and no script or fork. */
bool program_is_chosen(const struct program *program);

#endif
