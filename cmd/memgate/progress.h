/* A progress line with an ETA, on a terminal only and only for work that takes a while. */
#ifndef MEMGATE_CMD_PROGRESS_H
#define MEMGATE_CMD_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Returns whether standard error is a terminal, and so whether to call the rest. */
bool progress_start(void);
/* On any thread. */
void progress_update(int64_t done_bytes, int64_t total_bytes);
void progress_clear(void);

#endif
