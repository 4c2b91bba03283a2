/* The sanitizers that find what ASan does not. No log shows that one of them ran clean. */
#ifndef MEMGATE_ANALYZERS_SANITIZER_TOOLS_H
#define MEMGATE_ANALYZERS_SANITIZER_TOOLS_H

#include "model/tool.h"

extern const struct tool ubsan_tool, tsan_tool, msan_tool;

#endif
