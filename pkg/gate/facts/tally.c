#include "gate/facts/tally.h"

bool tally_is_zero_when_silent(const struct catalog *catalog, const struct metric *metric)
{
    const struct tool *owner = catalog_owner(catalog, metric);

    return !owner || owner->silent_when_healthy || metric->total == KIND_OOM ||
           metric->total == KIND_ERROR;
}

int64_t tally_entry(const struct entry *entry, const struct metric *metric)
{
    int64_t value = measures_sum(entry->occurrence->adds, entry->occurrence->add_count, metric);

    if (!entry->suppression || value == NUMBER_NONE)
        return value;
    return metric->combine == COMBINE_MIN ? NUMBER_NONE : 0;
}

static bool has_subject_in_scope(const struct facts *facts, const struct log *log,
                                 const struct scope *scope)
{
    bool has_one = scope_has(scope, log->own, NULL);

    for (size_t i = 0; !has_one && i < log->source->tests.count; i++)
        has_one = scope_has(scope, log->test_subjects[i], NULL);
    for (size_t i = 0; !has_one && i < log->observation_count; i++)
        has_one =
            scope_has(scope, facts->observations.items[log->first_observation + i].subject, NULL);
    for (size_t i = 0; !has_one && i < log->entry_count; i++)
        has_one = scope_has_entry(scope, &facts->entries.items[log->first_entry + i]);
    return has_one;
}

static int64_t figure_of_log(const struct facts *facts, const struct log *log,
                             const struct metric *metric, const struct scope *scope)
{
    const struct source *source = log->source;

    if (metric == &run_metrics[METRIC_LOGS])
        return !source->skipped;
    if (metric == &run_metrics[METRIC_BYTES])
        return source->skipped ? 0 : source->bytes;

    /* A 0 says for all its subjects that the tool ran. */
    int64_t value = measures_sum(source->measures.items, source->measures.count, metric);
    if (value && !scope_has(scope, log->own, NULL))
        value = NUMBER_NONE;
    if (value == NUMBER_NONE && metric->total != KIND_NOTE && log->quiet_checkers &&
        (log->quiet_checkers & facts_bit(facts, catalog_owner(facts->run->catalog, metric))))
        value = 0;
    for (size_t i = log->first_observation; i < log->first_observation + log->observation_count;
         i++) {
        const struct counted_observation *counted = &facts->observations.items[i];
        const struct observation *observation = counted->observation;

        if (!(counted->is_replaced && metric->combine == COMBINE_SUM) &&
            scope_has(scope, counted->subject, NULL))
            value = metric_combine(
                metric, value,
                measures_sum(observation->measures.items, observation->measures.count, metric));
    }
    for (size_t i = log->first_entry; i < log->first_entry + log->entry_count; i++) {
        const struct entry *entry = &facts->entries.items[i];

        if (scope_has(scope, entry->subject, entry->in_case))
            value = metric_combine(metric, value, tally_entry(entry, metric));
    }
    return value;
}

struct measurement tally_measure(const struct facts *facts, const struct metric *metric,
                                 const struct scope *scope)
{
    struct measurement result = {.value = NUMBER_NONE};

    LOG_EACH (log, facts) {
        if (!scope_has_source(scope, log->source->name) || !has_subject_in_scope(facts, log, scope))
            continue;

        int64_t value = figure_of_log(facts, log, metric, scope);
        result.logs += !log->source->skipped;
        result.value = metric_combine(metric, result.value, value);
        contributors_offer(&result.sources, metric, (struct contributor){log->source->name, value});
    }
    if (result.value == NUMBER_NONE && tally_is_zero_when_silent(facts->run->catalog, metric))
        result.value = 0;
    return result;
}

struct contributors tally_findings(const struct facts *facts, const struct metric *metric,
                                   const struct scope *scope)
{
    VEC(struct contributor) findings = {0};
    struct contributors contributors = {0};
    struct map index_of = {0};

    VEC_EACH (const struct entry, entry, &facts->entries) {
        const struct cause *cause = entry->occurrence->cause;
        int64_t value = tally_entry(entry, metric);

        if (value <= 0 || !scope_has_entry(scope, entry))
            continue;

        size_t index = map_intern(&index_of, cause->fingerprint, findings.count);
        if (index >= findings.count)
            vec_push(&findings, (struct contributor){cause->title, NUMBER_NONE, cause});
        findings.items[index].value = metric_combine(metric, findings.items[index].value, value);
    }
    VEC_EACH (const struct contributor, finding, &findings)
        contributors_offer(&contributors, metric, *finding);
    vec_release(&findings);
    map_release(&index_of);
    return contributors;
}
