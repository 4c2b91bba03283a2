/* The reports of the OOM killer. */
#ifndef MEMGATE_ANALYZERS_KERNEL_KILLS_H
#define MEMGATE_ANALYZERS_KERNEL_KILLS_H

#include "analyzers/kernel/invocation.h"
#include "analyzers/kernel/message.h"

/* Start from {tool}. */
struct kills {
    const struct tool *tool;
    struct invocation invocation;
    struct table *table;
    struct map seen;
};

/* Returns whether the message is part of a report. */
bool kills_read(struct kills *kills, const struct kernel_message *message, struct source *out);
/* Also releases them. */
void kills_finish(struct kills *kills, struct source *out);

#endif
