#include "report/diff/diff.h"

#include "report/diff/parts.h"
#include "report/summary/item.h"
#include "report/summary/phrases.h"
#include "report/summary/summary.h"

enum { MOST_SUBJECTS = 20, MOST_NAMES = 10, MOST_FINDINGS = 20 };

struct changed_subject {
    const struct subject *subject;
    double weight; /* Its largest change, as a share of the larger figure. */
    size_t place;
};

static void add_more(struct buf *out, size_t left_out, const char *noun)
{
    if (!left_out)
        return;
    buf_add(out, S("  and "));
    phrase_more(out, left_out, noun);
    buf_add(out, S("; --verbose lists them\n"));
}

/* "12 MiB → 20 MiB, +8 MiB (+67%)" */
static void add_change(struct buf *out, const struct metric *metric, int64_t before, int64_t value,
                       bool is_unproven)
{
    buf_add(out, str_of(before == NUMBER_NONE ? "none" : metric_figure(metric, before).text));
    buf_add(out, S(" → "));
    phrase_value(out, metric, value, is_unproven);
    if (before != NUMBER_NONE) {
        buf_add(out, S(", "));
        phrase_change(out, metric, value, before, is_unproven);
    }
    buf_add_char(out, '\n');
}

static void add_totals(struct buf *out, const struct run *run, const struct accepted *old)
{
    size_t start = out->len;

    VEC_EACH (const struct run_metric, total, &run->metrics) {
        const struct metric *metric = total->metric;

        if (total->value == total->accepted || metric == &run_metrics[METRIC_BYTES] ||
            (total->accepted == NUMBER_NONE && !total->value))
            continue;
        buf_printf(out, "%s  %s: ", out->len == start ? "\nThe whole run\n" : "", metric->name);
        add_change(out, metric, total->accepted, total->value, metric_is_unproven(run, metric));
    }
    VEC_EACH (const struct accepted_figure, total, &old->figures) {
        if (total->sources || total->subjects || run_value(run, total->metric) != NUMBER_NONE)
            continue;
        buf_printf(out, "%s  %s: %s → none\n", out->len == start ? "\nThe whole run\n" : "",
                   total->metric->name, metric_figure(total->metric, total->value).text);
    }
}

static void add_label(struct buf *out, const struct metric *metric, const char *method)
{
    buf_printf(out, "  %s%s%s", metric->name, method ? " by " : "", method ? method : "");
}

static bool has_figure(const struct subject *subject, const struct accepted_subject_figure *old)
{
    for (size_t i = 0; i < subject->figure_count; i++) {
        const struct subject_figure *figure = &subject->figures[i];

        if (figure->metric == old->metric && str_eq(str_of(figure->method), str_of(old->method)))
            return true;
    }
    return false;
}

static void add_lost_figures(struct buf *out, const struct subject *subject,
                             const struct accepted *old)
{
    const struct accepted_subject *before =
        accepted_find_subject(old, subject->former_name ? subject->former_name : subject->name);

    for (size_t i = 0; before && i < before->figure_count; i++) {
        const struct accepted_subject_figure *figure = &before->figures[i];

        if (has_figure(subject, figure))
            continue;
        add_label(out, figure->metric, figure->method);
        buf_printf(out, ": %s → none\n", metric_figure(figure->metric, figure->value).text);
    }
}

/* The figure may be the same while its parts have changed. */
static void add_figure(struct buf *out, const struct subject_figure *figure, bool verbose)
{
    bool is_unproven = subject_figure_is_unproven(figure);
    struct buf parts = {0};

    /* What a run did not live to allocate is no gain. */
    bool has_parts = !is_unproven || figure->value > figure->accepted;
    for (size_t i = 0; has_parts && i < figure->breakdown_count; i++)
        diff_add_parts(&parts, &figure->breakdowns[i], verbose);
    if (parts.len || figure->value != figure->accepted) {
        add_label(out, figure->metric, figure->method);
        buf_add(out, figure->is_unmatched && figure->accepted != NUMBER_NONE
                         ? S(", against the old run's worst: ")
                         : S(": "));
        add_change(out, figure->metric, figure->accepted, figure->value, is_unproven);
        buf_add(out, buf_str(&parts));
    }
    buf_release(&parts);
}

/* A subject that came, and is no worse than all before it, needs only its name in a list. */
static bool is_compared(const struct run *run, const struct subject_figure *figure)
{
    /* The subject's total says the same, and its findings say more. */
    if (figure->metric->total != KIND_NOTE &&
        figure->metric != metric_total_of(figure->metric->total))
        return false;
    if (figure->accepted == NUMBER_NONE)
        return figure->subject->change != SUBJECT_ADDED && figure->value;
    return !figure->is_unmatched || run->subjects.count == 1 ||
           metric_is_worse(figure->metric, figure->value, figure->accepted);
}

static void add_subject(struct buf *out, const struct run *run, const struct accepted *old,
                        const struct subject *subject, bool verbose)
{
    size_t start = out->len;

    buf_printf(out, "\n%s", subject->name);
    if (subject->former_name)
        buf_printf(out, " (was %s)", subject->former_name);
    if (subject->outcome == OUTCOME_CUT_SHORT) {
        buf_add(out, S(", "));
        phrase_outcome(out, subject);
    }
    buf_add_char(out, '\n');

    size_t heading_end = out->len;
    for (size_t i = 0; i < subject->figure_count; i++) {
        if (is_compared(run, &subject->figures[i]))
            add_figure(out, &subject->figures[i], verbose);
    }
    add_lost_figures(out, subject, old);
    if (out->len == heading_end)
        out->len = start;
}

static double weight_of(const struct run *run, const struct subject *subject)
{
    double weight = 0;

    for (size_t i = 0; i < subject->figure_count; i++) {
        const struct subject_figure *figure = &subject->figures[i];
        double now = (double)figure->value, before = (double)figure->accepted;

        if (figure->accepted != NUMBER_NONE && now != before && is_compared(run, figure))
            weight = MAX(weight, __builtin_fabs(now - before) /
                                     MAX(__builtin_fabs(now), __builtin_fabs(before)));
    }
    return weight;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct changed_subject *a = left, *b = right;

    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->place, b->place);
}

static void add_subjects(struct buf *out, const struct run *run, const struct accepted *old,
                         bool verbose)
{
    VEC(struct changed_subject) order = {0};
    size_t changed = 0;

    VEC_EACH (struct subject *const, subject, &run->subjects)
        vec_push(&order, (struct changed_subject){*subject, weight_of(run, *subject), order.count});
    vec_sort(&order, heaviest_first);
    VEC_EACH (const struct changed_subject, entry, &order) {
        size_t start = out->len;

        add_subject(out, run, old, entry->subject, verbose);
        changed += out->len > start;
        if (changed > MOST_SUBJECTS && !verbose)
            out->len = start;
    }
    if (changed > MOST_SUBJECTS && !verbose) {
        buf_add_char(out, '\n');
        add_more(out, changed - MOST_SUBJECTS, "change");
    }
    vec_release(&order);
}

static void add_names(struct buf *out, const char *heading, const char *noun, struct names names,
                      bool verbose)
{
    size_t shown = verbose ? names.count : MIN(names.count, MOST_NAMES);

    if (names.count)
        buf_printf(out, "\n%s\n", heading);
    for (size_t i = 0; i < shown; i++)
        buf_printf(out, "  %s\n", names.items[i]);
    add_more(out, names.count - shown, noun);
}

static void add_came_and_went(struct buf *out, const struct run *run, bool verbose)
{
    VEC(const char *) came = {0};

    VEC_EACH (struct subject *const, subject, &run->subjects) {
        if ((*subject)->change == SUBJECT_ADDED)
            vec_push(&came, (*subject)->name);
    }
    add_names(out, "Only in the new run", "name", (struct names){came.items, came.count}, verbose);
    add_names(out, "Only in the old run", "name",
              (struct names){run->gone_subjects.items, run->gone_subjects.count}, verbose);
    vec_release(&came);
}

enum finding_change { CAME, GREW, SHRANK, MOVED, WENT, UNSEEN, UNCHANGED };

static enum finding_change change_of(const struct finding *finding)
{
    bool is_sized = finding->cause->kind == KIND_LEAK && finding->accepted.bytes;
    bool is_less = is_sized ? finding->judged.bytes < finding->accepted.bytes
                            : finding->judged.count < finding->accepted.count;

    switch (finding->status) {
    case FINDING_NEW:
        return CAME;
    case FINDING_GROWN:
        return GREW;
    case FINDING_FIXED:
        return WENT;
    case FINDING_UNCHECKED:
        return UNSEEN;
    default:
        return finding->has_moved ? MOVED : is_less ? SHRANK : UNCHANGED;
    }
}

static void add_finding(struct buf *out, const struct summary *summary,
                        const struct listed_finding *listed, bool verbose)
{
    struct item item = item_of_finding(listed);
    struct buf lines = {0};

    item_add_text(&lines, &item);
    diff_add_indented(out, buf_str(&lines), 2);
    lines.len = 0;
    if (listed->finding->place_count) {
        item_add_where(&lines, summary, &item);
        buf_add(&lines, lines.len ? S("\n") : S(""));
    }
    if (listed->finding->place_count && verbose)
        item_add_evidence(&lines, summary->run, &item, SIZE_MAX);
    else if (listed->finding->has_moved && listed->finding->remark)
        buf_add(&lines, str_of(listed->finding->remark));
    diff_add_indented(out, buf_str(&lines), 4);
    buf_release(&lines);
}

static void add_findings(struct buf *out, const struct run *run, bool verbose)
{
    static const char *const headings[UNCHANGED] = {
        "came", "grew", "shrank", "moved", "went", "were not seen, but are not proven gone"};
    struct summary summary;

    summary_build(&summary, run);
    for (enum finding_change change = 0; change < UNCHANGED; change++) {
        size_t count = 0;

        VEC_EACH (const struct listed_finding, listed, &summary.findings) {
            const struct finding *finding = listed->finding;

            if (change_of(finding) != change || (finding->cause->kind == KIND_NOTE && !verbose))
                continue;
            if (!count)
                buf_printf(out, "\nFindings that %s\n", headings[change]);
            if (++count <= MOST_FINDINGS || verbose)
                add_finding(out, &summary, listed, verbose);
        }
        add_more(out, verbose ? 0 : count - MIN(count, MOST_FINDINGS), "finding");
    }
    summary_release(&summary);
}

/* Nobody knows whether these changed. */
static void add_unrecognised(struct buf *out, const struct run *const runs[2], bool verbose)
{
    VEC(const char *) names = {0};

    for (size_t side = 0; side < 2; side++) {
        VEC_EACH (struct source *const, source, &runs[side]->sources) {
            if (!(*source)->tools.count && !(*source)->tests.count)
                vec_push(&names, (*source)->name);
        }
    }
    add_names(out, "Files in which nothing was recognised, so they were not compared", "file",
              (struct names){names.items, names.count}, verbose);
    vec_release(&names);
}

void diff_add_text(struct buf *out, const struct run *run, const struct run *old_run,
                   const struct accepted *old, bool verbose)
{
    size_t start = out->len;

    add_subjects(out, run, old, verbose);
    add_came_and_went(out, run, verbose);
    add_findings(out, run, verbose);
    /* With one subject, its figures are the totals. */
    if (run->subjects.count != 1 || out->len == start)
        add_totals(out, run, old);
    add_unrecognised(out, (const struct run *[]){old_run, run}, verbose);
    if (out->len == start)
        buf_add(out, S("\nNothing changed.\n"));
}
