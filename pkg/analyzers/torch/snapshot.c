#include "analyzers/torch/snapshot.h"

#include "base/number.h"

_Static_assert((int)WORD_COUNT <= (int)PICKLE_MOST_WORDS, "a value has five bits for its word");

const char *const snapshot_words[WORD_COUNT] = {
    [WORD_SEGMENTS] = "segments",
    [WORD_DEVICE_TRACES] = "device_traces",
    [WORD_ANNOTATIONS] = "external_annotations",
    [WORD_SETTINGS] = "allocator_settings",
    [WORD_DEVICE] = "device",
    [WORD_TOTAL_SIZE] = "total_size",
    [WORD_BLOCKS] = "blocks",
    [WORD_ADDRESS] = "address",
    [WORD_ADDR] = "addr",
    [WORD_SIZE] = "size",
    [WORD_REQUESTED_SIZE] = "requested_size",
    [WORD_STATE] = "state",
    [WORD_INACTIVE] = "inactive",
    [WORD_FRAMES] = "frames",
    [WORD_NAME] = "name",
    [WORD_FILENAME] = "filename",
    [WORD_LINE] = "line",
    [WORD_TIME] = "time_us",
    [WORD_DEVICE_FREE] = "device_free",
    [WORD_STAGE] = "stage",
    [WORD_END] = "END",
    [WORD_ACTION] = "action",
    [WORD_ALLOC] = "alloc",
    [WORD_FREE] = "free_completed",
    [WORD_SEGMENT_ALLOC] = "segment_alloc",
    [WORD_SEGMENT_MAP] = "segment_map",
    [WORD_SEGMENT_FREE] = "segment_free",
    [WORD_SEGMENT_UNMAP] = "segment_unmap",
    [WORD_OOM] = "oom",
};

struct reading {
    const struct pickle *pickle;
    struct snapshot *snapshot;
    size_t items_left; /* A list that is named again and again must not multiply the work. */
    const char *fault;
};

static void require(struct reading *reading, bool holds, const char *fault)
{
    if (!holds && !reading->fault)
        reading->fault = fault;
}

/* The caller releases the items. There are none after a fault. */
static struct pickle_items items_of(struct reading *reading, struct pickle_value list,
                                    const char *fault)
{
    struct pickle_items items = {0};

    require(reading, pickle_is_list(list), fault);
    if (!reading->fault)
        pickle_list(reading->pickle, list, &items);
    require(reading, items.list.count <= reading->items_left, "names one list many times");
    reading->items_left -= MIN(items.list.count, reading->items_left);
    return items;
}

static int64_t size_in(struct reading *reading, struct pickle_value dict, enum word key)
{
    int64_t bytes = pickle_number(pickle_get(reading->pickle, dict, key));

    require(reading, bytes >= 0, "has a segment, a block or an event without a readable size");
    return MAX(bytes, 0);
}

/* Blocks lie one after another, and older releases give them no address of their own. */
static void read_blocks(struct reading *reading, struct pickle_value segment,
                        struct snapshot_device *device)
{
    const struct pickle *pickle = reading->pickle;
    struct pickle_items blocks =
        items_of(reading, pickle_get(pickle, segment, WORD_BLOCKS), "has a segment without blocks");
    uint64_t address = pickle_address(pickle_get(pickle, segment, WORD_ADDRESS));

    VEC_EACH (const uint32_t, item, &blocks.list) {
        struct pickle_value block = pickle_item(pickle, *item),
                            own = pickle_get(pickle, block, WORD_ADDRESS);

        address = own.bits ? pickle_address(own) : address;
        if (pickle_word(pickle_get(pickle, block, WORD_STATE)) != WORD_INACTIVE)
            vec_push(&device->blocks,
                     (struct active_block){address, size_in(reading, block, WORD_REQUESTED_SIZE),
                                           pickle_get(pickle, block, WORD_FRAMES)});
        address += (uint64_t)size_in(reading, block, WORD_SIZE);
    }
    vec_release(&blocks.list);
}

static void read_segments(struct reading *reading, struct pickle_value list)
{
    struct pickle_items segments = items_of(reading, list, "has no list of segments");

    VEC_EACH (const uint32_t, item, &segments.list) {
        struct pickle_value segment = pickle_item(reading->pickle, *item);
        int64_t number = pickle_number(pickle_get(reading->pickle, segment, WORD_DEVICE));

        require(reading, number >= 0 && number < SNAPSHOT_MOST_DEVICES,
                "has a segment without a device from 0 to 255");
        if (reading->fault)
            break;

        struct snapshot_device *device = &reading->snapshot->devices[number];
        device->reserved_bytes =
            number_add(device->reserved_bytes, size_in(reading, segment, WORD_TOTAL_SIZE));
        read_blocks(reading, segment, device);
    }
    vec_release(&segments.list);
}

static void read_events(struct reading *reading, struct pickle_value list,
                        struct snapshot_device *device)
{
    struct pickle_items events = items_of(reading, list, "has a trace that is no list");

    VEC_EACH (const uint32_t, item, &events.list) {
        struct pickle_value event = pickle_item(reading->pickle, *item);
        struct pickle_value action = pickle_get(reading->pickle, event, WORD_ACTION);
        enum word word = pickle_word(action);

        require(reading, action.bits, "has an event without an action");
        if (word >= WORD_ALLOC)
            vec_push(&device->events,
                     (struct device_event){event, size_in(reading, event, WORD_SIZE), word});
    }
    vec_release(&events.list);
}

static void read_traces(struct reading *reading, struct pickle_value list)
{
    struct pickle_items traces = items_of(reading, list, "has no list of device traces");

    require(reading, traces.list.count <= SNAPSHOT_MOST_DEVICES, "has more than 256 devices");
    for (size_t i = 0; i < traces.list.count && !reading->fault; i++)
        read_events(reading, pickle_item(reading->pickle, traces.list.items[i]),
                    &reading->snapshot->devices[i]);
    vec_release(&traces.list);
}

/*
 * Each END of "Optimizer.step#AdamW.step" ends a step. Of several optimizers the first counts, and
 * of nested calls the outermost. A snapshot is of one process, so its devices share their steps.
 */
static void read_steps(struct reading *reading, const struct pickle_items *annotations, str prefix,
                       bool is_numbered)
{
    const struct pickle *pickle = reading->pickle;
    size_t depth = 0;

    VEC_EACH (const uint32_t, item, &annotations->list) {
        struct pickle_value annotation = pickle_item(pickle, *item);
        str name = pickle_text(pickle, pickle_get(pickle, annotation, WORD_NAME));
        int64_t time = pickle_number(pickle_get(pickle, annotation, WORD_TIME));

        if (!str_starts(name, prefix) || time == NUMBER_NONE)
            continue;
        prefix = is_numbered ? prefix : name;
        if (pickle_word(pickle_get(pickle, annotation, WORD_STAGE)) != WORD_END)
            depth++;
        else if (!(depth -= depth > 0))
            vec_push(&reading->snapshot->step_ends, time);
    }
}

const char *snapshot_read(struct snapshot *snapshot, const struct pickle *pickle)
{
    struct reading reading = {pickle, snapshot, pickle->item_count};
    struct pickle_value top = pickle_top(pickle);
    struct pickle_items annotations = {0};

    read_segments(&reading, pickle_get(pickle, top, WORD_SEGMENTS));
    read_traces(&reading, pickle_get(pickle, top, WORD_DEVICE_TRACES));
    pickle_list(pickle, pickle_get(pickle, top, WORD_ANNOTATIONS), &annotations);
    read_steps(&reading, &annotations, S("Optimizer.step#"), false);
    if (!snapshot->step_ends.count)
        read_steps(&reading, &annotations, S("ProfilerStep"), true);
    vec_release(&annotations.list);
    return reading.fault;
}

void snapshot_release(struct snapshot *snapshot)
{
    for (size_t i = 0; i < SNAPSHOT_MOST_DEVICES; i++) {
        vec_release(&snapshot->devices[i].events);
        vec_release(&snapshot->devices[i].blocks);
    }
    vec_release(&snapshot->step_ends);
}
