/* The steps of rules_judge, in their order. */
#ifndef MEMGATE_GATE_RULES_STEPS_H
#define MEMGATE_GATE_RULES_STEPS_H

#include "gate/rules/checks.h"

void history_begin(struct judgement *judgement);
void limits_judge(struct judgement *judgement);
void rises_report_unused(struct judgement *judgement);
void requirements_judge(struct judgement *judgement);
void evidence_judge(struct judgement *judgement);
void shards_judge(struct judgement *judgement);
/* From here on no problem is added. */
void findings_list(struct judgement *judgement);
void summaries_add(struct judgement *judgement);
void changes_summarise(struct judgement *judgement);

/* Parts of evidence_judge. This one returns whether the subject falls short of the baseline's. */
bool instances_judge(struct judgement *judgement, const struct accepted_subject *before);
void instances_judge_ages(struct judgement *judgement);
void version_1_report_losses(struct judgement *judgement, const struct tool *tool);

/* A figure that an increase rule fails. `subject` is NULL for that of the rule's whole scope. */
struct rise {
    const struct rule *rule;
    const struct subject_facts *subject;
    int64_t from, to;
};

/* Whether an entry of `accept` lets it pass, which is then said at the top of the summary. */
bool rises_accept(struct judgement *judgement, struct rise rise);
/* The entry that would, to paste; NULL if `accept` does not take the metric. */
const char *rises_entry(struct arena *arena, struct rise rise);

#endif
