/* The phrases that several reports share. All are plain text; each format escapes them. */
#ifndef MEMGATE_REPORT_WORDS_H
#define MEMGATE_REPORT_WORDS_H

#include "model/run.h"

/* Of findings that are no notes. */
struct tally {
    int64_t by_status[FINDING_STATUS_COUNT];
    int64_t failing[KIND_COUNT], all_failing, notes;
};

struct tally tally_findings_of(const struct run *run);

/* "2 leaks and 1 memory error fail the gate." */
void words_headline(struct buf *out, const struct run *run);
/* "2 new, 14 known, 1 fixed", or why nothing was compared. */
void words_changes(struct buf *out, const struct run *run);
/* "New leak", "Known error", "Note". */
void words_standing(struct buf *out, const struct finding *finding);
/* "240 B in 5 blocks (baseline: 48 B)", "3 times". */
void words_amount(struct buf *out, const struct finding *finding);
/* "nightly.tar.gz/unit.log:41" */
void words_place(struct buf *out, const char *source, int64_t line);
/* "src/parse.c:41", or the module. */
void words_location(struct buf *out, const struct frame *frame);
/* A line for each stack's title and each of its first frames. */
void words_stacks(struct buf *out, const struct cause *cause, size_t most_frames);
/* All about a finding but its title, as lines. */
void words_explanation(struct buf *out, const struct finding *finding, size_t most_frames);
void words_cell(struct buf *out, const struct column *column, const struct cell *cell);
/* The start of the text, without splitting a character. */
void words_shortened(struct buf *out, const char *text, size_t most_bytes);

/* Whether the check only sums up findings or problems, which reports list anyway. */
bool check_sums_up(const struct check *check);
/* A bit for each column that has a value and is for the reader. */
uint64_t table_shown_columns(const struct table *table);
/* How deep a row of a tree is, up to a depth that can be shown; else 0. */
int table_row_depth(const struct table *table, size_t row);

#endif
