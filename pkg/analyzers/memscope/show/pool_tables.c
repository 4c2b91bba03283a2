#include "analyzers/memscope/show/pool_tables.h"

#include "analyzers/memscope/analyse/findings.h"
#include "analyzers/memscope/metrics.h"
#include "analyzers/memscope/show/tables.h"

#define POOL_CELLS(scope)                                                                          \
    cell_whole((scope)->process->pid),                                                             \
        cell_whole((scope)->pool->device < 0 ? NUMBER_NONE : (scope)->pool->device),               \
        cell_text(scope_pool_name(scope))

static void add_gaps(struct pool_tables *tables, const struct use_meter *usage,
                     const struct pool_scope *scope)
{
    const struct step_usage *lowest = NULL, *highest = NULL;

    VEC_EACH (const struct step_usage, step, &usage->completed) {
        if (step_usage_gap(step).type == CELL_EMPTY)
            continue;
        lowest = !lowest || step_usage_gap(step).real < step_usage_gap(lowest).real ? step : lowest;
        highest =
            !highest || step_usage_gap(step).real > step_usage_gap(highest).real ? step : highest;
    }
    if (!lowest || !highest)
        return;
    if (!tables->gaps)
        tables->gaps = source_table(scope->out, &memscope_gap_table, NULL);
    TABLE_ROW(tables->gaps, POOL_CELLS(scope), step_usage_gap(lowest), cell_whole(lowest->least),
              cell_whole(lowest->step), step_usage_gap(highest), cell_whole(highest->least),
              cell_whole(highest->step));
    observation_measure(scope->observation, &memscope_metrics[MEMSCOPE_MIN_GAP],
                        number_round(step_usage_gap(lowest).real * PERCENT_SCALE));
    observation_measure(scope->observation, &memscope_metrics[MEMSCOPE_MAX_GAP],
                        number_round(step_usage_gap(highest).real * PERCENT_SCALE));
}

static int64_t capacity_of(const struct pool_scope *scope)
{
    int64_t capacity = NUMBER_NONE;

    VEC_EACH (const struct device, device, &scope->process->devices) {
        if (device->number == scope->pool->device ||
            (device->number == ANY_DEVICE && capacity == NUMBER_NONE))
            capacity = device->capacity == NUMBER_NONE ? capacity : device->capacity;
    }
    return scope->pool->kind >= POOL_PINNED ? NUMBER_NONE : capacity;
}

void pool_tables_start(struct pool_tables *tables, const struct use_meter *usage,
                       const struct pool_scope *scope)
{
    if (!tables->pools)
        tables->pools = source_table(scope->out, &memscope_pool_table, NULL);
    tables->steps = NULL;
    if (usage->completed.count &&
        (pool_is_of_framework(scope->pool->kind) || use_meter_growth(usage, NUMBER_NONE) > 0)) {
        tables->steps = scope_table(scope, &memscope_step_table);
        tables->steps->line = scope->observation->line;
    }
}

void pool_tables_add(struct pool_tables *tables, const struct use_meter *usage, int64_t growth_step,
                     const struct pool_scope *scope)
{
    const struct pool_changes *changes = scope->changes;
    bool is_of_framework = pool_is_of_framework(scope->pool->kind);
    int64_t growth = use_meter_growth(usage, NUMBER_NONE),
            pace = use_meter_growth(usage, growth_step);
    int64_t capacity = capacity_of(scope), steps_left = NUMBER_NONE;

    if (pace > 0 && capacity != NUMBER_NONE)
        steps_left = MAX(capacity - vec_last(&usage->completed)->end, 0) / pace;
    TABLE_ROW(tables->pools, POOL_CELLS(scope), cell_whole((int64_t)usage->completed.count),
              cell_whole(usage->peak), cell_whole(scope->pool->peak_reserved), cell_whole(capacity),
              cell_whole(growth), cell_whole(growth_step), cell_whole(steps_left),
              cell_whole(changes->live_blocks), cell_whole(changes->live_bytes),
              cell_whole(changes->double_mallocs), cell_whole(changes->unmatched_frees));
    if (growth != NUMBER_NONE)
        observation_measure(scope->observation, &memscope_metrics[MEMSCOPE_GROWTH], MAX(growth, 0));
    if (tables->steps)
        use_meter_add_rows(usage, growth_step, tables->steps);
    if (!is_of_framework)
        return;
    add_gaps(tables, usage, scope);
    observation_measure(scope->observation, &memscope_metrics[MEMSCOPE_PEAK_USED], usage->peak);
    observation_measure(scope->observation, &memscope_metrics[MEMSCOPE_PEAK_RESERVED],
                        scope->pool->peak_reserved);
}

static const char *const inefficiency_names[INEFFICIENCY_COUNT] = {
    [TRAIT_EARLY_ALLOCATION] = "allocated early",
    [TRAIT_LATE_FREE] = "freed late",
    [TRAIT_IDLE] = "idle for a time",
};

struct inefficient_group {
    unsigned trait;
    uint32_t malloc;
    int64_t count, largest, bytes;
};

struct inefficient_groups {
    VEC(struct inefficient_group) list;
    struct map index;
};

static void add_block(struct inefficient_groups *groups, unsigned trait, uint32_t malloc,
                      const struct pool_scope *scope)
{
    uint64_t key = origin_key(scope, malloc) * INEFFICIENCY_COUNT + trait;
    size_t index = map_intern(&groups->index, key, groups->list.count);
    int64_t bytes = scope_change(scope, malloc)->bytes;

    if (index == groups->list.count)
        vec_push(&groups->list, (struct inefficient_group){trait, malloc});

    struct inefficient_group *group = &groups->list.items[index];
    group->count++;
    group->largest = MAX(group->largest, bytes);
    group->bytes = number_add(group->bytes, bytes);
}

/* The largest block is the most that mending an origin can take off the peak at once. */
static int largest_first(const void *left, const void *right)
{
    const struct inefficient_group *a = left, *b = right;

    if (a->largest != b->largest)
        return COMPARE(b->largest, a->largest);
    return a->malloc != b->malloc ? COMPARE(a->malloc, b->malloc) : COMPARE(a->trait, b->trait);
}

void pool_tables_add_inefficiencies(const struct pool_scope *scope)
{
    struct inefficient_groups groups = {0};

    VEC_EACH (const struct block_traits, block, &scope->process->traits) {
        if (!scope->lifetimes[block->malloc].is_block ||
            &scope->process->pools.items[scope_change(scope, block->malloc)->pool] != scope->pool)
            continue;
        for (unsigned trait = 0; trait < INEFFICIENCY_COUNT; trait++) {
            if (block->traits >> trait & 1)
                add_block(&groups, trait, block->malloc, scope);
        }
    }
    vec_sort(&groups.list, largest_first);

    struct table *table =
        groups.list.count ? scope_table(scope, &memscope_inefficiency_table) : NULL;
    VEC_EACH (const struct inefficient_group, group, &groups.list)
        TABLE_ROW(table, cell_text(inefficiency_names[group->trait]),
                  cell_text(origin_name(scope, group->malloc)), cell_whole(group->count),
                  cell_whole(group->largest), cell_whole(group->bytes));
    vec_release(&groups.list);
    map_release(&groups.index);
}
