/* What the parts of the kernel analyzer share. */
#ifndef MEMGATE_ANALYZERS_KERNEL_KERNEL_H
#define MEMGATE_ANALYZERS_KERNEL_KERNEL_H

#include "analyzers/analyzer.h"

extern const struct analyzer kernel_analyzer;

enum { KERNEL_KILLS, KERNEL_LEAKED };

struct message {
    str text;  /* Without what syslog and the kernel put before it. */
    str whole; /* The line that holds it. */
    int64_t line;
    bool is_from_kernel; /* By its prefix. */
};

#endif
