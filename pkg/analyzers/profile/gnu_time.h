/* The reports of GNU time, with -v or in its default form, anywhere in a log. */
#ifndef MEMGATE_ANALYZERS_PROFILE_GNU_TIME_H
#define MEMGATE_ANALYZERS_PROFILE_GNU_TIME_H

#include "analyzers/analyzer.h"
#include "analyzers/profile/figures.h"

#define GNU_TIME_TRIGGERS                                                                          \
    "Command terminated by signal", "Command being timed: ", "Maximum resident set size (k",       \
        "maxresident)k"

/* Zero is empty. */
struct gnu_time {
    VEC(struct time_report) open; /* Oldest first. Parallel jobs print theirs into each other. */
    int64_t signal, signal_line;  /* Of the latest command that was killed. */
    uint64_t signal_origin;
    int patience;
};

/* Returns whether it wants the next line. */
bool gnu_time_read(struct gnu_time *time, const struct profile_context *context,
                   const struct line *line);
void gnu_time_finish(struct gnu_time *time, const struct profile_context *context);

#endif
