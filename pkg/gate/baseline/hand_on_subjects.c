/* A run that passed hands on its new subjects, and what the baseline did not know of the others. */
#include "gate/baseline/next.h"
#include "gate/compare/instances.h"

/* A subject is forgotten once this many passing runs have lacked it. */
enum { LONGEST_ABSENCE_RUNS = 90 };

/* For each of the baseline's subjects: whether it has a finding that is nowhere else today. */
static bool *survey_shares(struct next_baseline *next)
{
    bool *is_needed = arena_new(next->kept, bool, next->before->subjects.count);

    VEC_EACH (const struct accepted_finding, finding, &next->before->findings) {
        const struct candidate *now = fate_of(next->comparison, finding)->candidate;

        for (size_t i = 0; i < finding->share_count; i++)
            is_needed[finding->shares[i].subject] |= !now || now->status != FINDING_KNOWN;
    }
    return is_needed;
}

static struct names absent_cases_of(struct next_baseline *next, const struct subject_facts *now,
                                    const struct accepted_subject *before)
{
    const struct names lists[] = {before->absent_cases, before->cases};
    const char **names = arena_new(next->kept, const char *, lists[0].count + lists[1].count);
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t k = 0; k < lists[i].count; k++) {
            if (!now->cases.count || !case_ran_today(next->comparison, now, lists[i].items[k]))
                names[count++] = lists[i].items[k];
        }
    }
    return names_of(names, count);
}

/*
 * A subject that was not matched by its name may be another one, so it gets the lower of its own
 * figure and the one that it was compared with. What a margin let pass then cannot add up.
 */
static void lend_no_headroom(struct next_baseline *next, struct accepted_subject *subject,
                             const struct subject_facts *now)
{
    const struct subject *shown = &next->judgement->subjects[now->index];
    struct accepted_subject_figure *figures =
        arena_copy(next->kept, subject->figures, subject->figure_count, sizeof *figures);

    subject->figures = figures;
    for (size_t i = 0; i < shown->figure_count; i++) {
        const struct subject_figure *figure = &shown->figures[i];
        const struct accepted_subject_figure *kept =
            accepted_subject_figure(subject, figure->metric, figure->method);

        if (kept && figure->accepted != NUMBER_NONE && figure->limit != NUMBER_NONE &&
            metric_exceeds(figure->metric, figure->value, figure->accepted))
            figures[kept - figures].value = figure->accepted;
    }
}

static struct accepted_subject updated(struct next_baseline *next, const struct subject_facts *now)
{
    const struct match *match = match_of(next->comparison, now);
    struct accepted_subject subject = *match->before, today = next_subject_of(next, now);

    subject.name = today.name;
    subject.naming = today.naming;
    subject.command = today.command.name ? today.command : subject.command;
    subject.absent_runs = 0;
    if (today.never_finished || match->decision->problem != NO_PROBLEM)
        return subject;
    if (subject.evidence.end == END_PASSED)
        today.evidence.end = END_PASSED;
    subject.evidence = today.evidence;
    subject.checked_programs = today.checked_programs;
    /* A test that forks more often by chance must not raise what is asked of it. */
    if (match->before->never_finished ||
        !match->before->evidence.checked_by.leaks[LEAK_CHECK_SEEN] ||
        (subject_is_bare_log(now) && next->comparison->tests_added &&
         !next->comparison->unproven_test))
        subject.nameless_checks = today.nameless_checks;
    subject.lone_totals = MAX(subject.lone_totals, today.lone_totals);
    subject.runs = MAX(subject.runs, today.runs);
    subject.extent = extent_to_hand_on(next->comparison, subject.extent, now);
    subject.absent_cases = absent_cases_of(next, now, match->before);
    subject.cases = today.cases;
    if (subject.never_finished || match->change == SUBJECT_RENAMED)
        subject.figure_count = 0;
    subject.never_finished = false;
    next_merge_figures(next, &subject, now, FIGURES_LACKING);
    if (match->change == SUBJECT_RENAMED)
        lend_no_headroom(next, &subject, now);
    next_merge_figures(next, &subject, now, FIGURES_RAISED);
    return subject;
}

/* Pass or fail, the next run must bring newer logs. An incomplete one may be repeated in part. */
static struct accepted_subject with_times(struct next_baseline *next,
                                          struct accepted_subject subject,
                                          const struct subject_facts *now)
{
    if (now && judgement_is_complete(next->judgement))
        subject.extent = extent_with_times_of(next->kept, subject.extent, now->extent);
    return subject;
}

void hand_on_subjects(struct next_baseline *next, bool has_passed)
{
    const struct comparison *comparison = next->comparison;
    const bool *is_needed = survey_shares(next);
    bool has_gone = false;

    VEC_EACH (const struct accepted_subject, before, &next->before->subjects) {
        const struct subject_facts *now =
            comparison->successors[accepted_index(comparison, before)];
        struct accepted_subject absent = *before;

        if (!has_passed || now) {
            next_add_subject(next, with_times(next, has_passed ? updated(next, now) : *before, now),
                             now, before);
            continue;
        }
        has_gone |= !before->absent_runs;
        absent.absent_runs++;
        absent.extent = extent_to_hand_on(comparison, absent.extent, NULL);
        if (is_needed[accepted_index(comparison, before)] ||
            absent.absent_runs <= LONGEST_ABSENCE_RUNS)
            next_add_subject(next, absent, NULL, before);
    }
    VEC_EACH (struct subject_facts *const, now, &comparison->facts->processes) {
        if (!has_passed || match_of(comparison, *now)->before)
            continue;

        struct accepted_subject subject = next_subject_of(next, *now);
        if (has_gone)
            lend_no_headroom(next, &subject, *now);
        next_merge_figures(next, &subject, *now, FIGURES_RAISED);
        next_add_subject(next, subject, *now, NULL);
    }
    next_end_subjects(next);
}
