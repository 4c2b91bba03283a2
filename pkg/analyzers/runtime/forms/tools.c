#include "analyzers/runtime/forms/tools.h"

static const struct metric no_metrics[] = {{0}};

static const struct checker cuda = {
    .finds_errors = true,
    .traits = CHECKER_LENDS_NO_PROOF,
    .to_see_check = "run it under compute-sanitizer, with --leak-check full for leaks"};
static const struct checker dr_memory = {.finds_errors = true, .traits = CHECKER_LENDS_NO_PROOF};
static const struct checker mac_leaks = {.traits = CHECKER_LENDS_NO_PROOF};
static const struct checker mute = {
    .finds_errors = true, .traits = CHECKER_LENDS_NO_PROOF | CHECKER_HIDES_CLEAN_LEAK_CHECK};
static const struct checker msvc = {.traits =
                                        CHECKER_LENDS_NO_PROOF | CHECKER_HIDES_CLEAN_LEAK_CHECK};

/* clang-format off */
const struct tool cuda_tool = {"compute-sanitizer", "compute-sanitizer", NULL, no_metrics, .checker = &cuda,
    .expected_again = true};
const struct tool ascend_tool = {"mssanitizer", "mssanitizer", NULL, no_metrics, .checker = &mute};
const struct tool dr_memory_tool = {"drmemory", "Dr. Memory", NULL, no_metrics, .checker = &dr_memory, .expected_again = true};
const struct tool mac_leaks_tool = {"macos-leaks", "macOS leaks", NULL, no_metrics, .checker = &mac_leaks};
const struct tool msvc_tool = {"msvc", "MSVC", NULL, no_metrics, .silent_when_healthy = true, .checker = &msvc};
const struct tool miri_tool = {"miri", "Miri", NULL, no_metrics, .silent_when_healthy = true, .checker = &mute};
const struct tool cpputest_tool = {"cpputest", "CppUTest", NULL, no_metrics, .silent_when_healthy = true, .checker = &mute};
/* clang-format on */
