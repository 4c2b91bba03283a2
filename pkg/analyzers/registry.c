#include "analyzers/registry.h"

#include "analyzers/runtime/forms/tools.h"
#include "analyzers/sanitizer/tools.h"
#include "analyzers/valgrind/process.h"
#include "runners/registry.h"

/* One line for each folder, which defines `const struct analyzer NAME_analyzer`. */
/* clang-format off */
#define ANALYZERS(X) \
    X(tizenrt) \
    X(singlestore) \
    X(memscope) \
    X(torch) \
    X(record) \
    X(valgrind) \
    X(sanitizer) \
    X(profile) \
    X(kernel) \
    X(runtime) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const struct analyzer name##_analyzer;
#define ANALYZER_OF(name) &name##_analyzer,
#define TOOL_OF(name) &name##_analyzer.tool,
#define NUMBER_OF(name) ANALYZER_##name,

enum { ANALYZERS(NUMBER_OF) ANALYZER_COUNT };

ANALYZERS(DECLARE)
RUNNERS(DECLARE)

const struct analyzer *const registry_analyzers[] = {ANALYZERS(ANALYZER_OF) RUNNERS(ANALYZER_OF)};
const size_t registry_analyzer_count = COUNT_OF(registry_analyzers);
/* clang-format off */
static const struct tool *const tools[] = {
    ANALYZERS(TOOL_OF)
    &helgrind_tool, &ubsan_tool, &tsan_tool, &msan_tool,
    &cuda_tool, &ascend_tool, &dr_memory_tool, &mac_leaks_tool, &msvc_tool, &miri_tool, &cpputest_tool};
/* clang-format on */
const struct catalog registry_catalog = {tools, COUNT_OF(tools), ANALYZER_COUNT};

_Static_assert(COUNT_OF(registry_analyzers) <= MOST_ANALYZERS,
               "the scan keeps one bit for each analyzer");
