/* Findings that inlining has split or joined, which are judged as one. */
#ifndef MEMGATE_GATE_COMPARE_MOVE_GROUPS_H
#define MEMGATE_GATE_COMPARE_MOVE_GROUPS_H

#include "gate/compare/compare.h"

/* Two findings whose stacks may be one. */
struct move_edge {
    struct candidate *came;
    const struct accepted_finding *went;
    bool is_equal; /* In size, in some subject. */
    bool is_whole; /* Also in all subjects together. */
    bool may_pair; /* Its sizes let it stand alone, and not only in a group. */
};

/* Marks as moved each group that the edges connect and that has not changed in size. */
void move_regroup(struct comparison *comparison, const struct move_edge *edges, size_t edge_count);
/* Over the subjects that both runs have. */
int64_t move_size_today(const struct comparison *comparison, const struct candidate *candidate);
int64_t move_size_before(const struct comparison *comparison,
                         const struct accepted_finding *finding);

#endif
