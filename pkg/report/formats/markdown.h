/* summary.md, for job summaries and pull-request comments. */
#ifndef MEMGATE_REPORT_FORMATS_MARKDOWN_H
#define MEMGATE_REPORT_FORMATS_MARKDOWN_H

#include "report/summary/summary.h"

/* Sets `out` to text that fits a comment's 65,536 characters and is safe in a job's log. */
void markdown_render(struct buf *out, const struct summary *summary);

#endif
