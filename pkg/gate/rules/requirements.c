/* What the policy asks to be among the logs, and which of its suppressions are of no use. */
#include <inttypes.h>

#include "gate/facts/tally.h"
#include "gate/rules/steps.h"

static int64_t count_finished(const struct judgement *judgement, const struct scope *scope)
{
    int64_t count = 0;

    VEC_EACH (struct subject_facts *const, each, &judgement->facts->subjects) {
        const struct subject_facts *subject = *each;

        count += subject->is_listed && !case_is_whole_process(subject) &&
                 match_is_sample(match_of(judgement->comparison, subject)) &&
                 scope_has(scope, subject, NULL) && scope_has_source(scope, subject->source->name);
    }
    return count;
}

static void judge_count(struct judgement *judgement, const struct requirement *requirement)
{
    const struct scope *scope = &requirement->scope;
    const char *glob = scope->subjects ? scope->subjects : scope->sources.text;
    struct absence absence = {evidence_check(judgement, "require", glob), glob};
    int64_t count = scope->subjects
                        ? count_finished(judgement, scope)
                        : tally_measure(judgement->facts, &run_metrics[METRIC_LOGS], scope).logs;
    const char *found = text_format(
        &judgement->run->arena, "%s matches %s %s%s", glob, units_count(count).text,
        scope->subjects ? "that finished" : "log", scope->subjects ? "" : text_plural(count));

    if (count >= requirement->at_least)
        checks_add(judgement, absence.check, "%s; at least %s must.", found,
                   units_count(requirement->at_least).text);
    else
        checks_add_missing(judgement, absence,
                           "%s, but at least %s must; see which tests did not run.", found,
                           units_count(requirement->at_least).text);
}

static void judge_tool(struct judgement *judgement, const struct tool *tool)
{
    struct absence absence = {evidence_check(judgement, "require", tool->name), tool->name};

    if (judgement->facts->tools & facts_bit(judgement->facts, tool))
        checks_add(judgement, absence.check, "%s output is among the logs.", tool->title);
    else
        checks_add_missing(judgement, absence, "%s output is required, but no log holds any; %s.",
                           tool->title, advice_to_see(tool));
}

static void judge_suppression(struct judgement *judgement, const struct suppression *suppression,
                              bool is_used)
{
    bool has_expired = terms_has_expired(judgement->terms, suppression);
    struct arena *arena = &judgement->run->arena;

    if (!has_expired && (is_used || judgement->run->is_shard))
        return;

    const char *key = suppression->match.text
                          ? suppression->match.text
                          : text_format(arena, "%016" PRIx64, suppression->fingerprint);
    struct check check = {text_format(arena, "suppression %s", key), CHECK_WARN, CHECK_SUPPRESSION};
    if (has_expired)
        checks_add(judgement, check,
                   "The suppression of %s (%s) expired after %s, so its findings count again; "
                   "renew or remove it.",
                   key, suppression->reason, suppression->until);
    else
        checks_add(judgement, check,
                   "The suppression of %s (%s) is unused: it matches no finding, so it can go.",
                   key, suppression->reason);
}

void requirements_judge(struct judgement *judgement)
{
    const struct policy *policy = judgement->terms->policy;

    for (size_t i = 0; i < policy->suppressions.count; i++)
        judge_suppression(judgement, &policy->suppressions.items[i],
                          judgement->facts->is_suppression_used[i]);
    VEC_EACH (const struct requirement, requirement, &policy->requirements) {
        if (requirement->tool)
            judge_tool(judgement, requirement->tool);
        else
            judge_count(judgement, requirement);
    }
}
