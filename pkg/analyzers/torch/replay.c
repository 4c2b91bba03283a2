#include "analyzers/torch/replay.h"

static int64_t time_of(const struct pickle *pickle, const struct device_event *event)
{
    return MAX(pickle_number(pickle_get(pickle, event->dict, WORD_TIME)), 0);
}

/* An annotation that no event precedes is from before the window, or ends a step without work. */
static void bound_steps(struct replay *replay, const struct snapshot *snapshot,
                        const struct snapshot_device *device, const struct pickle *pickle)
{
    uint32_t id = 0;

    steps_add_boundary(&replay->steps, id, false, 0);
    VEC_EACH (const int64_t, end, &snapshot->step_ends) {
        while (replay->last_us && id < device->events.count &&
               time_of(pickle, &device->events.items[id]) <= *end)
            id++;
        if (id == replay->steps.last_end_id)
            continue;
        steps_add_boundary(&replay->steps, id, true, 0);
        steps_add_boundary(&replay->steps, id, false, 0);
    }
}

static int64_t use_change(const struct device_event *event)
{
    return event->action == WORD_ALLOC  ? event->bytes
           : event->action == WORD_FREE ? -event->bytes
                                        : 0;
}

static int64_t reserve_change(const struct device_event *event)
{
    if (event->action == WORD_SEGMENT_ALLOC || event->action == WORD_SEGMENT_MAP)
        return event->bytes;
    return event->action == WORD_SEGMENT_FREE || event->action == WORD_SEGMENT_UNMAP ? -event->bytes
                                                                                     : 0;
}

static void measure(struct replay *replay, const struct snapshot_device *device,
                    const struct pickle *pickle)
{
    const struct device_event *events = device->events.items;
    int64_t used = 0, reserved = replay->peak_reserved = device->reserved_bytes;

    VEC_EACH (const struct active_block, block, &device->blocks)
        used = number_add(used, block->bytes);
    for (size_t i = device->events.count; i--;) {
        used = number_add(used, -use_change(&events[i]));
        reserved = number_add(reserved, -reserve_change(&events[i]));
        replay->peak_reserved = MAX(replay->peak_reserved, reserved);
    }
    used = MAX(used, 0);
    replay->meter = use_meter_start(&replay->steps, used);

    int64_t start = replay->last_us ? time_of(pickle, events) : 0, time = 0;
    replay->is_timed = (replay->last_us - start) / 1000 >= TIMELINE_MOST_POINTS;
    for (uint32_t i = 0; i < device->events.count; i++) {
        used = MAX(number_add(used, use_change(&events[i])), 0);
        time = replay->is_timed ? MAX(time, (time_of(pickle, &events[i]) - start) / 1000) : i + 1;
        use_meter_note(&replay->meter, i + 1, used);
        timeline_add(&replay->heap, time, used);
    }
    use_meter_finish(&replay->meter);
}

static void pair_blocks(struct replay *replay, const struct snapshot_device *device,
                        const struct pickle *pickle)
{
    struct map live = {0};

    for (uint32_t i = 0; i < device->events.count; i++) {
        const struct device_event *event = &device->events.items[i];

        if (event->action != WORD_ALLOC && event->action != WORD_FREE)
            continue;

        uint64_t address = pickle_address(pickle_get(pickle, event->dict, WORD_ADDR));
        size_t index = map_remove(&live, address);
        if (index != MAP_ABSENT)
            replay->blocks.items[index].free_id = i + 1;
        if (event->action == WORD_ALLOC) {
            map_put(&live, address, replay->blocks.count);
            vec_push(&replay->blocks,
                     (struct traced_block){i + 1, NEVER_FREED, event->bytes,
                                           pickle_get(pickle, event->dict, WORD_FRAMES)});
        } else if (index == MAP_ABSENT) {
            /* The frames of a free may be those of the code that freed. */
            vec_push(&replay->blocks, (struct traced_block){0, i + 1, event->bytes});
        }
    }
    VEC_EACH (const struct active_block, block, &device->blocks) {
        if (map_get(&live, block->address) == MAP_ABSENT)
            vec_push(&replay->blocks,
                     (struct traced_block){0, NEVER_FREED, block->bytes, block->frames});
    }
    map_release(&live);
}

void replay_device(struct replay *replay, const struct snapshot *snapshot, size_t device,
                   const struct pickle *pickle, struct step_rule rule)
{
    const struct snapshot_device *own = &snapshot->devices[device];

    *replay = (struct replay){steps_start(rule)};
    if (own->events.count)
        replay->last_us = time_of(pickle, vec_last(&own->events));
    bound_steps(replay, snapshot, own, pickle);
    measure(replay, own, pickle);
    pair_blocks(replay, own, pickle);
}

void replay_release(struct replay *replay)
{
    steps_release(&replay->steps);
    use_meter_release(&replay->meter);
    vec_release(&replay->blocks);
}
