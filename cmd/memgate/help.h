#ifndef MEMGATE_CMD_HELP_H
#define MEMGATE_CMD_HELP_H

#include "options.h"

void help_overview(struct buf *out);
void help_command(struct buf *out, enum command command);

#endif
