/* Says what --accept and --accept-only took. */
#include <inttypes.h>

#include "gate/baseline/next.h"
#include "gate/contributors.h"

static void add_count(struct buf *out, int64_t count, const char *what)
{
    if (count)
        buf_printf(out, "%s%s %s", out->len ? ", " : "", units_count(count).text, what);
}

static void describe_findings(struct buf *out, const struct judgement *judgement,
                              const struct accepted *taken)
{
    struct contributors titles = {0}, dropped = {0};
    int64_t grown = 0, fixed = 0;
    struct buf counts = {0};

    VEC_EACH (const struct candidate, candidate, &judgement->comparison->candidates) {
        const struct cause *cause = candidate->today.cause;

        if (cause->kind == KIND_NOTE || candidate->status == FINDING_KNOWN ||
            !accept_takes(judgement->terms, candidate))
            continue;
        grown += candidate->status == FINDING_GROWN;
        contributors_offer(
            &titles, &run_metrics[METRIC_LEAKS],
            (struct contributor){cause->title, MAX(candidate->total.bytes, 1), cause});
    }
    VEC_EACH (const struct finding, finding, &judgement->run->findings) {
        fixed += finding->status == FINDING_FIXED;
        if (finding->status == FINDING_UNCHECKED &&
            !accepted_find(taken, finding->cause->fingerprint))
            contributors_offer(
                &dropped, NULL,
                (struct contributor){finding->cause->title, .cause = finding->cause});
    }
    add_count(&counts, (int64_t)titles.count - grown, "new");
    add_count(&counts, grown, "grown");
    if (titles.count)
        buf_printf(out, "Accepted %s finding%s (%s): %s.", units_count((int64_t)titles.count).text,
                   text_plural((int64_t)titles.count), buf_cstr(&counts),
                   contributors_text(judgement->comparison->kept, &titles, NULL, "\""));
    else
        buf_add(out, S("No finding was new or grown, so none needed accepting."));
    if (fixed && judgement->terms->accepts_all)
        buf_printf(out, " Dropped %s that %s fixed.", units_count(fixed).text,
                   fixed == 1 ? "is" : "are");
    if (dropped.count)
        buf_printf(out,
                   " Dropped %s, which this run did not check; if its tests still exist, accept a "
                   "whole run.",
                   contributors_text(judgement->comparison->kept, &dropped, NULL, "\""));
    buf_release(&counts);
}

static void describe_unfinished(struct buf *out, const struct judgement *judgement)
{
    struct contributors names = {0};

    VEC_EACH (struct subject_facts *const, each, &judgement->facts->processes) {
        const struct subject *subject = &judgement->subjects[(*each)->index];
        bool has_figure = false;

        for (size_t i = 0; subject->outcome == OUTCOME_CUT_SHORT && i < subject->figure_count; i++)
            has_figure |= !metric_is_of_findings(subject->figures[i].metric) &&
                          terms_accept_metric(judgement->terms, subject->figures[i].metric);
        if (has_figure)
            contributors_offer(&names, NULL, (struct contributor){subject->name});
    }
    if (names.count)
        buf_printf(out,
                   " %s did not finish, and may have been killed for a peak that is now "
                   "accepted; accept again after a whole run.",
                   contributors_text(judgement->comparison->kept, &names, NULL, ""));
}

static bool has_anything_named(const struct judgement *judgement, const struct acceptance *chosen)
{
    if (chosen->metric)
        return run_value(judgement->run, chosen->metric) != NUMBER_NONE;
    VEC_EACH (const struct candidate, candidate, &judgement->comparison->candidates) {
        if (candidate->today.cause->fingerprint == chosen->fingerprint)
            return true;
    }
    return false;
}

struct check baseline_describe(const struct judgement *judgement, const struct accepted *taken)
{
    const struct gate_terms *terms = judgement->terms;
    struct check check = {"accepted", CHECK_PASS, CHECK_BASELINE};
    struct buf text = {0};

    describe_findings(&text, judgement, taken);
    if (terms->accepts_all)
        buf_add(&text, S(" This run is the baseline from now on."));
    for (size_t i = 0; i < terms->accepts_only_count; i++) {
        const struct acceptance *chosen = &terms->accepts_only[i];
        bool exists = has_anything_named(judgement, chosen);

        check.status = exists ? check.status : CHECK_WARN;
        if (chosen->metric && exists)
            buf_printf(
                &text, " Accepted %s at %s.", chosen->metric->name,
                metric_figure(chosen->metric, run_value(judgement->run, chosen->metric)).text);
        else if (chosen->metric)
            buf_printf(&text, " This run has no %s to accept.", chosen->metric->name);
        else if (!exists)
            buf_printf(&text, " This run has no finding %016" PRIx64 " to accept.",
                       chosen->fingerprint);
    }
    size_t length = text.len;
    describe_unfinished(&text, judgement);
    check.status = text.len > length ? CHECK_WARN : check.status;
    check.message = text_clean(judgement->comparison->kept, buf_str(&text));
    buf_release(&text);
    return check;
}
