/* A process's refused allocations, and the largest blocks that were live then. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_OOMS_H
#define MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_OOMS_H

#include "analyzers/memscope/read/events.h"

/* Where the OOMs of one process go. */
struct oom_scope {
    const struct events *events;
    const struct dump_process *process;
    struct observation *const *observations; /* For each of its pools; may hold NULLs. */
    uint32_t last_step_end;                  /* An OOM after this row ended the job. */
    struct source *out;
};

/* Whether an OOM came after the row with this ID. */
bool ooms_follow(const struct dump_process *process, uint32_t id);
void ooms_report(const struct oom_scope *scope);

#endif
