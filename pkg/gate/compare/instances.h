/*
 * The ranks, boards or nodes of a subject, beside the baseline's.
 *
 * Their names may change from run to run, and so may their roles. So they are counted, and put in
 * order by how far they came: the longest is compared with the longest, and so on. Names tell whom
 * to blame, and which were added, where they do line up.
 */
#ifndef MEMGATE_GATE_COMPARE_INSTANCES_H
#define MEMGATE_GATE_COMPARE_INSTANCES_H

#include "gate/compare/compare.h"

enum shortfall_kind {
    SHORTFALL_NONE,
    SHORTFALL_INSTANCES,
    SHORTFALL_NAMES, /* There are as many, but in fewer logs or folders. */
    SHORTFALL_STEPS,
    SHORTFALL_SAMPLES,
    SHORTFALL_RESTARTS,
};

struct shortfall {
    enum shortfall_kind kind;
    int64_t had, has;
    const char *name; /* Of the instances that the figures are of; NULL for the whole subject. */
};

/* The first way in which today's falls short of the baseline's. */
struct shortfall extent_shortfall(struct extent had, struct extent has);
/* Of those of one name, such as a board's heaps; or 0. */
int64_t extent_last_time(struct extent extent, const char *name);
/* One of that name, or NULL. */
const struct instance *extent_find(struct extent extent, const char *name);
int64_t extent_count_names(struct extent extent);
bool extent_has_all_names_of(struct extent extent, struct extent other);
/*
 * Whether the tool's instances are all there once the subjects that changed are taken together, as
 * when a node was given other devices, and this subject is one of those. `now` is NULL if it is
 * gone.
 */
bool extent_is_regrouped(const struct comparison *comparison, struct extent had,
                         const struct subject_facts *now);
/* What a passing run keeps: the baseline's, unless today's is larger or was regrouped. */
struct extent extent_to_hand_on(const struct comparison *comparison, struct extent had,
                                const struct subject_facts *now);
/* A copy of `had` with the later of both times. */
struct extent extent_with_times_of(struct arena *arena, struct extent had, struct extent has);

#endif
