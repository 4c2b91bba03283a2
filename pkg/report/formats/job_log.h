/* CI systems obey commands that they find in a job's output, where text from logs ends up. */
#ifndef MEMGATE_REPORT_JOB_LOG_H
#define MEMGATE_REPORT_JOB_LOG_H

#include "base/buf.h"

/*
 * Breaks up "##[" and "##word[" anywhere (GitHub, Azure, TeamCity), "::" at the start of a line
 * (GitHub), and "[[ATTACHMENT", which makes Jenkins publish a file.
 */
void job_log_make_inert(struct buf *text);

#endif
