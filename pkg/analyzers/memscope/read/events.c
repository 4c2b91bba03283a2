#include "analyzers/memscope/read/events.h"

#include "analyzers/memscope/read/prefault.h"

/* Only the host has the last kind of pool. */
_Static_assert(MOST_DEVICES *POOL_HOST + 1 <= POOL_MASK, "a change must be able to name its pool");

static struct dump_process *process_for(struct events *events, int64_t pid)
{
    if (!events->processes.count || events->processes.items[events->last_process].pid != pid) {
        events->last_process =
            map_intern(&events->process_index, (uint64_t)pid, events->processes.count);
        if (events->last_process == events->processes.count)
            vec_push(&events->processes, (struct dump_process){pid});
    }
    return &events->processes.items[events->last_process];
}

/* NULL past the limit. */
static struct device *device_for(struct events *events, struct dump_process *process,
                                 int32_t number)
{
    VEC_EACH (struct device, device, &process->devices) {
        if (device->number == number)
            return device;
    }
    if (process->devices.count == MOST_DEVICES) {
        events->has_too_many_devices = true;
        return NULL;
    }
    vec_push(&process->devices, (struct device){number, NUMBER_NONE});
    return vec_last(&process->devices);
}

static size_t pool_for(struct dump_process *process, int32_t device, enum pool_kind kind,
                       int64_t line)
{
    VEC_EACH (const struct device_pool, pool, &process->pools) {
        if (pool->device == device && pool->kind == kind)
            return (size_t)(pool - process->pools.items);
    }
    vec_push(&process->pools,
             (struct device_pool){device, kind, line, NUMBER_NONE, NUMBER_NONE, NUMBER_NONE});
    return process->pools.count - 1;
}

/* A shadow row does not say whether its block is pinned, but a FREE stands right after its MALLOC.
 */
static bool frees_last_host_block(const struct dump_process *process, const struct event_row *row)
{
    const struct change *last = process->changes.count ? vec_last(&process->changes) : NULL;

    return row->device == HOST_DEVICE && row->kind == ROW_FREE && last && !last->is_free &&
           last->address == row->attributes.address &&
           process->pools.items[last->pool].device == HOST_DEVICE;
}

/* Sets `last_pool`, unless the row's device is past the limit. */
static bool select_pool(struct events *events, struct dump_process *process,
                        const struct event_row *row)
{
    const struct device_pool *last =
        process->pools.count ? &process->pools.items[process->last_pool] : NULL;

    if (last && ((last->device == row->device && last->kind == row->pool) ||
                 frees_last_host_block(process, row)))
        return true;
    if (!device_for(events, process, row->device))
        return false;
    process->last_pool = pool_for(process, row->device, row->pool, row->line);
    return true;
}

static bool frees_last_change(const struct dump_process *process, const struct change *free)
{
    const struct change *last = process->changes.count ? vec_last(&process->changes) : NULL;

    return last && !last->is_free && last->pool == free->pool && last->address == free->address &&
           last->allocation == free->allocation;
}

static void add_change(struct events *events, struct dump_process *process,
                       const struct event_row *row)
{
    const struct attributes *attributes = &row->attributes;
    bool is_free = row->kind == ROW_FREE;

    if (!select_pool(events, process, row))
        return;

    struct device_pool *pool = &process->pools.items[process->last_pool];
    uint32_t index = (uint32_t)process->changes.count;
    bool has_site = !is_free && (row->python_stack.len | row->c_stack.len | attributes->owner.len);
    unsigned site =
        has_site ? sites_add(&events->sites, row->python_stack, row->c_stack, attributes->owner)
                 : 0;
    struct change change = {
        .id = (uint32_t)row->id,
        .allocation = attributes->allocation < 0 ? 0 : (uint32_t)attributes->allocation + 1,
        .line = (uint32_t)MIN(row->line, UINT32_MAX),
        .site = site & MOST_SITES,
        .pool = process->last_pool & POOL_MASK,
        .is_free = is_free,
        .is_shadow = attributes->is_shadow,
        .address = attributes->address,
        .bytes = MAX(attributes->bytes, 0),
        .used = attributes->used,
    };

    events->has_decimal_addresses |= attributes->has_decimal_address;
    pool->peak_reserved = MAX(pool->peak_reserved, attributes->total);
    pool->peak_process = MAX(pool->peak_process, attributes->process_used);
    pool->peak_device = MAX(pool->peak_device, attributes->device_used);
    vec_prefault(&process->changes);
    if (attributes->traits && !is_free)
        vec_push(&process->traits, (struct block_traits){index, attributes->traits});
    if (is_free && attributes->is_shadow && frees_last_change(process, &change))
        vec_push(&process->shadow_frees, (struct shadow_free){change.id, change.line, index - 1});
    else
        vec_push(&process->changes, change);
}

static void add_launch(struct events *events, struct dump_process *process,
                       const struct event_row *row)
{
    unsigned name = row->kind == ROW_OPERATOR_END ? 0 : sites_add_name(&events->sites, row->name);

    vec_prefault(&process->launches);
    vec_push(&process->launches,
             (struct kernel_launch){(uint32_t)row->id, row->kind & 15U, name & MOST_SITES});
}

static void add_marker(struct events *events, struct dump_process *process,
                       const struct event_row *row)
{
    const char *mark = events->setup.mark;
    int32_t device = MAX(row->device, ANY_DEVICE);

    if (row->kind == ROW_MARK && (!mark || !str_eq(row->name, field_unquoted(str_of(mark)))))
        return;
    if (device_for(events, process, device))
        vec_push(&process->markers,
                 (struct marker){(uint32_t)row->id, device, row->kind, row->number});
}

/* Only in these rows is `total` the size of the device. In a pool's it is what the pool holds. */
static void note_capacity(struct events *events, struct dump_process *process,
                          const struct event_row *row)
{
    struct device *device = device_for(events, process, row->device);

    if (device && row->attributes.total > 0)
        device->capacity = MAX(device->capacity, row->attributes.total);
}

static void add_oom(struct events *events, struct dump_process *process,
                    const struct event_row *row)
{
    const struct attributes *attributes = &row->attributes;
    str name = row->kind == ROW_OOM_BLOCK ? attributes->pool : attributes->function;

    vec_push(&process->ooms,
             (struct oom_row){(uint32_t)row->id, row->device, row->kind,
                              sites_add(&events->sites, row->python_stack, row->c_stack, S("")),
                              sites_add_name(&events->sites, name), attributes->address, row->line,
                              attributes->bytes, attributes->free, attributes->total});
}

static void add_rare(struct events *events, struct dump_process *process,
                     const struct event_row *row)
{
    /* A clock that shows a time before 2001 counts from a boot. */
    const int64_t earliest_ns = 1000000000000000000;
    enum row_kind kind = row->kind;

    if (row->time_ns > earliest_ns)
        process->last_ns = MAX(process->last_ns, row->time_ns);
    if (kind >= ROW_STEP && kind <= ROW_MARK)
        add_marker(events, process, row);
    if (kind == ROW_TRACE_START)
        process->last_trace_start = MAX(process->last_trace_start, (uint32_t)row->id);
    if (kind == ROW_TRACE_START || kind == ROW_SNAPSHOT || kind == ROW_OOM_SNAPSHOT)
        note_capacity(events, process, row);
    if (kind >= ROW_OOM_SNAPSHOT)
        add_oom(events, process, row);
}

void events_add(struct events *events, const struct event_row *row)
{
    struct dump_process *process = process_for(events, row->pid);

    process->last_id = MAX(process->last_id, (uint32_t)row->id);
    if (row->kind == ROW_MALLOC || row->kind == ROW_FREE)
        add_change(events, process, row);
    else if (row->kind >= ROW_KERNEL && row->kind <= ROW_OPERATOR_END)
        add_launch(events, process, row);
    else if (row->kind != ROW_UNUSED)
        add_rare(events, process, row);
}

void events_add_hal_pools(struct dump_process *process)
{
    VEC_EACH (const struct device, device, &process->devices) {
        if (device->number >= 0)
            pool_for(process, device->number, POOL_HAL, 0);
    }
}

bool events_lack_frees(const struct dump_process *process)
{
    int64_t allocated[POOL_MASK + 1] = {0}, peak[POOL_MASK + 1] = {0};
    bool lacks_frees = false;

    if (process->shadow_frees.count)
        return false;
    VEC_EACH (const struct change, change, &process->changes) {
        if (change->is_free)
            return false;
        if (change->used == NUMBER_NONE)
            continue;
        allocated[change->pool] = number_add(allocated[change->pool], change->bytes);
        peak[change->pool] = MAX(peak[change->pool], change->used);
    }
    for (size_t i = 0; i < process->pools.count; i++)
        lacks_frees |= pool_is_of_framework(process->pools.items[i].kind) && allocated[i] > peak[i];
    return lacks_frees;
}

void events_release(struct events *events)
{
    VEC_EACH (struct dump_process, process, &events->processes) {
        vec_release(&process->devices);
        vec_release(&process->pools);
        vec_release(&process->changes);
        vec_release(&process->shadow_frees);
        vec_release(&process->traits);
        vec_release(&process->launches);
        vec_release(&process->markers);
        vec_release(&process->ooms);
    }
    vec_release(&events->processes);
    map_release(&events->process_index);
    sites_release(&events->sites);
}
