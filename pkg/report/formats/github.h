/* What `check` and `merge` add when they run in GitHub Actions. */
#ifndef MEMGATE_REPORT_FORMATS_GITHUB_H
#define MEMGATE_REPORT_FORMATS_GITHUB_H

#include "base/error.h"
#include "report/summary/summary.h"

bool github_is_running(void);
/* Adds summary.md's text to the job's summary, if the job has one. */
bool github_append_summary(const struct summary *summary, struct error *err);
/* Adds the workflow commands, which must be printed as they are. */
void github_add_annotations(struct buf *out, const struct summary *summary);

#endif
