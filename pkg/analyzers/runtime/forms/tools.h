/* The checkers in the table of known messages. Their figures are the runtime analyzer's. */
#ifndef MEMGATE_ANALYZERS_RUNTIME_FORMS_TOOLS_H
#define MEMGATE_ANALYZERS_RUNTIME_FORMS_TOOLS_H

#include "model/tool.h"

extern const struct tool cuda_tool, ascend_tool, dr_memory_tool, msvc_tool, mac_leaks_tool,
    miri_tool, cpputest_tool;

#endif
