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
/* As phrase_amount, with what the leaked blocks hold. */
void item_add_amount(struct buf *out, const struct listed_finding *listed);
/* One line: a message, or a finding's title and size. */
void item_add_text(struct buf *out, const struct item *item);
/* "csv_import", "csv_import and 3 more". */
void item_add_subjects(struct buf *out, const struct listed_finding *listed);
/* " · src/a.c:4 · csv_import"; the first dot is left out if `out` is empty. */
void item_add_origin(struct buf *out, const struct summary *summary,
                     const struct listed_finding *listed);
/* `joint` and then "since Monday", if the history has an earlier run in which it began or grew. */
void item_add_since(struct buf *out, const struct run *run, const struct finding *finding,
                    const char *joint);
/* Of a finding: "at src/a.c:4, in csv_import (unit.log:12), since Monday". */
void item_add_where(struct buf *out, const struct summary *summary, const struct item *item);
/* The same without the code. Without the log too, unless `names_log`. */
void item_add_sighting(struct buf *out, const struct run *run, const struct listed_finding *listed,
                       bool names_log);
/* "parse (a.c:4) ← main (b.c:9)": the project's first frames in a stack of the cause, if any. */
bool item_add_own_frames(struct buf *out, const struct summary *summary, const struct cause *cause,
                         struct stack stack);
/* The same for those above a finding's blamed frame, or above the code that explains a limit. */
void item_add_callers(struct buf *out, const struct summary *summary, const struct item *item);
/* "14 times: by exhaustion", for one of the finding's `causes`. */
void item_add_cause(struct buf *out, const struct listed_finding *listed, size_t index);
/* The detail of one of its places, and whose figures those are if there were more. */
void item_add_detail(struct buf *out, const struct finding *finding, const struct place *place);
/* Lines: a finding's detail, logs and stacks, or the parts of each figure that grew. */
void item_add_evidence(struct buf *out, const struct run *run, const struct item *item,
                       size_t most_frames);
/* Whether it is a total of no leaks, where nothing was seen to look for any. */
bool item_is_unchecked(const struct summary *summary, const struct run_metric *figures);
/* A figure of the whole run: "4 KiB", "at least 4 KiB" or "not checked"; and its change. */
void item_add_total(struct buf *out, const struct summary *summary,
                    const struct run_metric *figures);
void item_add_total_change(struct buf *out, const struct summary *summary,
                           const struct run_metric *figures);
/* Its subject's name, but "board5.log" where logs count together as "board#.log". */
const char *item_owner_of(const struct subject_figure *figure);
/* Logs that count together have one outcome and one list of findings, which no single log's row may
 * claim. */
bool item_row_is_whole(const struct subject *subject, const struct subject_figure *figure);
/* Whether only its method tells it from another figure of its subject. */
bool item_needs_method(const struct subject_figure *figure);
/* "csv_import peaks at 20 MiB, +8 MiB (+67%) against 12 MiB"; or else against its limit. */
void item_add_figure(struct buf *out, const struct subject_figure *figure, bool by_growth);
/* The same, and then the part that grew most or else the one that holds most. */
void item_add_figure_and_part(struct buf *out, const struct subject_figure *figure, bool by_growth);
/* The code of a finding or of what grew, or else the rule's own line. `file` may be NULL. */
struct frame item_place_to_annotate(const struct summary *summary, const struct item *item);

#endif
