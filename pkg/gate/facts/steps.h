/* The steps of facts_gather, in their order, and what they share. */
#ifndef MEMGATE_GATE_FACTS_STEPS_H
#define MEMGATE_GATE_FACTS_STEPS_H

#include "gate/facts/facts.h"

void boards_find(struct facts *facts);
void subjects_gather(struct facts *facts);
void entries_gather(struct facts *facts);
void nights_join(struct facts *facts);
void boards_index_silent_logs(struct facts *facts);
void subjects_sort(struct facts *facts);
void suppress_entries(struct facts *facts);
void kill_pairs_join(struct facts *facts);
void evidence_gather(struct facts *facts);
void instances_gather(struct facts *facts);

str log_name_without_compression(str name);
/* The best name wins: a runner's, then a tool's, then the log's. Either may be NULL. */
struct subject_facts *subject_of(struct facts *facts, struct log *log, const struct test_try *test,
                                 const struct observation *observation);
/* The case that an occurrence of this subject is surely of, or NULL. */
struct subject_facts *case_of(const struct facts *facts, const struct log *log,
                              const struct subject_facts *subject,
                              const struct stored_occurrence *occurrence);
/* Keeps the entries for which `keeps` is set, and gives each log its range. */
void entries_keep(struct facts *facts, const bool *keeps);

/* Whether no later try has replaced it, or one around it. True of NULL. */
static inline bool try_is_current(const struct log *log, const struct test_try *test)
{
    while (test && log->is_last_try[test->number - 1])
        test = test->process;
    return !test;
}

#endif
