/* The report folder. No crash, kill or full disk leaves an old report in it, or half a new one. */
#ifndef MEMGATE_CMD_OUTPUT_H
#define MEMGATE_CMD_OUTPUT_H

#include "model/run.h"
#include "options.h"

struct output {
    const char *folder;
    unsigned wanted; /* A bit for each of report_files. */
};

/* Removes the last run's reports, except one that this run is about to read. */
bool output_prepare(struct output *output, const struct options *options, struct error *err);
/* For a run that cannot start: removes the last reports, so that none is taken for its own. */
void output_discard(const struct options *options);
/* Writes every report, and the baseline if `baseline_path` is set; or, on failure, none. */
bool output_write(const struct output *output, const struct run *run, const char *baseline_path,
                  int jobs, struct error *err);

#endif
