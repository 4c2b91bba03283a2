#include "analyzers/sanitizer/tools.h"

static const struct metric no_metrics[] = {{0}};

const struct tool ubsan_tool = {"ubsan", "UBSan", NULL, no_metrics, .silent_when_healthy = true};
const struct tool tsan_tool = {"tsan", "TSan", NULL, no_metrics, .silent_when_healthy = true};
const struct tool msan_tool = {"msan", "MSan", NULL, no_metrics, .silent_when_healthy = true};
