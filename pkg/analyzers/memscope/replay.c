#include "analyzers/memscope/replay.h"

enum { DEEPEST_OPERATOR = 64 };

struct replay {
    const struct events *events;
    const struct process *process;
    struct device_replay *devices;
    size_t next_launch;
    uint32_t kernels;
    unsigned last_kernel, operators[DEEPEST_OPERATOR];
    size_t operator_depth;
};

static void follow_launches(struct replay *replay, uint32_t until_id)
{
    const struct launch *launches = replay->process->launches.items;
    size_t count = replay->process->launches.count;

    for (; replay->next_launch < count && launches[replay->next_launch].id < until_id;
         replay->next_launch++) {
        struct launch it = launches[replay->next_launch];

        if (it.kind == LAUNCH_KERNEL) {
            replay->kernels++;
            replay->last_kernel = it.name;
        } else if (it.kind == LAUNCH_OPERATOR) {
            replay->operators[replay->operator_depth++ % DEEPEST_OPERATOR] = it.name;
        } else {
            replay->operator_depth -= replay->operator_depth > 0;
        }
    }
}

static uint64_t likeness_of(const struct replay *replay, const struct change *malloc)
{
    uint64_t stack_hash = sites_at(&replay->events->sites, malloc->site).stack_hash;

    return stack_hash ? stack_hash : (uint64_t)malloc->bytes;
}

/* Asked when the block goes, so that no step has to walk the live blocks. */
static bool was_flagged(const struct replay *replay, const struct device_replay *device,
                        const struct block *block)
{
    const struct memscope_settings *settings = &replay->events->settings;

    return device->steps_ended > block->steps_ended && block->step > settings->skip_steps &&
           device->begun_at_last_end - block->steps_begun >= settings->duration_steps &&
           !block->malloc->is_shadow;
}

static void allocate(struct replay *replay, struct device_replay *device, struct pool_replay *pool,
                     const struct change *change)
{
    size_t slot = pool->free_slots.count ? *vec_last(&pool->free_slots) : pool->live.list.count;
    size_t holder = map_intern(&pool->by_address, change->address, slot);
    size_t depth = replay->operator_depth;

    if (holder != slot) {
        uint32_t allocation = pool->live.list.items[holder].malloc->allocation;

        pool->double_mallocs++;
        pool->first_odd_line = pool->first_odd_line ? pool->first_odd_line : change->line;
        if (!allocation || !change->allocation || allocation == change->allocation)
            return;
        map_put(&pool->displaced, allocation, holder);
        map_put(&pool->by_address, change->address, slot);
    }
    if (pool->free_slots.count)
        pool->free_slots.count--;
    else
        vec_push(&pool->live.list, (struct block){0});

    unsigned launch =
        depth ? replay->operators[(depth - 1) % DEEPEST_OPERATOR] : replay->last_kernel;
    pool->live.list.items[slot] = (struct block){change,
                                                 device->step,
                                                 device->steps_begun,
                                                 device->steps_ended,
                                                 replay->kernels,
                                                 launch & MOST_SITES,
                                                 depth > 0};
}

static size_t take_slot(struct pool_replay *pool, const struct change *change)
{
    size_t slot = map_get(&pool->by_address, change->address);
    uint32_t allocation = slot == MAP_ABSENT ? 0 : pool->live.list.items[slot].malloc->allocation;

    if (slot != MAP_ABSENT &&
        (!allocation || !change->allocation || allocation == change->allocation))
        return map_remove(&pool->by_address, change->address);
    return map_remove(&pool->displaced, change->allocation);
}

static void deallocate(struct replay *replay, struct device_replay *device,
                       struct pool_replay *pool, const struct change *change)
{
    size_t slot = take_slot(pool, change);

    if (slot == MAP_ABSENT) {
        pool->unmatched_frees++;
        pool->first_odd_line = pool->first_odd_line ? pool->first_odd_line : change->line;
        return;
    }

    struct block *block = &pool->live.list.items[slot];
    size_t age = device->steps_begun - block->steps_begun;
    block->outlived_steps = change->id > device->last_end_id;
    if (was_flagged(replay, device, block))
        vec_push(&pool->flagged.list, *block);
    if (!block->outlived_steps && (int64_t)age >= replay->events->settings.duration_steps) {
        uint64_t likeness = likeness_of(replay, block->malloc);

        if (map_intern(&pool->oldest_freed, likeness, age) < age)
            map_put(&pool->oldest_freed, likeness, age);
    }
    block->malloc = NULL;
    vec_push(&pool->free_slots, slot);
}

/*
 * `used` less the sum of the rows is what the dump does not list. Its highest value counts,
 * because workspace blocks share the pool's name but report a `used` of their own.
 */
static void note_used(struct pool_replay *pool, const struct change *change)
{
    struct step_usage *step = &pool->step;

    pool->row_sum = number_add(pool->row_sum, change->is_free ? -change->bytes : change->bytes);
    if (change->used == NUMBER_NONE)
        return;
    step->end = change->used;
    step->least = step->least == NUMBER_NONE ? change->used : MIN(step->least, change->used);
    step->most = MAX(step->most, change->used);
    pool->unlisted = MAX(pool->unlisted, number_add(change->used, -pool->row_sum));
    if (!step->is_judged || pool->unlisted_before == NUMBER_NONE)
        pool->unlisted_before = pool->unlisted;
}

static void apply(struct replay *replay, const struct change *change)
{
    if (change->pool == POOL_HAL || !change_is_real(change, replay->process))
        return;

    struct device_replay *device = &replay->devices[change->device];
    struct pool_replay *pool = &device->pools[change->pool];
    if (change->is_free) {
        deallocate(replay, device, pool, change);
    } else {
        follow_launches(replay, change->id);
        allocate(replay, device, pool, change);
    }
    note_used(pool, change);
    if (change->id != replay->process->devices.items[change->device].pools[change->pool].peak_id)
        return;
    pool->at_peak.list.count = 0;
    VEC_EACH (const struct block, block, &pool->live.list) {
        if (block->malloc)
            vec_push(&pool->at_peak.list, *block);
    }
}

static void begin_step(const struct replay *replay, struct device_replay *device, int64_t step)
{
    device->steps_begun++;
    device->step = step ? step : device->steps_begun;

    bool is_judged = device->step > replay->events->settings.skip_steps;
    if (is_judged && !device->first_judged)
        device->first_judged = device->steps_begun;
    for (struct pool_replay *pool = device->pools; pool < device->pools + STEP_POOLS; pool++) {
        if (is_judged && !pool->step.is_judged)
            pool->step.least = pool->step.most = NUMBER_NONE;
        pool->step.start = pool->step.end;
        pool->step.is_judged = is_judged;
    }
}

static void end_step(struct device_replay *device, const struct device *facts, int64_t step)
{
    device->steps_ended++;
    device->begun_at_last_end = device->steps_begun;
    for (size_t i = 0; i < STEP_POOLS; i++) {
        struct pool_replay *pool = &device->pools[i];

        if (!facts->pools[i].is_used)
            continue;
        pool->step.step = step ? step : device->step;
        vec_push(&pool->steps, pool->step);
        pool->step.least = pool->step.most = NUMBER_NONE;
        if (pool->unlisted > pool->unlisted_before)
            pool->missing_bytes = number_add(pool->unlisted, -pool->unlisted_before);
    }
}

static bool holds_for(const struct boundary *boundary, size_t device)
{
    return boundary->device == ANY_DEVICE || boundary->device == device;
}

static void cross(struct replay *replay, const struct boundary *boundary)
{
    /* An operator whose end is missing must not claim every later block. */
    follow_launches(replay, boundary->id);
    replay->operator_depth = 0;
    for (size_t i = 0; i < replay->process->devices.count; i++) {
        if (holds_for(boundary, i) && boundary->is_end)
            end_step(&replay->devices[i], &replay->process->devices.items[i], boundary->step);
        else if (holds_for(boundary, i))
            begin_step(replay, &replay->devices[i], boundary->step);
    }
}

static void judge_survivors(const struct replay *replay, const struct device_replay *device,
                            struct pool_replay *pool)
{
    VEC_EACH (struct block, block, &pool->live.list) {
        block->outlived_steps = true;
        if (block->malloc && was_flagged(replay, device, block))
            vec_push(&pool->flagged.list, *block);
    }
    VEC_EACH (struct block, block, &pool->flagged.list) {
        size_t oldest = map_get(&pool->oldest_freed, likeness_of(replay, block->malloc));

        block->is_leak =
            block->outlived_steps &&
            (oldest == MAP_ABSENT || device->begun_at_last_end - block->steps_begun > oldest);
    }
}

static void prepare(struct device_replay *device, size_t index, const struct timeline *timeline)
{
    VEC_EACH (const struct boundary, boundary, &timeline->boundaries) {
        if (boundary->is_end && holds_for(boundary, index))
            device->last_end_id = boundary->id;
    }
    for (struct pool_replay *pool = device->pools; pool < device->pools + STEP_POOLS; pool++) {
        pool->step = (struct step_usage){0, NUMBER_NONE, NUMBER_NONE, NUMBER_NONE, NUMBER_NONE};
        pool->unlisted = pool->unlisted_before = NUMBER_NONE;
    }
}

struct device_replay *replay_process(const struct events *events, const struct process *process,
                                     const struct timeline *timeline)
{
    size_t device_count = process->devices.count, next = 0;
    struct replay replay = {events, process, alloc_zeroed(device_count, sizeof *replay.devices)};

    for (size_t i = 0; i < device_count; i++)
        prepare(&replay.devices[i], i, timeline);
    for (size_t i = 0; i < timeline->change_count; i++) {
        const struct change *change = &process->changes.items[timeline->order[i]];

        __builtin_prefetch(
            &process->changes.items[timeline->order[MIN(i + 16, timeline->change_count - 1)]]);
        while (next < timeline->boundaries.count &&
               timeline->boundaries.items[next].id < change->id)
            cross(&replay, &timeline->boundaries.items[next++]);
        apply(&replay, change);
    }
    while (next < timeline->boundaries.count)
        cross(&replay, &timeline->boundaries.items[next++]);
    for (size_t i = 0; i < device_count * STEP_POOLS; i++) {
        struct device_replay *device = &replay.devices[i / STEP_POOLS];

        judge_survivors(&replay, device, &device->pools[i % STEP_POOLS]);
    }
    return replay.devices;
}

bool replay_could_flag(const struct device_replay *device, const struct memscope_settings *settings)
{
    return device->first_judged &&
           (int64_t)device->begun_at_last_end - device->first_judged >= settings->duration_steps;
}

void replay_release(struct device_replay *devices, size_t count)
{
    for (size_t i = 0; i < count * STEP_POOLS; i++) {
        struct pool_replay *pool = &devices[i / STEP_POOLS].pools[i % STEP_POOLS];

        vec_release(&pool->live.list);
        vec_release(&pool->flagged.list);
        vec_release(&pool->at_peak.list);
        vec_release(&pool->steps);
        vec_release(&pool->free_slots);
        map_release(&pool->by_address);
        map_release(&pool->displaced);
        map_release(&pool->oldest_freed);
    }
    free(devices);
}
