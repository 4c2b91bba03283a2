/*
 * Builds the next baseline. hand_on.c and accept.c decide what goes in.
 *
 *   next_begin;
 *   next_add_subject for each subject, then next_end_subjects;
 *   for each finding, its shares and paths, then next_add_finding;
 *   next_end.
 */
#ifndef MEMGATE_GATE_BASELINE_NEXT_H
#define MEMGATE_GATE_BASELINE_NEXT_H

#include "gate/baseline/baseline.h"

struct pending_subject {
    struct accepted_subject subject;
    const struct subject_facts *now;
    const struct accepted_subject *before;
};

struct next_baseline {
    const struct judgement *judgement;
    const struct comparison *comparison;
    const struct accepted *before; /* Never NULL. */
    struct arena *kept;
    struct accepted accepted;
    VEC(struct pending_subject) pending;
    /* After next_end_subjects: where each of today's and of the baseline's subjects is. */
    uint32_t *place_of_today, *place_of_accepted;
    VEC(struct accepted_share) shares;
    VEC(const char *) paths;
    VEC(struct fix) fixes; /* Of this run. */
    const char *run_name;
};

/* The tools are today's, and with `keeps_tools` the baseline's too. */
struct next_baseline next_begin(const struct judgement *judgement, bool keeps_tools);
/* It stands for `now` and for `before`, either of which may be NULL. */
void next_add_subject(struct next_baseline *next, struct accepted_subject subject,
                      const struct subject_facts *now, const struct accepted_subject *before);
void next_end_subjects(struct next_baseline *next);
/* One of the baseline's, under the name that its subject has now. */
void next_keep_share(struct next_baseline *next, struct accepted_share share);
void next_take_share(struct next_baseline *next, const struct seen_share *share);
void next_keep_paths(struct next_baseline *next, const struct accepted_finding *finding);
void next_take_paths(struct next_baseline *next, const struct seen_share *share);
void next_add_finding(struct next_baseline *next, struct accepted_finding finding);
/* Adds one of the baseline's as it is. */
void next_keep_finding(struct next_baseline *next, const struct accepted_finding *finding);
/* Adds or replaces it. */
void next_set_figure(struct next_baseline *next, struct accepted_figure figure);
/* `subject` is NULL if it is fixed in all. */
void next_add_fix(struct next_baseline *next, uint64_t fingerprint, const char *subject);
/* Carries over the earlier fixes, but for those of findings that came back and are accepted. */
struct accepted next_end(struct next_baseline *next);

/* What accepting the subject would store. */
struct accepted_subject next_subject_of(struct next_baseline *next,
                                        const struct subject_facts *now);
/* Which of today's figures next_merge_figures gives a subject. */
enum figure_choice { FIGURES_LACKING, FIGURES_NAMED, FIGURES_RAISED };
void next_merge_figures(struct next_baseline *next, struct accepted_subject *subject,
                        const struct subject_facts *now, enum figure_choice choice);

/* Whether --accept or --accept-only takes it. */
bool accept_takes(const struct gate_terms *terms, const struct candidate *candidate);

/* The subjects' part of baseline_hand_on. */
void hand_on_subjects(struct next_baseline *next, bool has_passed);
/* Its last part. */
void hand_on_totals(struct next_baseline *next, bool has_passed);

#endif
