/*
 * What a run hands on when nobody accepts it: the baseline, less what is proven fixed. A run that
 * passed also hands on what its new tests have of accepted findings. No amount rises, so small
 * increases cannot add up; only a rate that varies by chance settles over its first runs.
 */
#include "gate/baseline/next.h"

enum { RUNS_IN_A_RATE = 5 };

struct handover {
    struct next_baseline next;
    const struct comparison *comparison;
    bool has_passed;
    bool may_drop;        /* The run saw everything, so what it proves gone is gone. */
    bool takes_regrouped; /* Findings that inlining split or joined, if all their subjects ran. */
};

static void take_out(struct accepted *accepted, const struct measure *adds, size_t count)
{
    VEC_EACH (struct accepted_figure, figure, &accepted->figures) {
        int64_t less = measures_sum(adds, count, figure->metric);

        figure->value = less > 0 ? MAX(figure->value - less, 0) : figure->value;
    }
}

/* When it is fixed in some subjects, what those added goes, but never more than it fell by. */
static void take_out_part(struct next_baseline *next, struct accepted_finding *finding,
                          const struct candidate *now, double part)
{
    struct measure *adds = arena_copy(next->kept, finding->adds, finding->add_count, sizeof *adds);

    for (size_t i = 0; i < finding->add_count; i++) {
        int64_t today = MAX(measures_sum(now->today.adds, now->today.add_count, adds[i].metric), 0);
        struct measure less = {adds[i].metric, MIN(number_round((double)adds[i].value * part),
                                                   MAX(adds[i].value - today, 0))};

        adds[i].value -= less.value;
        take_out(&next->accepted, &less, 1);
    }
    finding->adds = adds;
}

/* What a tolerance or a budget let pass is not accepted. */
static void take_new_share(struct next_baseline *next, const struct accepted_finding *finding,
                           struct seen_share share)
{
    enum finding_kind kind = finding->cause->kind;
    struct amount most = finding->judged;
    bool is_over = share.amount.bytes_per_step && most.bytes_per_step
                       ? share.amount.bytes_per_step > most.bytes_per_step
                       : amount_size(kind, share.amount) > amount_size(kind, most);

    share.amount = is_over ? most : share.amount;
    next_take_share(next, &share);
}

static bool may_leave(const struct handover *handover, const struct accepted_finding *before,
                      const struct candidate *now, const struct accepted_share *share)
{
    return handover->may_drop && !before->is_intermittent && before->cause->kind != KIND_OOM &&
           !now->has_suppressed_part && !proof_doubt(handover->comparison, before->cause, share);
}

/* What one subject had of a finding, and what it has today. */
struct subject_shares {
    const struct accepted_share *before;
    const struct seen_share *now;
    size_t before_count, now_count;
};

static bool has_case(const struct subject_shares *shares, const char *name)
{
    size_t low = 0, high = shares->now_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = str_compare(str_of(shares->now[middle].case_name), str_of(name));

        if (!order)
            return true;
        *(order < 0 ? &low : &high) = middle + (order < 0);
    }
    return false;
}

/* Whether it has left one of the process's cases for another, and is no larger in those it had. */
static bool has_shifted(const struct handover *handover, const struct accepted_finding *finding,
                        const struct candidate *now, const struct subject_shares *shares)
{
    enum finding_kind kind = finding->cause->kind;
    int64_t rise = 0;
    bool has_left = false;

    for (size_t i = 0; i < shares->now_count; i++)
        rise = number_add(
            rise, shares->now[i].is_in_new_test ? 0 : amount_size(kind, shares->now[i].amount));
    for (size_t i = 0; i < shares->before_count; i++) {
        if (!may_leave(handover, finding, now, &shares->before[i]))
            return false;
        has_left |= !has_case(shares, shares->before[i].case_name);
        rise -= MIN(amount_size(kind, shares->before[i].amount), rise);
    }
    return has_left && !rise;
}

/* Where a subject stands for many processes, fewer are a fix and more are those of added tests. */
static void follow_processes(struct handover *handover, const struct accepted_finding *finding,
                             const struct candidate *now, const struct seen_share *today,
                             struct accepted_share *share)
{
    int64_t most =
        growth_most_processes(handover->comparison, finding->cause, today->subject, share, 0);

    if (most == NUMBER_NONE || today->case_name || today->processes == share->processes)
        return;
    if (today->processes > share->processes) {
        share->processes = (uint32_t)MIN(today->processes, most);
        share->all_per_step = today->all_per_step;
    } else if (handover->comparison->names_before.count &&
               may_leave(handover, finding, now, share)) {
        share->processes = today->processes;
        next_add_fix(&handover->next, finding->cause->fingerprint, today->subject->name);
    }
}

/* The accepted run may have been lucky, so a rate that varies is the mean of its first runs. */
static void settle_rate(struct amount *kept, struct amount today)
{
    if (!kept->bytes_per_step) {
        kept->bytes_per_step = today.bytes_per_step;
        kept->rate_noise = today.rate_noise;
        return;
    }
    if (!kept->rate_noise || !today.bytes_per_step || kept->later_runs >= RUNS_IN_A_RATE - 1)
        return;

    int64_t runs = ++kept->later_runs + 1;
    kept->bytes_per_step +=
        MIN(today.bytes_per_step - kept->bytes_per_step, kept->rate_noise) / runs;
    kept->rate_noise += (today.rate_noise - kept->rate_noise) / runs;
}

/* For a subject that has the finding in a run that passed. */
static void update_shares(struct handover *handover, const struct accepted_finding *finding,
                          const struct candidate *now, const struct subject_shares *shares)
{
    bool is_shifted = has_shifted(handover, finding, now, shares);

    for (size_t i = 0; !is_shifted && i < shares->before_count; i++) {
        struct accepted_share share = shares->before[i];

        if (!i)
            follow_processes(handover, finding, now, shares->now, &share);
        if (now->status == FINDING_KNOWN && !share.case_name && !shares->now->case_name) {
            settle_rate(&share.amount, shares->now->amount);
            /* Format version 2 has no such sum. */
            if (!share.all_in_try && shares->now->processes == share.processes)
                share.all_in_try = shares->now->all_in_try;
        }
        next_keep_share(&handover->next, share);
    }
    for (const struct seen_share *share = shares->now; share < shares->now + shares->now_count;
         share++) {
        if (share->is_on_new_path)
            continue;
        if (is_shifted || share->is_in_new_test)
            take_new_share(&handover->next, finding, *share);
        if (share->is_in_new_test || now->status == FINDING_KNOWN)
            next_take_paths(&handover->next, share);
    }
}

static void take_present_shares(struct handover *handover, const struct accepted_finding *before,
                                const struct candidate *now)
{
    for (size_t first = 0; first < now->share_count;) {
        struct subject_shares shares = {.now = &now->shares[first]};

        first += shares.now_count = shares_of_one_subject(shares.now, now->share_count - first);
        shares.before = shares_before(handover->comparison, shares.now->subject, now->before,
                                      &shares.before_count);
        update_shares(handover, before, now, &shares);
    }
}

/* Those not taken yet. Returns the part of the finding, from 0 to 1, that is proven gone. */
static double keep_other_shares(struct handover *handover, const struct accepted_finding *before,
                                const struct candidate *now)
{
    const struct comparison *comparison = handover->comparison;
    double all = 0, fixed = 0;

    for (size_t i = 0; i < before->share_count; i++) {
        const struct accepted_share *share = &before->shares[i];
        bool is_there = candidate_is_in(now, comparison->successors[share->subject]);
        double size = (double)amount_size(before->cause->kind, share->amount) * share->processes;
        /* A finding without any share would be one that every subject may have. */
        bool is_last = !handover->next.shares.count && i + 1 == before->share_count;

        all += size;
        if (!is_there && !is_last && may_leave(handover, before, now, share)) {
            fixed += size;
            next_add_fix(&handover->next, now->today.cause->fingerprint,
                         comparison->accepted->subjects.items[share->subject].name);
        } else if (!is_there || !handover->has_passed) {
            next_keep_share(&handover->next, *share);
        }
    }
    return all > 0 ? fixed / all : 0;
}

static struct amount highest_share(const struct accepted_finding *finding)
{
    struct amount highest = {0}, sum = {0};

    for (size_t i = 0; i < finding->share_count; i++) {
        if (i && finding->shares[i].subject != finding->shares[i - 1].subject)
            sum = (struct amount){0};
        amount_add(&sum, finding->shares[i].amount);
        highest = amount_max(highest, sum);
    }
    return highest;
}

/* Subjects that did not run may have a moved finding at either place, so they keep both. */
static void keep_old_place(struct handover *handover, const struct accepted_finding *before,
                           const struct candidate *now)
{
    struct accepted_finding old = *before;

    for (size_t i = 0; i < before->share_count; i++) {
        const struct accepted_share *share = &before->shares[i];

        if (!candidate_is_in(now, handover->comparison->successors[share->subject]) &&
            proof_doubt(handover->comparison, before->cause, share))
            next_keep_share(&handover->next, *share);
    }
    old.add_count = 0;
    if (!handover->next.shares.count)
        return;
    next_keep_paths(&handover->next, before);
    next_add_finding(&handover->next, old);
}

static void hand_on_present(struct handover *handover, const struct accepted_finding *before,
                            const struct candidate *now)
{
    const struct fate *fate = fate_of(handover->comparison, before);
    struct next_baseline *next = &handover->next;
    struct accepted_finding finding = *before;
    bool is_known = handover->has_passed && now->status == FINDING_KNOWN;
    bool takes_move =
        now->has_moved && handover->may_drop && (handover->has_passed || !fate->is_newly_unproven);

    if (takes_move && fate->is_newly_unproven)
        keep_old_place(handover, before, now);
    if (is_known || (handover->has_passed && before->share_count))
        take_present_shares(handover, before, now);
    if (!takes_move && (!is_known || fate->doubt || before->is_intermittent ||
                        handover->comparison->unproven_test))
        next_keep_paths(next, before);
    if (takes_move || !now->has_moved)
        finding.cause = now->today.cause;
    if (is_known)
        settle_rate(&finding.judged, now->today.judged);

    double fixed_part = keep_other_shares(handover, before, now);
    if (fixed_part > 0)
        take_out_part(next, &finding, now, fixed_part);
    next_add_finding(next, finding);

    struct accepted_finding *added = vec_last(&next->accepted.findings);
    struct amount highest = highest_share(added);
    if (fixed_part > 0 && added->share_count &&
        amount_size(before->cause->kind, highest) < amount_size(before->cause->kind, added->judged))
        added->judged = highest;
}

static void hand_on_finding(struct handover *handover, const struct accepted_finding *before,
                            bool is_fixed)
{
    const struct fate *fate = fate_of(handover->comparison, before);
    const struct candidate *now = fate->candidate;
    bool is_suppressed = now && now->status == FINDING_SUPPRESSED;

    if (is_fixed && before->cause->kind != KIND_NOTE)
        next_add_fix(&handover->next, before->cause->fingerprint, NULL);
    if (is_fixed || (is_suppressed && handover->may_drop && !fate->doubt))
        take_out(&handover->next.accepted, before->adds, before->add_count);
    else if (now && !is_suppressed && !now->is_regrouped)
        hand_on_present(handover, before, now);
    else if (!now || is_suppressed || !handover->takes_regrouped)
        next_keep_finding(&handover->next, before);
}

/* For a fingerprint that the baseline lacks, though it has the bug. */
static void take_new_fingerprint(struct handover *handover, const struct candidate *now)
{
    struct accepted_finding finding = now->today;

    if (now->twin) {
        take_present_shares(handover, now->twin, now);
        if (amount_size(finding.cause->kind, finding.judged) >
            amount_size(finding.cause->kind, now->twin->judged))
            finding.judged = now->twin->judged;
    }
    for (size_t i = 0; now->is_regrouped && i < now->share_count; i++) {
        next_take_share(&handover->next, &now->shares[i]);
        next_take_paths(&handover->next, &now->shares[i]);
    }
    for (size_t i = 0; now->is_regrouped && i < now->before->share_count; i++) {
        if (!handover->comparison->successors[now->before->shares[i].subject])
            next_keep_share(&handover->next, now->before->shares[i]);
    }
    next_add_finding(&handover->next, finding);
}

struct accepted baseline_hand_on(const struct judgement *judgement, bool has_passed)
{
    const struct comparison *comparison = judgement->comparison;
    const struct accepted *before = comparison->accepted;
    struct handover handover = {next_begin(judgement, true), comparison, has_passed,
                                !judgement->run->is_shard && judgement_is_complete(judgement),
                                has_passed};

    VEC_EACH (const struct accepted_figure, figure, &before->figures)
        vec_push(&handover.next.accepted.figures, *figure);
    hand_on_subjects(&handover.next, has_passed);
    for (const struct fate *fate = comparison->fates;
         fate < comparison->fates + before->findings.count; fate++)
        handover.takes_regrouped &=
            !(fate->candidate && fate->candidate->is_regrouped && fate->is_newly_unproven);
    for (size_t i = 0; i < before->findings.count; i++)
        hand_on_finding(&handover, &before->findings.items[i], judgement->is_fixed[i]);
    VEC_EACH (const struct candidate, now, &comparison->candidates) {
        if (now->status == FINDING_KNOWN &&
            (now->twin ? has_passed : now->is_regrouped && handover.takes_regrouped))
            take_new_fingerprint(&handover, now);
    }
    hand_on_totals(&handover.next, has_passed);
    return next_end(&handover.next);
}
