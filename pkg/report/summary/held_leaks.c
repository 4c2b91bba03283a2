/*
 * A leaked object that holds a string is reported as a direct leak and an indirect one, but it is
 * one mistake. The log does not say who holds what, so they are joined only where the process has
 * a single direct leak of the same standing.
 */
#include "base/hash.h"
#include "report/summary/titles.h"

#define SEVERAL (MAP_ABSENT - 1)

static uint64_t process_key(const struct listed_finding *listed, const struct place *place)
{
    const struct finding *finding = listed->finding;
    uint64_t key = hash_int((uintptr_t)place->source, (uint64_t)place->occurrence->process);

    key = hash_int(hash_int(key, (uintptr_t)place->subject), (uintptr_t)finding->cause->tool);
    return hash_int(key, finding->status * 4U + finding->fails * 2U + listed->is_over_budget);
}

static bool is_indirect(const struct listed_finding *listed)
{
    return listed->finding->place_count && listed->finding->cause->is_indirect;
}

/* From a process to the index of its only direct leak, or to SEVERAL. */
static struct map index_direct_leaks(const struct summary *summary)
{
    struct map direct_of = {0};

    for (size_t index = 0; index < summary->findings.count; index++) {
        const struct listed_finding *listed = &summary->findings.items[index];
        const struct finding *finding = listed->finding;

        for (size_t i = 0; finding->cause->kind == KIND_LEAK && i < finding->place_count; i++) {
            uint64_t key = process_key(listed, &finding->places[i]);

            if (!finding->places[i].occurrence->cause->is_indirect &&
                map_intern(&direct_of, key, index) != index)
                map_put(&direct_of, key, SEVERAL);
        }
    }
    return direct_of;
}

/* The same one in each of its processes, or else SEVERAL or MAP_ABSENT. */
static size_t holder_of(const struct map *direct_of, const struct listed_finding *listed)
{
    const struct finding *finding = listed->finding;
    size_t holder = map_get(direct_of, process_key(listed, finding->places));

    for (size_t i = 1; i < finding->place_count; i++) {
        if (map_get(direct_of, process_key(listed, &finding->places[i])) != holder)
            return SEVERAL;
    }
    return holder;
}

void held_leaks_join(struct summary *summary)
{
    struct listed_finding *list = summary->findings.items;
    size_t count = summary->findings.count, first = 0, kept = 0;

    while (first < count && !is_indirect(&list[first]))
        first++;
    if (first == count)
        return;

    struct map direct_of = index_direct_leaks(summary);
    /* Backwards, so that the twins keep their order. */
    for (size_t i = count; i-- > first;) {
        size_t holder = is_indirect(&list[i]) ? holder_of(&direct_of, &list[i]) : SEVERAL;

        if (holder >= count)
            continue;
        list[i].is_held = true;
        list[i].twin = list[holder].twin;
        list[holder].twin = arena_copy(&summary->arena, &list[i], 1, sizeof *list);
    }
    for (size_t i = 0; i < count; i++) {
        if (!list[i].is_held)
            list[kept++] = list[i];
    }
    summary->findings.count = kept;
    map_release(&direct_of);
}
