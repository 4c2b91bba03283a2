/* The reports of the OOM killer. */
#ifndef MEMGATE_ANALYZERS_KERNEL_KILLS_H
#define MEMGATE_ANALYZERS_KERNEL_KILLS_H

#include "analyzers/kernel/kernel.h"

enum constraint { CONSTRAINT_GLOBAL, CONSTRAINT_CGROUP, CONSTRAINT_NODES, CONSTRAINT_SYSRQ };

/* What comes before a kill line. The kernel leaves it out when kills come fast. */
struct invocation {
    int64_t line; /* 0 without one. */
    const char *trigger, *cgroup;
    enum constraint constraint;
    int64_t limit_bytes, chosen_pid;
    bool has_body, has_kill, kills_group;
    bool is_over; /* The log went on to other things. */
    int64_t lines_after_tasks;
    size_t task_columns; /* The numbers between a task's PID and its name. */
    VEC(struct task) tasks;
};

/* Zero is empty. */
struct kills {
    struct invocation invocation;
    struct table *table;
    struct map seen;
    size_t task_tables;
};

/* Returns whether the message is part of a report. */
bool kills_read(struct kills *kills, const struct message *message, struct source *out);
/* Also releases them. */
void kills_finish(struct kills *kills, struct source *out);

#endif
