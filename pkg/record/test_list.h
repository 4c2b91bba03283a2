/* CTest and Meson tell their tests no names. Their lists do, by each test's command and folder. */
#ifndef MEMGATE_RECORD_TEST_LIST_H
#define MEMGATE_RECORD_TEST_LIST_H

#include "record/history.h"

struct listed_test {
    const char *name;     /* As the runner prints it. */
    const char *selector; /* As its command line takes it. */
    const char *folder;
    str variable_keys;
    size_t word_count;
    size_t next; /* Of those with the same command, or MAP_ABSENT. */
    size_t runs, passes;
};

/* Start from {arena}, which gets the texts. */
struct test_list {
    struct arena *arena;
    VEC(struct listed_test) tests;
    struct map by_command; /* The last of each. */
    struct map suites;
};

/* Asks the runner. The list stays empty if that fails. */
void test_list_load(struct test_list *list, const struct program *runner,
                    const struct workspace *workspace);
/* The test that a runner's child is, or NULL. */
struct listed_test *test_list_find(struct test_list *list, const struct program *child);
void test_list_release(struct test_list *list);

/* The value of one of a runner's options, or NULL. */
const char *runner_option(const struct program *runner, const char *name);

#endif
