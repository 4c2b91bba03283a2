/* What `verdict` needs of `memgate run`. */
#ifndef MEMGATE_CMD_RUN_H
#define MEMGATE_CMD_RUN_H

#include "base/arena.h"
#include "options.h"

/* A line that records the same again. It has COMMAND's arguments, so it is for the console alone.
 */
const char *run_command_line(const struct options *options, struct arena *arena);

#endif
