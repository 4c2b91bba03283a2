/* Makes a list of findings one that a reader can tell apart. */
#ifndef MEMGATE_REPORT_SUMMARY_TITLES_H
#define MEMGATE_REPORT_SUMMARY_TITLES_H

#include "report/summary/summary.h"

/* Fills `causes` of a finding whose places differ in title, and titles it by what they share. */
void titles_count_causes(struct summary *summary, struct listed_finding *listed);
/* Makes each indirect leak a twin of the direct one that holds it, where only one can. */
void held_leaks_join(struct summary *summary);
/* Leaves one listed finding for a fault that several tools report. The others become its twins. */
void titles_join_twins(struct summary *summary);
/* Adds to each title that several findings share, or that names only a lambda. */
void titles_tell_apart(struct summary *summary);

#endif
