#include "model/source.h"

const char *const breakdown_use_names[BREAKDOWN_USE_COUNT] = {"explains", "flame", "diff"};

int64_t measures_sum(const struct measure *measures, size_t count, const struct metric *metric)
{
    int64_t value = NUMBER_NONE;

    for (size_t i = 0; i < count; i++) {
        if (metric_adds_to(measures[i].metric, metric))
            value = metric_combine(metric, value, measures[i].value);
    }
    return value;
}

struct observation *source_observe(struct source *source, const struct tool *tool, int64_t line)
{
    struct observation *observation = arena_new(&source->arena, struct observation, 1);

    source_saw(source, tool);
    vec_push(&source->observations, observation);
    *observation = (struct observation){tool, line, .test = source_test_at(source, line),
                                        .number = (uint32_t)source->observations.count};
    return observation;
}

void observation_measure(struct observation *observation, const struct metric *metric,
                         int64_t value)
{
    value = metric_possible(value);
    VEC_EACH (struct measure, measure, &observation->measures) {
        if (measure->metric == metric) {
            measure->value = metric_combine(metric, measure->value, value);
            return;
        }
    }
    if (value != NUMBER_NONE)
        vec_push(&observation->measures, (struct measure){metric, value});
}

static int largest_first(const void *left, const void *right)
{
    const struct part *a = left, *b = right;

    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : COMPARE(a->key, b->key);
}

void observation_add_breakdown(struct observation *observation, struct breakdown breakdown,
                               struct source *source)
{
    struct part *parts =
        arena_copy(&source->arena, breakdown.parts, breakdown.part_count, sizeof *parts);

    for (size_t i = 0; i < breakdown.part_count; i++) {
        parts[i].name = source_text(source, str_of(parts[i].name));
        parts[i].stack = cause_pool_keep_stack(source->causes, parts[i].stack);
    }
    if (parts)
        qsort(parts, breakdown.part_count, sizeof *parts, largest_first);
    breakdown.parts = parts;
    vec_push(&observation->breakdowns, breakdown);
}
