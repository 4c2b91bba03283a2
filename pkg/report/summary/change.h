/* How a subject's figure has changed: against the baseline, and over the history. */
#ifndef MEMGATE_REPORT_SUMMARY_CHANGE_H
#define MEMGATE_REPORT_SUMMARY_CHANGE_H

#include "model/run.h"

struct change {
    /* Both are NUMBER_NONE if there is nothing to compare with, or if a gain is not proven. */
    int64_t before, amount;
    size_t runs; /* Over the history: from its first sample to this run, both counted. */
};

struct change change_from_baseline(const struct subject_figure *figure);
struct change change_over_history(const struct subject_figure *figure);
/* Whether it is for the worse, and by more than the usual noise of a figure without a rule. */
bool change_is_notable(const struct metric *metric, struct change change);
/* The larger of its two changes, if that is notable or breaks a rule; else 0. Of bytes only. */
int64_t change_worst_bytes(const struct subject_figure *figure);
/*
 * For a small trend: the height from 0 to 1 of each sample, and then of this run's figure; or NAN.
 * The whole height stands for at least a tenth of the figure, so that noise looks flat.
 */
struct heights {
    double list[SERIES_RUNS + 1];
    size_t count;
};

struct heights change_heights(const struct subject_figure *figure);
/* The number of the run in which the figure began to climb, or 0. */
int64_t change_climb_began(const struct run *run, const struct subject_figure *figure);

#endif
