/* Each subject's figures, which are those of its worst process or try. */
#include "base/hash.h"
#include "gate/compare/places.h"
#include "gate/compare/steps.h"

struct gathering {
    struct comparison *comparison;
    bool keeps_process_figures;
    struct places places;
};

static struct subject_figure *figure_for(struct match *match, const struct metric *metric,
                                         const char *method)
{
    VEC_EACH (struct subject_figure, figure, &match->figures) {
        if (figure->metric == metric && str_eq(str_of(figure->method), str_of(method)))
            return figure;
    }
    vec_push(&match->figures, (struct subject_figure){NULL, metric, method, NUMBER_NONE,
                                                      NUMBER_NONE, .limit = NUMBER_NONE});
    return vec_last(&match->figures);
}

/* Returns the figure if this process is its worst so far. */
static struct subject_figure *offer(const struct gathering *gathering,
                                    const struct subject_facts *subject,
                                    struct process_figure offered)
{
    struct measure measure = offered.measure;

    /* Such a 0 only says that the tool ran. */
    if (!subject || (!measure.value && metric_is_of_findings(measure.metric)))
        return NULL;

    struct match *match = &gathering->comparison->matches[subject->index];
    if (gathering->keeps_process_figures)
        vec_push(&match->process_figures, offered);

    struct subject_figure *figure = figure_for(match, measure.metric, offered.method);
    if (figure->value != NUMBER_NONE &&
        !metric_exceeds(measure.metric, measure.value, figure->value))
        return NULL;
    figure->value = measure.value;
    figure->source = offered.source;
    figure->line = offered.line;
    figure->breakdown_count = 0;
    return figure;
}

static void offer_observation(const struct gathering *gathering,
                              const struct counted_observation *counted)
{
    const struct observation *observation = counted->observation;

    VEC_EACH (const struct measure, measure, &observation->measures) {
        struct subject_figure *figure =
            offer(gathering, counted->subject,
                  (struct process_figure){*measure,
                                          places_method(&gathering->places, observation, measure),
                                          counted->source, observation->line});

        if (figure)
            figure->shows_end = figure->method && end_is_reached(observation->end);
        if (!figure || !observation->breakdowns.count)
            continue;

        struct breakdown_change *changes = arena_new(
            gathering->comparison->kept, struct breakdown_change, observation->breakdowns.count);
        figure->breakdowns = changes;
        VEC_EACH (const struct breakdown, breakdown, &observation->breakdowns) {
            if (breakdown->metric == measure->metric)
                changes[figure->breakdown_count++].now = breakdown;
        }
    }
}

/* What the findings of one process add to one metric. */
struct process_sum {
    const struct entry *first;
    struct measure measure;
};

struct process_sums {
    VEC(struct process_sum) list;
    struct map index_of;
};

static void add_to_sum(struct process_sums *sums, const struct entry *entry, struct measure add)
{
    const uint64_t parts[] = {(uintptr_t)entry->subject, (uintptr_t)add.metric,
                              (uintptr_t)outer_test(entry->occurrence->test),
                              (uint64_t)entry->occurrence->process,
                              (uintptr_t)entry->occurrence->cause->tool};
    uint64_t key = hash_str(0, (str){(const char *)parts, sizeof parts});
    size_t index = map_intern(&sums->index_of, key, sums->list.count);

    if (index >= sums->list.count)
        vec_push(&sums->list, (struct process_sum){entry, {add.metric, NUMBER_NONE}});

    struct measure *sum = &sums->list.items[index].measure;
    sum->value = metric_combine(add.metric, sum->value, add.value);
}

static void offer_entries(const struct gathering *gathering, const struct log *log)
{
    struct process_sums sums = {0};

    for (size_t i = log->first_entry; i < log->first_entry + log->entry_count; i++) {
        const struct entry *entry = &gathering->comparison->facts->entries.items[i];

        for (size_t k = 0; !entry->suppression && k < entry->occurrence->add_count; k++) {
            struct measure add = entry->occurrence->adds[k];

            add_to_sum(&sums, entry, add);
            if (add.metric->total != KIND_NOTE)
                add_to_sum(&sums, entry,
                           (struct measure){metric_total_of(add.metric->total), add.value});
        }
    }
    VEC_EACH (const struct process_sum, sum, &sums.list)
        offer(
            gathering, sum->first->subject,
            (struct process_figure){sum->measure, NULL, log->source, sum->first->occurrence->line});
    vec_release(&sums.list);
    map_release(&sums.index_of);
}

static int by_metric_and_method(const void *left, const void *right)
{
    const struct subject_figure *a = left, *b = right;
    int order = strcmp(a->metric->name, b->metric->name);

    return order ? order : str_compare(str_of(a->method), str_of(b->method));
}

void figures_gather(struct comparison *comparison)
{
    const struct facts *facts = comparison->facts;
    struct gathering gathering = {comparison, .places = places_of(comparison)};

    VEC_EACH (const struct rule, rule, &comparison->terms->policy->rules)
        gathering.keeps_process_figures |= rule->scope.sources.text && rule_compares_subjects(rule);
    LOG_EACH (log, facts) {
        VEC_EACH (const struct measure, measure, &log->source->measures)
            offer(&gathering, log->own, (struct process_figure){*measure, NULL, log->source});
        offer_entries(&gathering, log);
    }
    VEC_EACH (const struct counted_observation, counted, &facts->observations)
        offer_observation(&gathering, counted);
    for (size_t i = 0; i < facts->subjects.count; i++)
        vec_sort(&comparison->matches[i].figures, by_metric_and_method);
    places_release(&gathering.places);
}
