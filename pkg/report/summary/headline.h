/* The sentences with which every summary starts. */
#ifndef MEMGATE_REPORT_SUMMARY_HEADLINE_H
#define MEMGATE_REPORT_SUMMARY_HEADLINE_H

#include "report/summary/summary.h"

/* Sets `headline`, `changes` and `outcomes` from the summary's lists. */
void headline_write(struct summary *summary);

#endif
