/* Rules that judge subjects one by one, since one subject's figure can hide behind another's. */
#ifndef MEMGATE_GATE_RULES_SUBJECT_LIMITS_H
#define MEMGATE_GATE_RULES_SUBJECT_LIMITS_H

#include "gate/rules/rules.h"

/*
 * Judges one limit of the rule. `check` comes with its name and the figures of the whole scope.
 * Returns false, and adds nothing, if no subject has a figure with something to compare it to.
 */
bool subject_limits_judge(struct judgement *judgement, const struct rule *rule,
                          enum limit_kind kind, struct check check);
/* Only marks the subjects that break a limit on the whole scope, and lists them in the check. */
void subject_limits_mark(struct judgement *judgement, const struct rule *rule, enum limit_kind kind,
                         struct check *check);
/* The worst figure in the rule's scope, or NULL. */
const struct subject_figure *subject_limits_worst(const struct judgement *judgement,
                                                  const struct rule *rule);

#endif
