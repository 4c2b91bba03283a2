/* Accepts today's findings and figures: all of them, or those that the user names. */
#include "gate/baseline/next.h"

bool accept_takes(const struct gate_terms *terms, const struct candidate *candidate)
{
    const struct accepted_finding *today = &candidate->today;
    bool is_chosen = terms->accepts_all;

    for (size_t i = 0; i < terms->accepts_only_count; i++) {
        const struct acceptance *chosen = &terms->accepts_only[i];

        is_chosen |= chosen->metric ? metric_is_of_findings(chosen->metric) &&
                                          measures_sum(today->adds, today->add_count,
                                                       chosen->metric) != NUMBER_NONE
                                    : chosen->fingerprint == today->cause->fingerprint;
    }
    return is_chosen && candidate->status != FINDING_SUPPRESSED;
}

static bool is_left_open(const struct next_baseline *next, const struct accepted_finding *finding,
                         const struct accepted_share *share)
{
    return !next->comparison->terms->is_diff &&
           proof_is_left_open(next->comparison, finding->cause, share);
}

static void take_finding(struct next_baseline *next, const struct candidate *candidate,
                         bool keeps_absent)
{
    const struct accepted_finding *before = candidate->is_regrouped ? NULL : candidate->before;
    struct accepted_finding finding = candidate->today;

    finding.is_intermittent = candidate->returns_after || (before && before->is_intermittent);
    for (size_t i = 0; before && i < before->share_count; i++) {
        if (finding.is_intermittent || is_left_open(next, before, &before->shares[i]) ||
            (keeps_absent && !next->comparison->successors[before->shares[i].subject]))
            next_keep_share(next, before->shares[i]);
    }
    if (before && next->shares.count) {
        finding.judged = amount_max(finding.judged, before->judged);
        next_keep_paths(next, before);
    }
    for (size_t i = 0; i < candidate->share_count; i++) {
        next_take_share(next, &candidate->shares[i]);
        next_take_paths(next, &candidate->shares[i]);
    }
    next_add_finding(next, finding);
}

static void add_to_figures(struct accepted *accepted, const struct accepted_finding *finding,
                           int sign, bool in_scopes)
{
    VEC_EACH (struct accepted_figure, figure, &accepted->figures) {
        int64_t value = measures_sum(finding->adds, finding->add_count, figure->metric);

        if (value > 0 && (in_scopes || !(figure->sources || figure->subjects)))
            figure->value = MAX(number_add(figure->value, sign * value), 0);
    }
}

/* For one that is not there today. */
static void keep_if_open(struct next_baseline *next, const struct accepted_finding *before,
                         bool is_fixed)
{
    const struct fate *fate = fate_of(next->comparison, before);

    if (before->cause->kind == KIND_NOTE)
        return;
    for (size_t i = 0; i < before->share_count; i++) {
        if (is_left_open(next, before, &before->shares[i]))
            next_keep_share(next, before->shares[i]);
    }
    if (next->shares.count || (!before->share_count && is_left_open(next, before, NULL))) {
        next_keep_paths(next, before);
        next_add_finding(next, *before);
        add_to_figures(&next->accepted, before, 1, false);
    } else if (is_fixed || (before->is_intermittent && !fate->doubt)) {
        next_add_fix(next, before->cause->fingerprint, NULL);
    }
}

static void take_totals(struct next_baseline *next, bool only_named)
{
    VEC_EACH (const struct total, total, &next->judgement->totals) {
        if (!only_named || terms_accept_metric(next->judgement->terms, total->today.metric))
            next_set_figure(next, total->today);
    }
}

/* One that did not pass keeps what the baseline knew of it, but for the steps that it lost. */
static struct accepted_subject subject_to_accept(struct next_baseline *next,
                                                 const struct subject_facts *now)
{
    const struct accepted_subject *before = match_of(next->comparison, now)->before;
    struct accepted_subject today = next_subject_of(next, now);

    if (!before || next->comparison->terms->is_diff ||
        (now->evidence.end <= END_PASSED && !today.never_finished))
        return today;

    struct accepted_subject kept = today.never_finished ? *before : today;
    kept.name = today.name;
    kept.extent = today.extent;
    kept.absent_runs = 0;
    /* Those ends are problems whatever the baseline says, so it can go on expecting better. */
    if (!end_is_early(now->evidence.end) && !subject_was_skipped(now))
        kept.evidence = today.evidence;
    if (today.figure_count || today.never_finished) {
        kept.figures = before->figures;
        kept.figure_count = before->figure_count;
    }
    next_merge_figures(next, &kept, now, FIGURES_NAMED);
    next_merge_figures(next, &kept, now, FIGURES_LACKING);
    return kept;
}

struct accepted baseline_accept_all(const struct judgement *judgement)
{
    const struct comparison *comparison = judgement->comparison;
    struct next_baseline next = next_begin(judgement, false);

    VEC_EACH (struct subject_facts *const, now, &judgement->facts->processes)
        next_add_subject(&next, subject_to_accept(&next, *now), *now,
                         match_of(comparison, *now)->before);
    next_end_subjects(&next);
    take_totals(&next, false);
    VEC_EACH (const struct candidate, candidate, &comparison->candidates) {
        if (candidate->status != FINDING_SUPPRESSED)
            take_finding(&next, candidate, false);
    }
    for (size_t i = 0; i < next.before->findings.count; i++) {
        if (!comparison->fates[i].candidate)
            keep_if_open(&next, &next.before->findings.items[i], judgement->is_fixed[i]);
    }
    return next_end(&next);
}

static void keep_subjects(struct next_baseline *next)
{
    const struct comparison *comparison = next->comparison;

    VEC_EACH (const struct accepted_subject, before, &next->before->subjects) {
        const struct subject_facts *now =
            comparison->successors[accepted_index(comparison, before)];
        struct accepted_subject subject = *before;

        if (now)
            next_merge_figures(next, &subject, now, FIGURES_NAMED);
        next_add_subject(next, subject, now, before);
    }
    /* A new subject counts as never finished, so that all else in it is still judged as new. */
    VEC_EACH (struct subject_facts *const, now, &comparison->facts->processes) {
        struct accepted_subject subject = {(*now)->name,
                                           (*now)->naming,
                                           (*now)->command,
                                           {(*now)->evidence.end},
                                           .never_finished = true};

        if (match_of(comparison, *now)->before)
            continue;
        next_merge_figures(next, &subject, *now, FIGURES_NAMED);
        next_add_subject(next, subject, *now, NULL);
    }
    next_end_subjects(next);
}

/* What was accepted may lie outside a scope, whose total then needs no more room than it takes. */
static void limit_scopes(struct next_baseline *next)
{
    VEC_EACH (struct accepted_figure, figure, &next->accepted.figures) {
        const struct total *total = judgement_total(next->judgement, *figure);

        if (figure->sources || figure->subjects)
            figure->value = MAX(accepted_value(next->before, *figure),
                                total ? MIN(figure->value, total->today.value) : 0);
    }
}

struct accepted baseline_accept_some(const struct judgement *judgement)
{
    struct next_baseline next = next_begin(judgement, true);

    keep_subjects(&next);
    VEC_EACH (const struct accepted_figure, figure, &next.before->figures)
        vec_push(&next.accepted.figures, *figure);
    VEC_EACH (const struct run_metric, figure, &judgement->run->metrics) {
        if (metric_is_of_findings(figure->metric) && figure->accepted <= 0 &&
            accepted_value(&next.accepted, (struct accepted_figure){figure->metric}) == NUMBER_NONE)
            next_set_figure(&next, (struct accepted_figure){figure->metric});
    }
    VEC_EACH (const struct accepted_finding, finding, &next.before->findings) {
        const struct candidate *now = fate_of(next.comparison, finding)->candidate;

        if (now && accept_takes(judgement->terms, now))
            add_to_figures(&next.accepted, finding, -1, true);
        else
            next_keep_finding(&next, finding);
    }
    VEC_EACH (const struct candidate, candidate, &next.comparison->candidates) {
        if (accept_takes(judgement->terms, candidate)) {
            take_finding(&next, candidate, true);
            add_to_figures(&next.accepted, &candidate->today, 1, true);
        }
    }
    limit_scopes(&next);
    take_totals(&next, true);
    return next_end(&next);
}
