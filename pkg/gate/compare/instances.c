#include "gate/compare/instances.h"

#include "gate/compare/steps.h"

/* Nights differ in length, so a soak may lose one sample in this many. */
enum { SAMPLES_PER_SPARE_ONE = 5 };

struct instance_list {
    VEC(struct instance) list;
};

static void add_instances(struct instance_list *instances, struct extent extent)
{
    for (int64_t i = 0; i < extent.instances; i++)
        vec_push(&instances->list, extent.list[i]);
}

const struct instance *extent_find(struct extent extent, const char *name)
{
    return extent.instances
               ? bsearch(&(struct instance){name}, extent.list, (size_t)extent.instances,
                         sizeof *extent.list, instance_by_name)
               : NULL;
}

/* Those of one name, from the list's place `first` on. */
static struct extent namesakes(struct extent extent, int64_t first)
{
    struct extent alike = {extent.tool, .list = extent.list + first};

    while (first + alike.instances < extent.instances &&
           !instance_by_name(alike.list, alike.list + alike.instances))
        alike.instances++;
    return alike;
}

static struct extent all_named(struct extent extent, const char *name)
{
    const struct instance *first = extent_find(extent, name);

    if (!first)
        return (struct extent){0};
    while (first > extent.list && !instance_by_name(first - 1, first))
        first--;
    return namesakes(extent, first - extent.list);
}

int64_t extent_count_names(struct extent extent)
{
    int64_t count = 0;

    for (int64_t i = 0; i < extent.instances; i++)
        count += !i || instance_by_name(&extent.list[i - 1], &extent.list[i]);
    return count;
}

bool extent_has_all_names_of(struct extent extent, struct extent other)
{
    for (int64_t i = 0; i < other.instances; i++) {
        if (!extent_find(extent, other.list[i].name))
            return false;
    }
    return other.instances > 0;
}

static int64_t figure_of(const struct instance *instance, enum shortfall_kind kind)
{
    return kind == SHORTFALL_STEPS     ? instance->steps
           : kind == SHORTFALL_SAMPLES ? instance->samples
                                       : instance->restarts;
}

static int64_t sum_of(struct extent extent, enum shortfall_kind kind)
{
    int64_t sum = 0;

    for (int64_t i = 0; i < extent.instances; i++)
        sum = number_add(sum, figure_of(&extent.list[i], kind));
    return sum;
}

static int highest_first(const void *left, const void *right, void *context)
{
    const enum shortfall_kind *kind = context;
    int order = COMPARE(figure_of(right, *kind), figure_of(left, *kind));

    return order ? order : instance_by_name(left, right);
}

static struct instance_list in_order(struct extent extent, enum shortfall_kind kind)
{
    struct instance_list sorted = {0};

    add_instances(&sorted, extent);
    if (sorted.list.count)
        qsort_r(sorted.list.items, sorted.list.count, sizeof(struct instance), highest_first,
                &kind);
    return sorted;
}

/* Those above one that fell have only moved up a place, so the lowest is to blame. */
static struct shortfall compare_lengths(struct extent had, struct extent has,
                                        enum shortfall_kind kind)
{
    struct instance_list before = in_order(had, kind), now = in_order(has, kind);
    struct shortfall found = {0};

    for (size_t i = 0; i < MIN(before.list.count, now.list.count); i++) {
        int64_t length = figure_of(&before.list.items[i], kind);
        int64_t spare = kind == SHORTFALL_SAMPLES ? length / SAMPLES_PER_SPARE_ONE : 0;

        if (figure_of(&now.list.items[i], kind) < length - spare)
            found = (struct shortfall){kind, length, figure_of(&now.list.items[i], kind),
                                       now.list.items[i].name};
    }
    vec_release(&before.list);
    vec_release(&now.list);
    return found;
}

/* Boards are counted by their names, since each heap of one is an instance too. */
static int64_t most_restarts(struct extent had, struct extent has)
{
    enum shortfall_kind length =
        sum_of(had, SHORTFALL_SAMPLES) ? SHORTFALL_SAMPLES : SHORTFALL_STEPS;
    int64_t restarts = sum_of(had, SHORTFALL_RESTARTS), boards = extent_count_names(had);
    double boards_now = (double)extent_count_names(has);

    /* One restart of each board is the flash tool's, however long the night. */
    if (restarts <= boards || !sum_of(had, length))
        return number_round((double)restarts / (double)boards * boards_now);

    /* A bench that cuts the power between its tests has more boots in a longer night. */
    double boots = ((double)restarts + (double)boards) / (double)sum_of(had, length) *
                   (double)sum_of(has, length);
    return MAX(restarts, number_round(boots - boards_now));
}

static struct shortfall compare_restarts(struct extent had, struct extent has)
{
    int64_t before = sum_of(had, SHORTFALL_RESTARTS), now = sum_of(has, SHORTFALL_RESTARTS);

    if (now <= most_restarts(had, has))
        return (struct shortfall){0};

    struct instance_list sorted = in_order(has, SHORTFALL_RESTARTS);
    struct shortfall found = {SHORTFALL_RESTARTS, before, now};
    if (sorted.list.count && sorted.list.items->restarts == now)
        found.name = sorted.list.items->name;
    vec_release(&sorted.list);
    return found;
}

static struct shortfall compare(struct extent had, struct extent has)
{
    if (has.instances < had.instances)
        return (struct shortfall){SHORTFALL_INSTANCES, had.instances, has.instances};
    if (extent_count_names(has) < extent_count_names(had))
        return (struct shortfall){SHORTFALL_NAMES, extent_count_names(had),
                                  extent_count_names(has)};

    struct shortfall found = compare_lengths(had, has, SHORTFALL_STEPS);
    if (!found.kind)
        found = compare_lengths(had, has, SHORTFALL_SAMPLES);
    return found.kind ? found : compare_restarts(had, has);
}

/* What has a name of its own can be compared with itself. */
static struct shortfall blame_by_name(struct extent had, struct extent has, struct shortfall found)
{
    for (int64_t i = 0; i < had.instances;) {
        struct extent before = namesakes(had, i);
        struct shortfall own = compare(before, all_named(has, before.list->name));

        own.name = before.list->name;
        if (own.kind == found.kind || own.kind == SHORTFALL_INSTANCES)
            return own;
        i += before.instances;
    }
    return found;
}

struct shortfall extent_shortfall(struct extent had, struct extent has)
{
    if (!had.instances)
        return (struct shortfall){!has.instances && has.steps < had.steps ? SHORTFALL_STEPS
                                                                          : SHORTFALL_NONE,
                                  had.steps, has.steps};

    /* What was added must not stand in for one that fell short. */
    bool keeps_names = extent_has_all_names_of(has, had);
    struct instance_list known = {0};
    for (int64_t i = 0; i < has.instances; i++) {
        if (!keeps_names || extent_find(had, has.list[i].name))
            vec_push(&known.list, has.list[i]);
    }
    has.list = known.list.items;
    has.instances = (int64_t)known.list.count;

    struct shortfall found = compare(had, has);
    if (found.kind && extent_has_all_names_of(had, has))
        found = blame_by_name(had, has, found);
    vec_release(&known.list);
    return found;
}

int64_t extent_last_time(struct extent extent, const char *name)
{
    struct extent alike = all_named(extent, name);
    int64_t last_us = 0;

    for (int64_t i = 0; i < alike.instances; i++)
        last_us = MAX(last_us, alike.list[i].last_us);
    return last_us;
}

static bool has_changed(struct extent had, const struct subject_facts *now)
{
    return !now || now->extent.instances != had.instances;
}

static struct extent sorted_by_name(struct instance_list *instances, const struct tool *tool)
{
    vec_sort(&instances->list, instance_by_name);
    return (struct extent){tool, (int64_t)instances->list.count, instances->list.items};
}

static bool are_regrouped(const struct comparison *comparison, const struct tool *tool)
{
    struct instance_list had = {0}, has = {0};
    bool has_smaller_subject = false;

    VEC_EACH (const struct accepted_subject, before, &comparison->accepted->subjects) {
        const struct subject_facts *now =
            comparison->successors[accepted_index(comparison, before)];

        if (before->extent.tool != tool || !has_changed(before->extent, now))
            continue;
        add_instances(&had, before->extent);
        has_smaller_subject |= (now ? now->extent.instances : 0) < before->extent.instances;
    }
    VEC_EACH (struct subject_facts *const, each, &comparison->facts->processes) {
        const struct subject_facts *now = *each;
        const struct accepted_subject *before = match_of(comparison, now)->before;

        if (now->extent.tool == tool && (!before || has_changed(before->extent, now)))
            add_instances(&has, now->extent);
    }

    bool is_regrouped =
        has_smaller_subject &&
        !extent_shortfall(sorted_by_name(&had, tool), sorted_by_name(&has, tool)).kind;
    vec_release(&had.list);
    vec_release(&has.list);
    return is_regrouped;
}

void instances_regroup(struct comparison *comparison)
{
    const struct catalog *catalog = comparison->facts->run->catalog;

    for (size_t i = 0; i < catalog->count; i++) {
        if (catalog->tools[i]->instance_noun && are_regrouped(comparison, catalog->tools[i]))
            comparison->regrouped_tools |= catalog_bit(catalog, catalog->tools[i]);
    }
}

bool extent_is_regrouped(const struct comparison *comparison, struct extent had,
                         const struct subject_facts *now)
{
    return had.tool && has_changed(had, now) &&
           (comparison->regrouped_tools & catalog_bit(comparison->facts->run->catalog, had.tool));
}

struct extent extent_to_hand_on(const struct comparison *comparison, struct extent had,
                                const struct subject_facts *now)
{
    struct extent has = now ? now->extent : (struct extent){0};
    bool has_first_samples = !sum_of(had, SHORTFALL_SAMPLES) && sum_of(has, SHORTFALL_SAMPLES);
    bool is_larger = !had.tool || has.instances > had.instances ||
                     (has.instances == had.instances && has_first_samples);

    if (is_larger || extent_is_regrouped(comparison, had, now))
        return has;

    struct instance *list =
        arena_copy(comparison->kept, had.list, (size_t)had.instances, sizeof *list);
    int64_t next = 0;
    for (int64_t i = 0; i < had.instances; i++) {
        /* One that was replaced passes its length on to one of those that came. */
        if (extent_find(has, had.list[i].name))
            continue;
        while (next < has.instances && extent_find(had, has.list[next].name))
            next++;
        list[i].name = next < has.instances ? has.list[next++].name : list[i].name;
    }
    sort_items(list, (size_t)had.instances, sizeof *list, instance_by_name);
    had.list = list;
    return had;
}

struct extent extent_with_times_of(struct arena *arena, struct extent had, struct extent has)
{
    struct instance *list = arena_copy(arena, had.list, (size_t)had.instances, sizeof *list);

    for (int64_t i = 0; i < had.instances; i++)
        list[i].last_us = MAX(list[i].last_us, extent_last_time(has, list[i].name));
    had.list = list;
    return had;
}
