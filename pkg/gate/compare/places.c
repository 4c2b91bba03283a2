#include "gate/compare/places.h"

#include "gate/compare/instances.h"

#define PLACE_WORDS " from the "

/* Further boards count with the worst, so that a farm of them stays a few figures. */
enum { MOST_BOARD_PLACES = 20 };

struct instance_measure {
    const struct subject_facts *subject;
    const struct observation *observation;
    const struct measure *measure;
    size_t order;
};

static int by_figure(const struct instance_measure *a, const struct instance_measure *b)
{
    int order = COMPARE(a->subject->order, b->subject->order);

    order = order ? order : strcmp(a->measure->metric->name, b->measure->metric->name);
    return order ? order
                 : str_compare(str_of(a->observation->method), str_of(b->observation->method));
}

static int by_figure_best_first(const void *left, const void *right)
{
    const struct instance_measure *a = left, *b = right;
    const struct metric *metric = a->measure->metric;
    int order = by_figure(a, b);

    if (!order && a->measure->value != b->measure->value)
        order = metric_exceeds(metric, a->measure->value, b->measure->value) ? 1 : -1;
    return order ? order : COMPARE(b->order, a->order);
}

/* In a test's output, a second process may as well be a second try. */
static bool is_instance(const struct observation *observation)
{
    return (observation->tool->soak ||
            (observation->is_expected_again && observation->tool->expected_again &&
             !observation->method)) &&
           !outer_test(observation->test);
}

/* Beside all that the baseline has. */
static bool is_added(const struct comparison *comparison, const struct counted_observation *counted)
{
    const struct accepted_subject *before = match_of(comparison, counted->subject)->before;

    return before && !extent_find(before->extent, instance_name(counted)) &&
           extent_has_all_names_of(counted->subject->extent, before->extent);
}

struct places places_of(const struct comparison *comparison)
{
    struct places places = {0};
    VEC(struct instance_measure) list = {0};

    VEC_EACH (const struct counted_observation, counted, &comparison->facts->observations) {
        if (!is_instance(counted->observation) || is_added(comparison, counted))
            continue;
        VEC_EACH (const struct measure, measure, &counted->observation->measures) {
            size_t order = list.count;

            if (!metric_is_of_findings(measure->metric))
                vec_push(&list, (struct instance_measure){counted->subject, counted->observation,
                                                          measure, order});
        }
    }
    vec_sort(&list, by_figure_best_first);
    for (size_t i = 0, place = 0; i + 1 < list.count; i++) {
        const struct measure *measure = list.items[i].measure;
        const struct observation *observation = list.items[i].observation;

        place = by_figure(&list.items[i], &list.items[i + 1]) ? 0 : place + 1;
        if (!place || (observation->tool->soak && place > MOST_BOARD_PLACES))
            continue;
        map_put(&places.by_measure, (uintptr_t)measure, places.methods.count);
        vec_push(&places.methods,
                 text_format(comparison->kept, "%s%s%s %zu" PLACE_WORDS "%s",
                             observation->method ? observation->method : "",
                             observation->method ? " of " : "",
                             observation->tool->soak ? "board" : "process", place,
                             measure->metric->combine == COMBINE_MIN ? "highest" : "lowest"));
    }
    vec_release(&list);
    return places;
}

const char *places_method(const struct places *places, const struct observation *observation,
                          const struct measure *measure)
{
    size_t index = map_get(&places->by_measure, (uintptr_t)measure);

    return index == MAP_ABSENT ? observation->method : places->methods.items[index];
}

str places_own_method(const char *method)
{
    str own = {0};

    if (!str_contains(str_of(method), S(PLACE_WORDS)))
        return str_of(method);
    return str_cut_last(str_of(method), S(" of "), &own, NULL) ? own : (str){0};
}

void places_release(struct places *places)
{
    vec_release(&places->methods);
    map_release(&places->by_measure);
}
