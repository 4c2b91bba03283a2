/* What changed between two runs, for `memgate diff`. */
#ifndef MEMGATE_REPORT_DIFF_H
#define MEMGATE_REPORT_DIFF_H

#include "base/buf.h"
#include "model/run.h"

/*
 * `run` was judged with `old` as its baseline. That is of `old_run`, which is empty if only a
 * baseline was given. Unless `verbose`, long lists are cut short.
 */
void diff_add_text(struct buf *out, const struct run *run, const struct run *old_run,
                   const struct accepted *old, bool verbose);

#endif
