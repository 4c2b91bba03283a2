/* What `check` and `merge` share: all but where the sources come from. */
#ifndef MEMGATE_CMD_VERDICT_H
#define MEMGATE_CMD_VERDICT_H

#include "commands.h"
#include "setup.h"

/* Has `gather` fill a run, judges it, writes the reports and prints the summary. */
enum status verdict_reach(const struct options *options,
                          bool (*gather)(const struct options *options, const struct policy *policy,
                                         struct run *run, struct error *err));

#endif
