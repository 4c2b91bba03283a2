/* Gives each subject its ranks, boards or nodes, and how far each came. */
#include "base/hash.h"
#include "gate/facts/steps.h"

/* A rank, board or node, by the first of its logs. */
struct expected {
    const struct counted_observation *counted;
    int64_t last_us;
    bool is_in_span;
};

/* Jobs that each check their own node give logs of one name, which no rotation does. */
static uint64_t key_of(struct map *copies, const struct counted_observation *counted)
{
    if (!counted->observation->instance_key)
        return (uintptr_t)counted;

    uint64_t key = hash_int((uintptr_t)counted->subject, counted->observation->instance_key);
    uint64_t log_key = hash_str(key, str_of(counted->source->name));
    size_t copy = map_intern(copies, log_key, 0);

    map_put(copies, log_key, copy + 1);
    return hash_int(key, copy);
}

static int by_subject_and_name(const void *left, const void *right)
{
    const struct counted_observation *a = ((const struct expected *)left)->counted;
    const struct counted_observation *b = ((const struct expected *)right)->counted;
    int order = COMPARE(a->subject->order, b->subject->order);

    order = order ? order : strcmp(instance_name(a), instance_name(b));
    return order ? order : COMPARE(a, b);
}

/* Their names, without the extension. */
static struct map empty_logs_of(const struct run *run)
{
    struct map stems = {0};
    str stem;

    VEC_EACH (struct source *const, source, &run->sources) {
        if (!(*source)->bytes && str_cut_last(str_of((*source)->name), S(".log"), &stem, NULL))
            map_add(&stems, hash_str(0, stem));
    }
    return stems;
}

/* A node's one step is its current log, which is empty and so unknown just after a rotation. */
static int64_t steps_of(const struct counted_observation *counted, const struct map *empty_logs)
{
    const struct observation *observation = counted->observation;
    str name = str_of(counted->source->name);

    if (observation->steps || !observation->instance_key)
        return observation->steps;
    for (size_t end = name.len - str_base_name(name).len; end < name.len; end++) {
        if (strchr(".-_", name.ptr[end]) &&
            map_get(empty_logs, hash_str(0, str_head(name, end))) != MAP_ABSENT)
            return 1;
    }
    return 0;
}

/* These are all of one subject. A node that wrote nothing within the span is not there. */
static void set_extent(struct facts *facts, const struct expected *expected, size_t count,
                       const struct map *empty_logs)
{
    struct subject_facts *subject = expected->counted->subject;
    struct instance *list = arena_new(facts->kept, struct instance, count);
    struct extent extent = {expected->counted->observation->tool, .list = list};

    for (const struct expected *each = expected; each < expected + count; each++) {
        const struct observation *observation = each->counted->observation;

        subject->is_outside_span |= !each->is_in_span;
        if (each->is_in_span)
            list[extent.instances++] = (struct instance){instance_name(each->counted),
                                                         steps_of(each->counted, empty_logs),
                                                         observation->samples,
                                                         observation->restarts,
                                                         each->last_us,
                                                         each->counted->source};
    }
    subject->extent = extent.instances ? extent : (struct extent){0};
}

static void gather_expected(struct facts *facts, const struct map *empty_logs)
{
    VEC(struct expected) list = {0};
    struct map copies = {0}, index_of = {0};

    /* The first of a node's logs stands for it, so its current one goes before those rotated. */
    for (int has_steps = 1; has_steps >= 0; has_steps--) {
        VEC_EACH (const struct counted_observation, counted, &facts->observations) {
            const struct observation *observation = counted->observation;

            if (!observation->is_expected_again || counted->is_replaced ||
                (steps_of(counted, empty_logs) > 0) != has_steps)
                continue;

            size_t index = map_intern(&index_of, key_of(&copies, counted), list.count);
            if (index >= list.count)
                vec_push(&list, (struct expected){counted});

            struct expected *expected = &list.items[index];
            expected->last_us = MAX(expected->last_us, observation->last_us);
            expected->is_in_span |= !observation->is_outside_span;
        }
    }
    vec_sort(&list, by_subject_and_name);
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        while (end < list.count &&
               list.items[end].counted->subject == list.items[first].counted->subject)
            end++;
        set_extent(facts, list.items + first, end - first, empty_logs);
    }
    vec_release(&list);
    map_release(&copies);
    map_release(&index_of);
}

void instances_gather(struct facts *facts)
{
    struct map empty_logs = empty_logs_of(facts->run);

    VEC_EACH (const struct counted_observation, counted, &facts->observations) {
        const struct observation *observation = counted->observation;

        if (!observation->is_expected_again && !counted->is_replaced &&
            observation->steps > counted->subject->extent.steps)
            counted->subject->extent =
                (struct extent){observation->tool, .steps = observation->steps};
    }
    /* A night is one run, however many logs it fills. */
    LOG_EACH (log, facts) {
        if (log->is_later_part)
            log->own->runs--;
    }
    gather_expected(facts, &empty_logs);
    map_release(&empty_logs);
}
