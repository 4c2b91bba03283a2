/* Gives each subject its ranks, boards or nodes, and how far each came. */
#include "base/hash.h"
#include "gate/facts/steps.h"

/* Jobs that each check their own node give logs of one name, which no rotation does. */
static bool is_seen_already(struct map *counts, const struct counted_observation *counted)
{
    if (!counted->observation->instance_key)
        return false;

    uint64_t key = hash_int((uintptr_t)counted->subject, counted->observation->instance_key);
    uint64_t log_key = hash_str(key, str_of(counted->source->name));
    size_t copies = map_intern(counts, log_key, 0) + 1;

    map_put(counts, log_key, copies);
    if (copies <= map_intern(counts, key, 0))
        return true;
    map_put(counts, key, copies);
    return false;
}

static int by_subject_and_name(const void *left, const void *right)
{
    const struct counted_observation *a = *(struct counted_observation *const *)left;
    const struct counted_observation *b = *(struct counted_observation *const *)right;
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

/* `counted` are all of one subject. */
static void set_extent(struct facts *facts, struct counted_observation *const *counted,
                       size_t count, const struct map *empty_logs)
{
    struct subject_facts *subject = counted[0]->subject;
    struct instance *list = arena_new(facts->kept, struct instance, count);

    for (size_t i = 0; i < count; i++) {
        const struct observation *observation = counted[i]->observation;

        list[i] =
            (struct instance){instance_name(counted[i]), steps_of(counted[i], empty_logs),
                              observation->samples, observation->restarts, counted[i]->source};
    }
    subject->extent = (struct extent){counted[0]->observation->tool, (int64_t)count, list};
}

void instances_gather(struct facts *facts)
{
    VEC(struct counted_observation *) expected = {0};
    struct map counts = {0}, empty_logs = empty_logs_of(facts->run);

    VEC_EACH (const struct counted_observation, counted, &facts->observations) {
        const struct observation *observation = counted->observation;

        if (!observation->is_expected_again && !counted->is_replaced &&
            observation->steps > counted->subject->extent.steps)
            counted->subject->extent =
                (struct extent){observation->tool, .steps = observation->steps};
    }
    /* The first of a node's logs stands for it, so its current one goes before those rotated. */
    for (int has_steps = 1; has_steps >= 0; has_steps--) {
        VEC_EACH (struct counted_observation, counted, &facts->observations) {
            if (counted->observation->is_expected_again && !counted->is_replaced &&
                (steps_of(counted, &empty_logs) > 0) == has_steps &&
                !is_seen_already(&counts, counted))
                vec_push(&expected, counted);
        }
    }
    vec_sort(&expected, by_subject_and_name);
    for (size_t first = 0, end = 0; first < expected.count; first = end) {
        while (end < expected.count &&
               expected.items[end]->subject == expected.items[first]->subject)
            end++;
        set_extent(facts, expected.items + first, end - first, &empty_logs);
    }
    vec_release(&expected);
    map_release(&counts);
    map_release(&empty_logs);
}
