/* The stages: facts, comparison, rules, next baseline. Each only reads what the last one made. */
#include "gate/gate.h"

#include "gate/baseline/baseline.h"

/* Without a baseline option, a run starts one. A lost one is replaced only by a run that passes. */
static bool takes_all_of_today(const struct judgement *judgement)
{
    const struct gate_terms *terms = judgement->terms;

    if (terms->is_diff)
        return true;
    if (judgement->run->is_shard || !judgement_is_sound(judgement))
        return false;
    if (terms->baseline)
        return terms->writes_baseline && judgement_is_complete(judgement);
    return terms->writes_baseline || !terms->baseline_is_absent ||
           judgement->run->verdict == VERDICT_PASS;
}

static void hand_on(const struct judgement *judgement, struct run *run)
{
    run->accepted_today = takes_all_of_today(judgement);
    if (run->accepted_today)
        run->accepted = baseline_accept_all(judgement);
    else if (judgement->comparison->accepted)
        run->accepted = baseline_hand_on(judgement, run->verdict == VERDICT_PASS && !run->is_shard);
    baseline_extend_history(judgement, run);
}

/* Why nothing is accepted after all, or NULL. `second` is by what would be. */
static const char *refusal_of(const struct judgement *second)
{
    if (second->has_failed_command)
        return "Nothing was accepted, because the command failed.";
    if (!judgement_is_sound(second))
        return "Nothing was accepted, because the logs have problems; mend or allow those first.";
    if (!second->terms->accepts_all && second->terms->baseline_is_absent &&
        second->run->verdict != VERDICT_PASS)
        return "Nothing was accepted: there is no baseline to add to, and the rest of this run "
               "does not pass. Use --accept.";
    return NULL;
}

/* What would have been accepted does not fail the run, but is shown as what it still is. */
static void refuse(struct run *run, const char *refusal, const struct comparison *first)
{
    struct map statuses = {0};

    run->checks.items[0] = (struct check){"accepted", CHECK_WARN, CHECK_BASELINE, refusal};
    VEC_EACH (const struct candidate, candidate, &first->candidates)
        map_put(&statuses, candidate->today.cause->fingerprint, candidate->status);
    VEC_EACH (struct finding, finding, &run->findings) {
        size_t status = map_get(&statuses, finding->cause->fingerprint);

        finding->status = status == MAP_ABSENT ? finding->status : (enum finding_status)status;
    }
    map_release(&statuses);
}

/* The first judgement tells what there is to accept; the run is then judged against that. */
static void accept_and_judge_again(const struct judgement *first, struct run *run)
{
    const struct gate_terms *terms = first->terms;
    struct accepted taken =
        terms->accepts_all ? baseline_accept_all(first) : baseline_accept_some(first);
    struct accepted kept = terms->baseline ? baseline_hand_on(first, false) : (struct accepted){0};
    struct check description = baseline_describe(first, &taken);
    struct comparison comparison = compare_facts(first->facts, &taken);
    struct judgement second = rules_judge(&comparison, run, &description);
    const char *refusal = refusal_of(&second);

    run->accepted_today = second.has_just_accepted = !refusal;
    if (refusal)
        refuse(run, refusal, first->comparison);
    run->accepted = refusal              ? kept
                    : terms->accepts_all ? taken
                                         : baseline_hand_on(&second, run->verdict == VERDICT_PASS);
    baseline_extend_history(&second, run);
    judgement_release(&second);
    comparison_release(&comparison);
    if (!refusal)
        accepted_release(&kept);
    if (refusal || !terms->accepts_all)
        accepted_release(&taken);
}

void gate_judge(struct run *run, const struct gate_terms *terms)
{
    run->baseline_use = terms->baseline             ? BASELINE_USED
                        : terms->baseline_is_absent ? BASELINE_ABSENT
                                                    : BASELINE_NONE;
    run->has_written_baseline = terms->baseline && terms->baseline->is_written;

    struct facts facts = facts_gather(run, terms, &run->arena);
    struct comparison comparison =
        compare_facts(&facts, terms->baseline ? &terms->baseline->accepted : NULL);
    struct judgement judgement = rules_judge(&comparison, run, NULL);

    if (terms->accepts_all || terms->accepts_only_count)
        accept_and_judge_again(&judgement, run);
    else
        hand_on(&judgement, run);
    judgement_release(&judgement);
    comparison_release(&comparison);
    facts_release(&facts);
}
