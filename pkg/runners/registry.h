/*
 * Every reader of a test runner. Each defines `const struct analyzer NAME_analyzer`. They see a
 * line, and finish, in this order, so one that can hold another's output comes before it.
 */
#ifndef MEMGATE_RUNNERS_REGISTRY_H
#define MEMGATE_RUNNERS_REGISTRY_H

/* clang-format off */
#define RUNNERS(X) \
    X(ctest_xml) \
    X(junit) \
    X(meson_json) \
    X(go_json) \
    X(bazel) \
    X(ctest_log) \
    X(meson_log) \
    X(ctest_console) \
    X(meson_console) \
    X(automake) \
    X(shell) \
    X(pytest) \
    X(cargo) \
    X(go) \
    X(gtest) \
    X(no_tests) \
    /* end */
/* clang-format on */

#endif
