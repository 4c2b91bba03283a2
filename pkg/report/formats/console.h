/* Text for a terminal or a job's log. */
#ifndef MEMGATE_REPORT_FORMATS_CONSOLE_H
#define MEMGATE_REPORT_FORMATS_CONSOLE_H

#include "report/summary/summary.h"

/* What `check`, `run` and `merge` print. It fits a screen, and 100 columns where names allow. */
void console_add_summary(struct buf *out, const struct summary *summary, const char *folder,
                         bool has_colour);
/* The end of `show`: findings with their stacks, subjects and what was read, but no verdict. */
void console_add_findings(struct buf *out, const struct summary *summary, bool verbose);

#endif
