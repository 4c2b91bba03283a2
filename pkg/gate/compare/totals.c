/* The baseline's totals, as far as today's run can be held to them; and the budgets on them. */
#include "gate/compare/steps.h"
#include "gate/facts/tally.h"

static int64_t added_by(const struct accepted_finding *finding, const struct metric *metric)
{
    return MAX(measures_sum(finding->adds, finding->add_count, metric), 0);
}

/* A baseline does not say in which logs a finding was, so what is out of scope now is taken to have
 * been. */
static int64_t suppressed_since(const struct comparison *comparison, const struct metric *metric,
                                const struct scope *scope)
{
    struct suppressed_part {
        int64_t value;
        bool is_in_scope;
    };
    VEC(struct suppressed_part) parts = {0};
    struct map index_of = {0};
    int64_t total = 0;

    VEC_EACH (const struct entry *const, each, &comparison->suppressed) {
        const struct stored_occurrence *occurrence = (*each)->occurrence;
        const struct candidate *candidate =
            &comparison->candidates.items[link_of(comparison, *each)->candidate];
        int64_t now = MAX(measures_sum(occurrence->adds, occurrence->add_count, metric), 0);

        if (!candidate->before)
            continue;

        /* What is not suppressed of it keeps its room, but no more than it needs today. */
        int64_t before = added_by(candidate->before, metric);
        if (candidate->status != FINDING_SUPPRESSED)
            before = MAX(before - added_by(&candidate->today, metric), 0);

        size_t index = map_intern(&index_of, occurrence->cause->fingerprint, parts.count);
        if (index >= parts.count)
            vec_push(&parts, (struct suppressed_part){before});
        if (scope_has_entry(scope, *each))
            parts.items[index].is_in_scope = true;
        else
            parts.items[index].value = MAX(parts.items[index].value - now, 0);
    }
    VEC_EACH (const struct suppressed_part, part, &parts)
        total = number_add(total, part->is_in_scope ? part->value : 0);
    vec_release(&parts);
    map_release(&index_of);
    return total;
}

/* What accepted findings add today, each counted up to what it added then. */
static int64_t accepted_part_today(const struct comparison *comparison, const struct metric *metric,
                                   const struct scope *scope)
{
    int64_t total = 0;

    VEC_EACH (const struct candidate, candidate, &comparison->candidates) {
        int64_t added = 0;

        for (size_t i = 0; candidate->before && i < candidate->entry_count; i++) {
            if (scope_has_entry(scope, candidate->entries[i]))
                added = number_add(added, MAX(tally_entry(candidate->entries[i], metric), 0));
        }
        if (added)
            total = number_add(total, candidate->is_regrouped
                                          ? added
                                          : MIN(added, added_by(candidate->before, metric)));
    }
    return total;
}

/*
 * What subjects that crashed or did not run had added. A baseline does not say whether that was in
 * a rule's scope, so this never takes the room that accepted findings fill today.
 */
static int64_t unchecked_since(const struct comparison *comparison, const struct metric *metric,
                               const struct scope *scope, int64_t figure)
{
    int64_t total = 0;

    VEC_EACH (const struct accepted_finding, before, &comparison->accepted->findings) {
        const struct fate *fate = fate_of(comparison, before);
        double part = !fate->candidate && before->is_intermittent ? 1 : fate->unproven_part;

        if (part > 0)
            total = number_add(total, number_round((double)added_by(before, metric) * part));
    }
    return total ? MAX(MIN(total, figure - accepted_part_today(comparison, metric, scope)), 0) : 0;
}

int64_t totals_stored(const struct comparison *comparison, const struct metric *metric,
                      const struct scope *scope)
{
    const struct accepted *accepted = comparison->accepted;

    if (!accepted)
        return NUMBER_NONE;

    int64_t value = accepted_value(
        accepted, (struct accepted_figure){metric, scope->sources.text, scope->subjects});
    return value == NUMBER_NONE &&
                   tally_is_zero_when_silent(comparison->facts->run->catalog, metric) &&
                   accepted_value(accepted, (struct accepted_figure){metric}) <= 0
               ? 0
               : value;
}

int64_t totals_in_baseline(const struct comparison *comparison, const struct metric *metric,
                           const struct scope *scope)
{
    int64_t value = totals_stored(comparison, metric, scope);

    return value > 0 && metric->combine == COMBINE_SUM
               ? MAX(value - suppressed_since(comparison, metric, scope), 0)
               : value;
}

int64_t totals_accepted(const struct comparison *comparison, const struct metric *metric,
                        const struct scope *scope)
{
    int64_t value = totals_in_baseline(comparison, metric, scope);

    if (value > 0 && metric->combine == COMBINE_SUM && !comparison->facts->run->is_shard)
        value -= unchecked_since(comparison, metric, scope, value);
    return value;
}

/* A limit on a metric that findings make up judges those findings in their place. */
static bool is_budget(const struct comparison *comparison, const struct rule *rule)
{
    /* An increase that cannot be judged excuses nothing. */
    return metric_is_of_findings(rule->metric) &&
           (rule->max != NUMBER_NONE ||
            (rule->max_increase.amount != NUMBER_NONE &&
             totals_stored(comparison, rule->metric, &rule->scope) != NUMBER_NONE));
}

static bool adds_to_budget(const struct stored_occurrence *occurrence, const struct metric *metric)
{
    for (size_t i = 0; i < occurrence->add_count; i++) {
        const struct measure *add = &occurrence->adds[i];

        if (metric_adds_to(add->metric, metric) && add->metric->total != KIND_NOTE &&
            (add->value || !occurrence->bytes))
            return true;
    }
    return false;
}

void budgets_assign(struct comparison *comparison)
{
    VEC_EACH (const struct rule, rule, &comparison->terms->policy->rules) {
        /* Such a rule judges whole processes, so it cannot excuse a case that it matches. */
        bool is_by_process = rule->each || rule->max_increase.is_auto;

        if (!is_budget(comparison, rule))
            continue;
        LOG_EACH (log, comparison->facts) {
            size_t end = scope_has_source(&rule->scope, log->source->name)
                             ? log->first_entry + log->entry_count
                             : 0;

            for (size_t i = log->first_entry; i < end; i++) {
                const struct entry *entry = &comparison->facts->entries.items[i];

                if (!comparison->links[i].budget &&
                    adds_to_budget(entry->occurrence, rule->metric) &&
                    scope_has(&rule->scope, entry->subject, is_by_process ? NULL : entry->in_case))
                    comparison->links[i].budget = rule;
            }
        }
    }
}
