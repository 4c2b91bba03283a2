/* The phrases that several reports share. All are plain text; each format escapes them. */
#ifndef MEMGATE_REPORT_PHRASES_H
#define MEMGATE_REPORT_PHRASES_H

#include "model/run.h"

/* The start of the text, without splitting a character. */
void phrase_shortened(struct buf *out, const char *text, size_t most_bytes);
/* In characters. */
size_t phrase_width(str text);
/* Without its parameters. `function` may be NULL. */
void phrase_function(struct buf *out, const char *function, size_t most_bytes);
/* "1 leak", "1,200 leaks". */
void phrase_counted(struct buf *out, int64_t count, const char *noun);
/* "1,200 more leaks". */
void phrase_more(struct buf *out, size_t count, const char *noun);
/* "leak", "memory error". */
const char *phrase_kind_noun(enum finding_kind kind);
/* Percent-encoded, but for its slashes. */
void phrase_uri_path(struct buf *out, str path);
struct figure phrase_fingerprint(const struct finding *finding);

/* "New leak", "Known error", "Note". */
void phrase_standing(struct buf *out, const struct finding *finding);
/* "240 B", "once", "3 MiB a step". */
void phrase_size(struct buf *out, const struct finding *finding, struct amount amount,
                 bool is_per_step);
/* "240 B in 5 blocks (baseline: 48 B)", "3 times". */
void phrase_amount(struct buf *out, const struct finding *finding);
/* "nightly.tar.gz/unit.log:41" */
void phrase_place(struct buf *out, const char *source, int64_t line);
/* "src/parse.c:41", or the module. */
void phrase_location(struct buf *out, const struct frame *frame);
/* "finished", "cut short (timed out)". */
void phrase_outcome(struct buf *out, const struct subject *subject);

/* Whether the run's figure is only a bound, because something did not run to its end. */
bool metric_is_unproven(const struct run *run, const struct metric *metric);
/* "4 KiB", or "at least 4 KiB" for a figure that is not proven. */
void phrase_value(struct buf *out, const struct metric *metric, int64_t value, bool is_unproven);
/* "+8 MiB", and "+67%" of a `before` above zero. */
void phrase_difference(struct buf *out, const struct metric *metric, int64_t amount);
void phrase_percent(struct buf *out, int64_t amount, int64_t before);
/* "+8 MiB (+67%)", "no change". What is not proven is never called a gain: "not proven". */
void phrase_change(struct buf *out, const struct metric *metric, int64_t value, int64_t before,
                   bool is_unproven);
/* A high or a low of memory, which is worth a trend also without a rule. */
bool metric_is_peak(const struct metric *metric);
/* False if `before` is NUMBER_NONE. */
bool metric_is_worse(const struct metric *metric, int64_t value, int64_t before);

enum { MOST_EXPLAINING_PARTS = 5 };

/* The functions, owners or kernels behind a figure, largest first. */
struct explanation {
    struct grown_part parts[MOST_EXPLAINING_PARTS];
    size_t count;
    bool is_growth; /* If not, each part's bytes are all that it holds. */
};

/* By what grew if that is asked for and the baseline has parts, and else by what holds most. */
struct explanation figure_explain(const struct subject_figure *figure, bool by_growth);

/* The frame of its stack that a name such as "build_index (index.c:41)" stands for; or NULL. */
const struct frame *part_blame(const struct part *part);
/* The index of the frame in the stack, or its `frame_count`. */
size_t stack_find(const struct stack *stack, const struct frame *frame);
/* The first of its stacks that holds the blamed frame, or NULL. */
const struct stack *cause_blamed_stack(const struct cause *cause);
/* Where to start so that `most_frames` hold the blamed frame and its callers. */
size_t stack_first_shown(const struct stack *stack, const struct frame *blame, size_t most_frames);
/* A line for each frame shown, and for those that are left out. `blame` may be NULL. */
void phrase_frames(struct buf *out, const struct stack *stack, const struct frame *blame,
                   size_t most_frames);

#endif
