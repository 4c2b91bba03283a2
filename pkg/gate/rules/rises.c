/* The policy's `accept`: a pull request raises a figure in a file that reviewers see. */
#include <inttypes.h>

#include "gate/rules/steps.h"

static bool covers(const struct allowed_rise *entry, struct rise rise)
{
    if (entry->metric != rise.rule->metric || rise.to > entry->up_to)
        return false;
    return rise.subject ? scope_has(&entry->scope, rise.subject, NULL)
                        : str_eq(str_of(entry->scope.subjects), str_of(rise.rule->scope.subjects));
}

bool rises_accept(struct judgement *judgement, struct rise rise)
{
    const struct policy *policy = judgement->terms->policy;
    const struct metric *metric = rise.rule->metric;

    VEC_EACH (const struct allowed_rise, entry, &policy->rises) {
        if (!covers(entry, rise))
            continue;
        judgement->is_rise_used[entry - policy->rises.items] = true;
        if (!rise.subject || map_add(&judgement->raised_figures, raised_key(rise.subject, metric)))
            checks_add(judgement,
                       (struct check){"accepted rise", CHECK_WARN, CHECK_NOTICE,
                                      .policy_line = entry->line},
                       "The policy accepts that %s%s%s rises from %s to %s: %s", metric->name,
                       rise.subject ? " of " : "", rise.subject ? rise.subject->name : "",
                       metric_figure(metric, rise.from).text, metric_figure(metric, rise.to).text,
                       entry->reason);
        return true;
    }
    return false;
}

void rises_report_unused(struct judgement *judgement)
{
    const struct policy *policy = judgement->terms->policy;

    if (judgement->run->is_shard || !judgement->comparison->accepted)
        return;
    VEC_EACH (const struct allowed_rise, entry, &policy->rises) {
        const char *name = text_format(&judgement->run->arena, "%s%s", entry->metric->name,
                                       scope_text(&judgement->run->arena, &entry->scope));

        if (!judgement->is_rise_used[entry - policy->rises.items])
            checks_add(judgement,
                       (struct check){text_format(&judgement->run->arena, "accept %s", name),
                                      CHECK_WARN, CHECK_SUPPRESSION, .policy_line = entry->line},
                       "The entry of `accept` for %s, up to %s, let nothing pass in this run; once "
                       "the baseline has that value, it is no longer needed.",
                       name, metric_figure(entry->metric, entry->up_to).text);
    }
}

/* A little above the figure and round, since the next run may not repeat it exactly. */
static void add_limit(struct buf *out, const struct metric *metric, int64_t value)
{
    static const char *const units[] = {"", " KiB", " MiB", " GiB"};
    int64_t unit = 1, step = 1;
    size_t power = 0;

    value = number_add(value, value / 50);
    for (; metric->unit == UNIT_BYTES && power + 1 < COUNT_OF(units) && value / unit >= 10 * KIB;
         power++)
        unit *= KIB;
    if (metric->unit == UNIT_PERCENT)
        unit = PERCENT_SCALE;
    while (value / unit / step >= 100)
        step *= 10;
    buf_printf(out, "%" PRId64 "%s", (value / (unit * step) + 1) * step,
               metric->unit == UNIT_PERCENT ? "%" : units[power]);
}

const char *rises_entry(struct arena *arena, struct rise rise)
{
    const struct scope *scope = &rise.rule->scope;
    size_t count = rise.subject ? 1 : scope->subject_glob_count;
    struct buf text = {0};

    if (metric_is_of_findings(rise.rule->metric))
        return NULL;
    buf_printf(&text, "{metric: %s, %s%s", rise.rule->metric->name, count ? "subjects: " : "",
               count > 1 ? "[" : "");
    for (size_t i = 0; i < count; i++) {
        text_add_yaml(&text, rise.subject ? rise.subject->name : scope->subject_globs[i].text);
        buf_add(&text, count > 1 && i + 1 == count ? S("], ") : S(", "));
    }
    buf_add(&text, S("up_to: "));
    add_limit(&text, rise.rule->metric, rise.to);
    buf_add(&text, S(", reason: say why}"));

    const char *entry = text_clean(arena, buf_str(&text));
    buf_release(&text);
    return entry;
}
