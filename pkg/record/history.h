/* What the events tell: each program that was executed, each fork, and what became of them. */
#ifndef MEMGATE_RECORD_HISTORY_H
#define MEMGATE_RECORD_HISTORY_H

#include "base/map.h"
#include "record/events.h"
#include "record/launch.h"
#include "record/workspace.h"

enum { STATUS_UNSEEN = -1 };

enum exit_way {
    EXIT_UNSEEN,
    EXIT_ORDERLY,
    EXIT_ABRUPT,   /* By _exit. */
    EXIT_REPLACED, /* By exec. */
};

enum check_result { CHECK_UNSEEN, CHECK_OFF, CHECK_DONE, CHECK_BY_VALGRIND };

/* A process, from its fork or exec to its next exec or its end. Slices hold fields of events. */
struct program {
    int pid;
    struct program *parent; /* What it was forked from or replaced; NULL if that is not known. */
    bool is_fork;           /* Then it has the path, key, watch and reports of its parent. */
    const char *path;
    enum watch watch;
    uint64_t arguments_key;
    const char *reports; /* How the names of its sanitizer's files start, or "". */
    bool is_death_test;  /* The child of one. */

    /* Of a runner's child: where it started, and a key for each argument and variable. */
    const char *folder;
    str argument_keys, variable_keys;
    /* Of a runner. */
    enum runner runner;
    const char *build;
    str options;

    enum exit_way exit;
    int status; /* Of its process, as `wait` gives it; or STATUS_UNSEEN. */
    uint64_t resident_peak_bytes;
    enum check_result leak_check;
    str heap, bad_free, forked_at;
    VEC(char *) report_files;

    struct test *test; /* Set by tests_name; NULL if it is in none. */
};

/* Zero is empty. */
struct history {
    struct arena arena;
    struct buf events;
    VEC(struct program *) programs; /* In the order of their starts. */
    struct program *command;        /* NULL if it could not be started. */
    VEC(struct test *) tests;       /* Set by tests_name. */
    bool is_damaged;
};

bool history_read(struct history *history, const struct workspace *workspace, struct launched first,
                  struct error *err);
/* Finds the programs whose Valgrind has reported in the command's output. */
void history_read_output(struct history *history, const char *path);
void history_release(struct history *history);

/* Each gives 0 or "" past the end. */
uint64_t field_number(str *fields);
const char *field_text(str *fields);

#endif
