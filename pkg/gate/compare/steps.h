/* The steps of compare_facts, in their order, and what they share. */
#ifndef MEMGATE_GATE_COMPARE_STEPS_H
#define MEMGATE_GATE_COMPARE_STEPS_H

#include "gate/compare/compare.h"

void subjects_match(struct comparison *comparison);
void instances_regroup(struct comparison *comparison);
void stale_logs_mark(struct comparison *comparison);
void proof_decide(struct comparison *comparison);
void remnants_mark(struct comparison *comparison);
void budgets_assign(struct comparison *comparison);
void group_entries(struct comparison *comparison);
void moves_match(struct comparison *comparison);
void new_tests_place(struct comparison *comparison);
void proof_weigh_absences(struct comparison *comparison);
void figures_gather(struct comparison *comparison);
void figures_compare(struct comparison *comparison);
void arguments_compare(struct comparison *comparison);

/* Whether the baseline has a case of that name: in this process if it lists its cases. */
bool case_was_known(const struct comparison *comparison, const struct subject_facts *process,
                    const char *name);
/* Whether the baseline can tell what this subject had of the finding, if only that it had none. */
bool baseline_knows_share(const struct comparison *comparison, const struct seen_share *share,
                          const struct accepted_finding *finding);
/* Whether their blocks differ in size only as far as the allocator rounds one request. */
bool amounts_are_of_one_request(const struct tool *tool, struct amount a, struct amount b);
/* `shares` are by subject. */
struct growth growth_of(const struct comparison *comparison, const struct seen_share *shares,
                        size_t count, const struct accepted_finding *before);
struct growth growth_of_candidate(const struct comparison *comparison,
                                  const struct candidate *candidate);
/* The baseline's figure as it is stored, with 0 for a silence that means 0; or NUMBER_NONE. */
int64_t totals_stored(const struct comparison *comparison, const struct metric *metric,
                      const struct scope *scope);

/* Says that the candidate, which may be NULL, is what the accepted finding is today. */
static inline void fate_set(struct comparison *comparison, const struct accepted_finding *finding,
                            const struct candidate *candidate)
{
    comparison->fates[finding - comparison->accepted->findings.items].candidate = candidate;
}

#endif
