#include "analyzers/memscope/analyse/pairing.h"

#include "analyzers/memscope/read/prefault.h"

enum { DEEPEST_OPERATOR = 64 };

struct launch_cursor {
    const struct kernel_launch *next, *end;
    unsigned last_kernel, operators[DEEPEST_OPERATOR];
    size_t depth;
};

struct pairer {
    struct block_pairing pairing;
    struct change *changes;
    const struct device_pool *pools;
    /*
     * The live blocks by address, as chains of indexes plus one that run through `free_id`. That
     * takes 4 bytes for a block, where a map would take up to 96.
     */
    uint32_t *chains;
    unsigned chain_shift;
    struct map displaced; /* Live blocks whose address was allocated again, by allocation. */
    const struct change *last_hal;
    uint32_t last_boundary;
    struct launch_cursor launches;
};

static void follow_launches(struct launch_cursor *cursor, uint32_t until_id)
{
    for (; cursor->next != cursor->end && cursor->next->id < until_id; cursor->next++) {
        if (cursor->next->kind == ROW_KERNEL)
            cursor->last_kernel = cursor->next->name;
        else if (cursor->next->kind == ROW_OPERATOR)
            cursor->operators[cursor->depth++ % DEEPEST_OPERATOR] = cursor->next->name;
        else
            cursor->depth -= cursor->depth > 0;
    }
}

/* The old layout frees the driver's memory on device N/A. */
static bool is_in_pool_of(const struct pairer *pairer, const struct change *change,
                          const struct change *block)
{
    return change->pool == block->pool ||
           (change->is_free && pairer->pools[change->pool].device == ANY_DEVICE &&
            !pool_is_of_framework(pairer->pools[block->pool].kind));
}

/* The link to the live block at the change's address; it holds 0 if there is none. */
static ALWAYS_INLINE uint32_t *link_to(const struct pairer *pairer, const struct change *change)
{
    uint32_t *link = &pairer->chains[change->address * 0x9E3779B97F4A7C15U >> pairer->chain_shift];

    while (*link && (pairer->changes[*link - 1].address != change->address ||
                     !is_in_pool_of(pairer, change, &pairer->changes[*link - 1])))
        link = &pairer->pairing.lifetimes[*link - 1].free_id;
    return link;
}

static uint32_t unlink_block(struct pairer *pairer, uint32_t *link)
{
    uint32_t index = *link - 1;

    *link = pairer->pairing.lifetimes[index].free_id;
    return index;
}

static bool are_different_blocks(const struct change *a, const struct change *b)
{
    return a->allocation && b->allocation && a->allocation != b->allocation;
}

static uint64_t allocation_key(const struct change *change)
{
    return (uint64_t)change->allocation << POOL_BITS | change->pool;
}

static void end_block(struct pairer *pairer, size_t index, uint32_t id)
{
    const struct change *block = &pairer->changes[index];
    struct pool_changes *pool = &pairer->pairing.pools[block->pool];

    pairer->pairing.lifetimes[index].free_id = id;
    pairer->pairing.lifetimes[index].is_freed = true;
    pairer->pairing.lifetimes[index].is_brief = block->id > pairer->last_boundary;
    pool->live_blocks--;
    pool->live_bytes = MAX(pool->live_bytes - block->bytes, 0);
}

static void count_odd(struct pool_changes *pool, int64_t *count, const struct change *change)
{
    ++*count;
    pool->first_odd_line = pool->first_odd_line ? pool->first_odd_line : change->line;
}

/* A pool that has no room asks HAL for a segment, and its next block is the first in there. */
static void note_segment(struct pairer *pairer, const struct change *change)
{
    const struct change *hal = pairer->last_hal;
    enum pool_kind kind = pairer->pools[change->pool].kind;

    if (kind == POOL_HAL)
        pairer->last_hal = change;
    else if (hal && pool_is_of_framework(kind) &&
             change->address - hal->address < (uint64_t)hal->bytes)
        pairer->pairing.lifetimes[hal - pairer->changes].is_segment = true;
}

static void allocate(struct pairer *pairer, uint32_t index)
{
    const struct change *change = &pairer->changes[index];
    struct pool_changes *pool = &pairer->pairing.pools[change->pool];
    struct launch_cursor *launches = &pairer->launches;
    uint32_t *link = link_to(pairer, change);

    if (*link) {
        const struct change *holder = &pairer->changes[*link - 1];

        count_odd(pool, &pool->double_mallocs, change);
        /* The driver gives out an address again only after a free, which the dump then lacks. */
        if (!pool_is_of_framework(pairer->pools[change->pool].kind))
            end_block(pairer, unlink_block(pairer, link), change->id);
        else if (are_different_blocks(holder, change))
            map_put(&pairer->displaced, allocation_key(holder), unlink_block(pairer, link));
        else
            return;
    }
    follow_launches(launches, change->id);

    unsigned launch = launches->depth
                          ? launches->operators[(launches->depth - 1) % DEEPEST_OPERATOR]
                          : launches->last_kernel;
    pairer->pairing.lifetimes[index] =
        (struct lifetime){*link, launch & MOST_SITES, launches->depth > 0, .is_block = true};
    *link = index + 1;
    pool->live_blocks++;
    pool->live_bytes = number_add(pool->live_bytes, change->bytes);
    pairer->pairing.blocks++;
    pairer->pairing.last_allocation =
        MAX(pairer->pairing.last_allocation, (int64_t)change->allocation - 1);
    note_segment(pairer, change);
}

static void deallocate(struct pairer *pairer, struct change *change)
{
    uint32_t *link = link_to(pairer, change);
    size_t index = *link && !are_different_blocks(&pairer->changes[*link - 1], change)
                       ? unlink_block(pairer, link)
                       : map_remove(&pairer->displaced, allocation_key(change));
    struct pool_changes *pool = &pairer->pairing.pools[change->pool];

    if (index == MAP_ABSENT) {
        count_odd(pool, &pool->unmatched_frees, change);
        return;
    }
    end_block(pairer, index, change->id);
    change->pool = pairer->changes[index].pool;
}

static void apply(struct pairer *pairer, uint32_t index)
{
    struct change *change = &pairer->changes[index];

    if (change->is_free)
        deallocate(pairer, change);
    else
        allocate(pairer, index);

    struct pool_changes *pool = &pairer->pairing.pools[change->pool];
    if (!pool_is_of_framework(pairer->pools[change->pool].kind))
        change->used = pool->live_bytes;
    vec_prefault(&pool->order);
    vec_push(&pool->order, index);
}

static struct pairer pairer_for(struct dump_process *process)
{
    size_t count = process->changes.count;
    unsigned bits = 63 - (unsigned)__builtin_clzll(count | 2);
    const struct kernel_launch *launches = process->launches.items;

    return (struct pairer){
        .pairing = {prefault(alloc_zeroed(count, sizeof(struct lifetime)),
                             count * sizeof(struct lifetime)),
                    alloc_zeroed(process->pools.count, sizeof(struct pool_changes)),
                    process->pools.count},
        .changes = process->changes.items,
        .pools = process->pools.items,
        .chains = alloc_zeroed((size_t)1 << bits, sizeof(uint32_t)),
        .chain_shift = 64 - bits,
        .launches = {launches, launches ? launches + process->launches.count : NULL},
    };
}

struct block_pairing pairing_of(struct dump_process *process,
                                const struct process_timeline *timeline)
{
    enum { PREFETCH_DISTANCE = 32 };
    struct pairer pairer = pairer_for(process);
    const struct boundary *boundaries = timeline->boundaries.items;

    for (size_t i = 0, next = 0; i < timeline->change_count; i++) {
        const struct change *change = &pairer.changes[timeline->order[i]];
        size_t ahead = MIN(i + PREFETCH_DISTANCE, timeline->change_count - 1);

        __builtin_prefetch(&pairer.changes[timeline->order[ahead]]);
        /* An operator whose end is missing must not claim the blocks of later steps. */
        for (; next < timeline->boundaries.count && boundaries[next].id < change->id; next++) {
            follow_launches(&pairer.launches, boundaries[next].id);
            pairer.launches.depth = 0;
            pairer.last_boundary = boundaries[next].id;
        }
        if (!change->is_free || !change->is_shadow || change->id < process->last_trace_start)
            apply(&pairer, timeline->order[i]);
    }
    VEC_EACH (const struct block_traits, block, &process->traits)
        pairer.pairing.lifetimes[block->malloc].is_segment |= block->traits >> TRAIT_MAPPED & 1;
    free(pairer.chains);
    map_release(&pairer.displaced);
    return pairer.pairing;
}

void pairing_release(struct block_pairing *pairing)
{
    for (size_t i = 0; i < pairing->pool_count; i++)
        vec_release(&pairing->pools[i].order);
    free(pairing->pools);
    free(pairing->lifetimes);
}
