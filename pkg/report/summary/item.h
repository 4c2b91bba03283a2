/* The words for one item of a summary. All are plain text, and may be empty. */
#ifndef MEMGATE_REPORT_SUMMARY_ITEM_H
#define MEMGATE_REPORT_SUMMARY_ITEM_H

#include "report/summary/summary.h"

enum tone { TONE_PLAIN, TONE_GOOD, TONE_DOUBTFUL, TONE_BAD, TONE_COUNT };

/* Any listed finding can be put into words, also one that the summary leaves out. */
static inline struct item item_of_finding(const struct listed_finding *listed)
{
    return (struct item){ITEM_FINDING, .listed = listed};
}

enum tone item_tone(const struct item *item);
/* For "and 3 more findings". */
const char *item_noun(enum item_kind kind);
/* How many a short summary lists. Failures are chosen by report/summary/failure_groups.h. */
size_t item_most_shown(enum item_kind kind);
/* "Limit", "New leak", "Problem". */
void item_add_label(struct buf *out, const struct item *item);
/* One line: a message, or a finding's title and size. */
void item_add_text(struct buf *out, const struct item *item);
/* "csv_import", "csv_import and 3 more". */
void item_add_subjects(struct buf *out, const struct listed_finding *listed);
/* " · src/a.c:4 · csv_import"; the first dot is left out if `out` is empty. */
void item_add_origin(struct buf *out, const struct summary *summary,
                     const struct listed_finding *listed);
/* Whether the history can tell in which earlier run the finding began. */
bool item_is_older(const struct run *run, const struct finding *finding);
/* `joint` and then "since Monday", if it is older. */
void item_add_since(struct buf *out, const struct run *run, const struct finding *finding,
                    const char *joint);
/* Of a finding: "at src/a.c:4, in csv_import (unit.log:12), since Monday". */
void item_add_where(struct buf *out, const struct summary *summary, const struct item *item);
/* Lines: a finding's detail, logs and stacks, or the parts of each figure that grew. */
void item_add_evidence(struct buf *out, const struct run *run, const struct item *item,
                       size_t most_frames);
/* Whether only its method tells it from another figure of its subject. */
bool item_needs_method(const struct subject_figure *figure);
/* "csv_import peaks at 20 MiB, +8 MiB (+67%) against 12 MiB" */
void item_add_figure(struct buf *out, const struct subject_figure *figure);
/* The code of a finding or of what grew, or else the rule's own line. `file` may be NULL. */
struct frame item_place_to_annotate(const struct summary *summary, const struct item *item);

#endif
