/* What a baseline keeps of one subject. */
#include "gate/baseline/next.h"

/* Enough to name what grew, and few enough for a baseline of thousands of subjects. */
enum { MOST_PARTS_KEPT = 24, SMALLEST_PART_PER = 1000 };

static struct breakdown shortened(struct breakdown breakdown, int64_t whole)
{
    size_t kept = 0;

    while (kept < MIN(breakdown.part_count, MOST_PARTS_KEPT) &&
           breakdown.parts[kept].bytes >= whole / SMALLEST_PART_PER)
        kept++;
    if (kept < breakdown.part_count)
        breakdown.unlisted_bytes = MAX(breakdown.unlisted_bytes, breakdown.parts[kept].bytes);
    breakdown.part_count = kept;
    return breakdown;
}

static struct accepted_subject_figure figure_of(struct next_baseline *next,
                                                const struct subject_figure *figure)
{
    struct breakdown *breakdowns = arena_new(next->kept, struct breakdown, figure->breakdown_count);
    struct accepted_subject_figure accepted = {figure->metric, figure->method, figure->value,
                                               breakdowns, .shows_end = figure->shows_end};

    for (size_t i = 0; i < figure->breakdown_count; i++) {
        const struct breakdown *breakdown = figure->breakdowns[i].now;

        if (next->judgement->terms->is_diff)
            breakdowns[accepted.breakdown_count++] = *breakdown;
        else if (breakdown->use != BREAKDOWN_DIFF && breakdown->part_count)
            breakdowns[accepted.breakdown_count++] = shortened(*breakdown, breakdown->parts->bytes);
    }
    return accepted;
}

/* So nobody knows all that it has. One that did not pass has finished if it came to a leak check.
 */
static bool is_unfinished(const struct subject_facts *now)
{
    enum end end = now->evidence.end;

    return now->has_problem || end_is_early(end) || end == END_SKIPPED ||
           (end == END_NOT_PASSED && !evidence_leak_checkers(&now->evidence));
}

static bool is_chosen(const struct next_baseline *next, const struct subject_facts *now,
                      const struct metric *metric, enum figure_choice choice)
{
    if (choice == FIGURES_RAISED)
        return map_get(&next->judgement->raised_figures, raised_key(now, metric)) != MAP_ABSENT;
    return choice == FIGURES_NAMED && terms_accept_metric(next->judgement->terms, metric);
}

void next_merge_figures(struct next_baseline *next, struct accepted_subject *subject,
                        const struct subject_facts *now, enum figure_choice choice)
{
    const struct subject *shown = &next->judgement->subjects[now->index];
    struct accepted_subject_figure *figures = NULL;

    for (size_t i = 0; i < shown->figure_count; i++) {
        const struct subject_figure *figure = &shown->figures[i];
        const struct accepted_subject_figure *held =
            accepted_subject_figure(subject, figure->metric, figure->method);
        size_t place = held ? (size_t)(held - subject->figures) : subject->figure_count;

        if (metric_is_of_findings(figure->metric) ||
            (choice == FIGURES_LACKING ? held != NULL
                                       : !is_chosen(next, now, figure->metric, choice)))
            continue;
        /* What it had when it failed on the way is only a lower bound. */
        if (held && (now->evidence.end > END_PASSED || now->has_problem) &&
            !metric_exceeds(figure->metric, figure->value, held->value))
            continue;
        if (!figures) {
            figures = arena_new(next->kept, struct accepted_subject_figure,
                                subject->figure_count + shown->figure_count - i);
            if (subject->figure_count)
                memcpy(figures, subject->figures, subject->figure_count * sizeof *figures);
            subject->figures = figures;
        }
        figures[place] = figure_of(next, figure);
        subject->figure_count += !held;
    }
}

struct accepted_subject next_subject_of(struct next_baseline *next, const struct subject_facts *now)
{
    const char **cases = arena_new(next->kept, const char *, now->cases.count);
    struct accepted_subject subject = {
        .name = now->name,
        .naming = now->naming,
        .command = now->command,
        .evidence = {now->evidence.end, now->evidence.output, now->evidence.checked_by},
        .never_finished = is_unfinished(now),
        .checked_programs = now->checked_programs,
        /* Where each program has a name, those tell more. A retry leaves one log too many. */
        .nameless_checks = now->checked_programs.count ||
                                   (now->naming == NAMED_BY_LOG && next->comparison->facts->retries)
                               ? 0
                               : now->nameless_checks,
        /* After a failure a job may run some tests again. */
        .lone_totals = now->evidence.end == END_PASSED ? now->lone_totals : 0,
        .runs = now->naming == NAMED_BY_TOOL ? 0 : now->runs,
        .extent = now->extent,
        .cases.items = cases,
    };

    VEC_EACH (struct subject_facts *const, in_case, &now->cases) {
        if (!subject_was_skipped(*in_case) && !case_is_whole_process(*in_case))
            cases[subject.cases.count++] = (*in_case)->name;
    }
    next_merge_figures(next, &subject, now, FIGURES_LACKING);
    return subject;
}
