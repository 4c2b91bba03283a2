#include "analyzers/memscope/analyse/timeline.h"

#include "analyzers/memscope/read/prefault.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEWEST_FOR_RADIX = 256 };

static int by_value(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* By the upper half of each key. On millions of changes, qsort would cost more than parsing. */
static uint64_t *sorted_keys(uint64_t *keys, size_t count, uint64_t all_bits)
{
    if (count < FEWEST_FOR_RADIX) {
        qsort(keys, count, sizeof *keys, by_value);
        return keys;
    }

    uint64_t *spare = prefault(alloc_resize(NULL, count, sizeof *spare), count * sizeof *spare);
    for (unsigned shift = 32; shift < 64 && all_bits >> shift; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = {0};
        uint64_t *from = keys;

        for (size_t i = 0; i < count; i++)
            starts[(from[i] >> shift) % DIGITS + 1]++;
        for (size_t i = 0; i < DIGITS; i++)
            starts[i + 1] += starts[i];
        for (size_t i = 0; i < count; i++)
            spare[starts[(from[i] >> shift) % DIGITS]++] = from[i];
        keys = spare;
        spare = from;
    }
    free(spare);
    return keys;
}

static bool is_same_change(const struct change *a, const struct change *b)
{
    return a->address == b->address && a->bytes == b->bytes && a->is_free == b->is_free;
}

/* Only those that happened while the collector was paused are real; the rest mark the exit. */
static void restore_shadow_frees(struct dump_process *process)
{
    VEC_EACH (const struct shadow_free, shadow, &process->shadow_frees) {
        struct change change = process->changes.items[shadow->malloc];

        change.id = shadow->id;
        change.line = shadow->line;
        change.is_free = change.is_shadow = true;
        change.used = NUMBER_NONE;
        if (shadow->id < process->last_trace_start)
            vec_push(&process->changes, change);
    }
    vec_release(&process->shadow_frees);
}

static void order_changes(struct process_timeline *timeline, const struct dump_process *process)
{
    const struct change *changes = process->changes.items;
    size_t count = process->changes.count;
    uint64_t *keys = prefault(alloc_zeroed(count, sizeof *keys), count * sizeof *keys),
             all_bits = 0;

    for (size_t i = 0; i < count; i++)
        all_bits |= keys[i] = (uint64_t)changes[i].id << 32 | i;
    keys = sorted_keys(keys, count, all_bits);
    timeline->order =
        prefault(alloc_zeroed(count, sizeof *timeline->order), count * sizeof *timeline->order);
    for (size_t i = 0; i < count; i++) {
        bool has_same_id = i && keys[i] >> 32 == keys[i - 1] >> 32;

        if (has_same_id &&
            is_same_change(&changes[(uint32_t)keys[i]], &changes[(uint32_t)keys[i - 1]]))
            continue;
        timeline->has_clashing_ids |= has_same_id;
        timeline->order[timeline->change_count++] = (uint32_t)keys[i];
    }
    free(keys);
}

static uint32_t id_at(const void *record)
{
    return *(const uint32_t *)record;
}

static int by_id(const void *left, const void *right)
{
    return COMPARE(id_at(left), id_at(right));
}

/* For records that start with their ID and are mostly in order already. Returns how many stay. */
static size_t sort_records(void *records, size_t count, size_t size)
{
    char *bytes = records;
    size_t kept = 1;

    while (kept < count && id_at(bytes + (kept - 1) * size) < id_at(bytes + kept * size))
        kept++;
    if (kept >= count)
        return count;
    qsort(records, count, size, by_id);
    kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (id_at(bytes + i * size) != id_at(bytes + (kept - 1) * size))
            memmove(bytes + kept++ * size, bytes + i * size, size);
    }
    return kept;
}

static bool starts_range(const struct marker *marker)
{
    return marker->kind == ROW_RANGE || marker->kind == ROW_STEP_RANGE;
}

/* Whether each end names a range that has started, counting from 1, and has not ended. */
static bool ids_line_up(const struct dump_process *process)
{
    VEC(bool) has_ended = {0};
    bool lines_up = true;

    VEC_EACH (const struct marker, marker, &process->markers) {
        size_t index = (size_t)marker->number - 1;

        if (starts_range(marker))
            vec_push(&has_ended, false);
        else if (marker->kind == ROW_RANGE_END && index < has_ended.count &&
                 !has_ended.items[index])
            has_ended.items[index] = true;
        else if (marker->kind == ROW_RANGE_END)
            lines_up = false;
    }
    vec_release(&has_ended);
    return lines_up;
}

static void bound_by_ranges(struct process_timeline *timeline, const struct dump_process *process)
{
    VEC(const struct marker *) starts = {0};
    bool pairs_by_id = ids_line_up(process);

    VEC_EACH (const struct marker, marker, &process->markers) {
        const struct marker *start = marker;

        if (starts_range(marker))
            vec_push(&starts, marker);
        else if (marker->kind == ROW_RANGE_END && starts.count)
            start = pairs_by_id ? starts.items[marker->number - 1] : starts.items[--starts.count];
        if (start->kind == ROW_STEP_RANGE)
            vec_push(&timeline->boundaries,
                     (struct boundary){marker->id, start->device, start != marker});
    }
    vec_release(&starts);
}

static void bound_by_steps(struct process_timeline *timeline, const struct dump_process *process)
{
    VEC_EACH (const struct marker, marker, &process->markers) {
        if (marker->kind != ROW_STEP)
            continue;
        vec_push(&timeline->boundaries,
                 (struct boundary){marker->id, marker->device, true, marker->number});
        vec_push(&timeline->boundaries,
                 (struct boundary){marker->id, marker->device, false, marker->number + 1});
    }
}

struct process_timeline timeline_of(struct dump_process *process)
{
    struct process_timeline timeline = {0};
    const struct marker *first = NULL;

    restore_shadow_frees(process);
    order_changes(&timeline, process);
    process->ooms.count =
        sort_records(process->ooms.items, process->ooms.count, sizeof(struct oom_row));
    process->launches.count = sort_records(process->launches.items, process->launches.count,
                                           sizeof(struct kernel_launch));
    process->markers.count =
        sort_records(process->markers.items, process->markers.count, sizeof(struct marker));
    VEC_EACH (const struct marker, marker, &process->markers) {
        if (marker->kind != ROW_STEP && marker->kind != ROW_STEP_RANGE)
            continue;
        first = first ? first : marker;
        timeline.has_both_markers |= marker->kind != first->kind;
    }
    if (first && first->kind == ROW_STEP)
        bound_by_steps(&timeline, process);
    else if (first)
        bound_by_ranges(&timeline, process);
    return timeline;
}

struct steps timeline_steps(const struct process_timeline *timeline, int32_t device,
                            struct step_rule rule)
{
    struct steps steps = steps_start(rule);

    VEC_EACH (const struct boundary, boundary, &timeline->boundaries) {
        if (device == HOST_DEVICE && boundary->device != ANY_DEVICE)
            device = boundary->device;
        if (boundary->device == ANY_DEVICE || boundary->device == device)
            steps_add_boundary(&steps, boundary->id, boundary->is_end, boundary->step);
    }
    return steps;
}

void timeline_release(struct process_timeline *timeline)
{
    vec_release(&timeline->boundaries);
    free(timeline->order);
}
