#include "analyzers/common/steps/leaks.h"

#include <inttypes.h>

#include "analyzers/common/steps/growth.h"
#include "base/hash.h"
#include "base/text.h"
#include "model/cause.h"

/* After so many steps without more, what a site kept is state that was made late. */
enum { FLAT_STEPS = 10 };

/* The leaks, or the other flagged blocks, of one origin. */
struct flagged_group {
    const struct lasting_block *first, *last;
    int64_t count, last_chance;
    struct losses losses;
};

struct flagged_groups {
    VEC(struct flagged_group) list;
    struct map index;
};

static uint64_t likeness_of(const struct step_block *block)
{
    return block->stack ? block->stack : (uint64_t)block->bytes;
}

static bool outlived_steps(const struct leak_search *search, const struct step_block *block)
{
    return block->free_id > search->steps->last_end_id;
}

/* What was allocated in the warm-up says nothing of how long a step's blocks should live. */
static void note_age(struct leak_search *search, const struct lasting_block *lasting)
{
    size_t age = lasting->death->begun - lasting->birth->begun;
    uint64_t likeness = likeness_of(&lasting->block);

    if (lasting->birth->is_judged && (int64_t)age >= search->steps->rule.duration_steps &&
        map_intern(&search->oldest_freed, likeness, age) < age)
        map_put(&search->oldest_freed, likeness, age);
}

void leak_search_add(struct leak_search *search, struct step_block block)
{
    const struct steps *steps = search->steps;
    bool has_outlived = outlived_steps(search, &block);

    while (steps_is_past(steps, &steps->spans.items[search->span], block.id))
        search->span++;

    const struct step_span *birth = &steps->spans.items[search->span];
    struct lasting_block lasting = {block, birth, birth};
    if (steps_is_past(steps, birth, block.free_id))
        lasting.death = steps_span_at(steps, block.free_id);
    if (!has_outlived)
        note_age(search, &lasting);
    if (lasting.death->ended == birth->ended || (has_outlived && !birth->is_judged))
        return;
    if (block.may_flag && birth->is_judged &&
        lasting.death->begun_at_last_end - birth->begun >= steps->rule.duration_steps)
        lasting.fate = has_outlived ? FATE_NOT_DUE : FATE_FREED_LATE;
    vec_push(&search->blocks, lasting);
}

static uint32_t last_begun(const struct leak_search *search)
{
    return vec_last(&search->steps->spans)->begun_at_last_end;
}

/* A block that is still live has leaked once it is older than any like block was when freed. */
static void judge_age(const struct leak_search *search, struct lasting_block *lasting)
{
    size_t oldest = map_get(&search->oldest_freed, likeness_of(&lasting->block));
    size_t least_age =
        oldest == MAP_ABSENT ? (size_t)search->steps->rule.duration_steps : oldest + 1;

    if (last_begun(search) - lasting->birth->begun >= least_age)
        lasting->fate = FATE_LEAK;
    lasting->last_chance = (uint32_t)(last_begun(search) - least_age);
}

/* For the stack's blocks in that step, if it has a leak there. */
static void add_to_balance(struct map *balances, const struct lasting_block *lasting,
                           const struct step_span *span, int change)
{
    uint64_t key = hash_int(lasting->block.stack, span->begun);
    size_t balance = map_get(balances, key);

    if (balance != MAP_ABSENT)
        map_put(balances, key, balance + (size_t)change);
}

/* A stack that frees as many lasting blocks in a step as it keeps only renews a cache. An operator
 * does not tell that, since it serves many places. */
static void spare_replacements(struct leak_search *search)
{
    const size_t even = SIZE_MAX / 2;
    struct map balances = {0};

    VEC_EACH (const struct lasting_block, lasting, &search->blocks) {
        if (lasting->fate == FATE_LEAK)
            map_put(&balances, hash_int(lasting->block.stack, lasting->birth->begun), even);
    }
    VEC_EACH (const struct lasting_block, lasting, &search->blocks) {
        add_to_balance(&balances, lasting, lasting->birth, 1);
        if (lasting->block.stack && !outlived_steps(search, &lasting->block))
            add_to_balance(&balances, lasting, lasting->death, -1);
    }
    VEC_EACH (struct lasting_block, lasting, &search->blocks) {
        if (lasting->fate == FATE_LEAK &&
            map_get(&balances, hash_int(lasting->block.stack, lasting->birth->begun)) <= even)
            lasting->fate = FATE_NOT_DUE;
    }
    map_release(&balances);
}

static struct flagged_group *group_of(struct flagged_groups *groups,
                                      const struct lasting_block *lasting)
{
    uint64_t key = lasting->block.origin << 1 | (lasting->fate == FATE_LEAK);
    size_t index = map_intern(&groups->index, key, groups->list.count);

    if (index == groups->list.count)
        vec_push(&groups->list,
                 (struct flagged_group){lasting, .last_chance = lasting->last_chance});
    return &groups->list.items[index];
}

static void add_to_group(struct flagged_group *group, const struct lasting_block *lasting)
{
    group->last = lasting;
    group->count++;
    group->last_chance = MIN(group->last_chance, lasting->last_chance);
    trend_add_loss(&group->losses, lasting->birth->begun, lasting->block.bytes);
}

static const char *describe(struct leak_search *search, const struct flagged_group *group,
                            struct leak_rate rate)
{
    enum block_fate fate = group->first->fate;
    struct buf text = {0};

    buf_printf(&text, "Allocated on %s in step", search->device_name);
    if (group->losses.steps > 1)
        buf_printf(&text, "s %" PRId64 " to", group->first->birth->step);
    buf_printf(&text, " %" PRId64 ", and %s", group->last->birth->step,
               fate == FATE_LEAK ? "still live when the last step ended"
               : fate == FATE_ALLOCATED_ONCE
                   ? "kept, as an optimizer's state is; later steps added nothing"
                   : "freed in a later step, or in the place of like blocks that were");
    if (rate.bytes_per_step)
        buf_printf(&text, ": %s a step", units_bytes(rate.bytes_per_step).text);
    buf_add_char(&text, '.');

    const char *detail = text_clean(&search->arena, buf_str(&text));
    buf_release(&text);
    return detail;
}

static void hold_group(struct leak_search *search, const struct flagged_group *group)
{
    const struct lasting_block *first = group->first;
    struct held_memory held = {first->block.handle, first->fate, true, group->count,
                               group->losses.bytes};

    if (first->fate == FATE_LEAK) {
        held.rate = trend_loss_rate(&group->losses, group->last_chance);
        held.advice =
            "Find what keeps these tensors after their step, such as a list of losses, and keep "
            ".item() or a copy on the host instead. If they are warm-up, raise skip_steps.";
    }
    held.detail = describe(search, group, held.rate);
    vec_push(&search->held, held);
    if (held.rate.bytes_per_step && search->growth_step == NUMBER_NONE)
        search->growth_step = first->birth->step;
}

/* A leak without stacks scatters over many operators, so all such blocks count as one site. */
static void spare_allocated_once(struct leak_search *search, struct flagged_groups *groups)
{
    struct losses stackless = {0};

    VEC_EACH (const struct lasting_block, lasting, &search->blocks) {
        if (lasting->fate == FATE_LEAK && !lasting->block.stack)
            trend_add_loss(&stackless, lasting->birth->begun, lasting->block.bytes);
    }
    VEC_EACH (struct lasting_block, lasting, &search->blocks) {
        if (lasting->fate != FATE_LEAK || last_begun(search) - lasting->birth->begun < FLAT_STEPS ||
            (lasting->block.stack ? group_of(groups, lasting)->losses : stackless).steps > 1)
            continue;

        struct step_usage *step = &search->meter->completed.items[lasting->birth->ended];
        step->once_bytes = number_add(step->once_bytes, lasting->block.bytes);
        lasting->fate = FATE_ALLOCATED_ONCE;
    }
}

static void find_flagged(struct leak_search *search)
{
    struct flagged_groups groups = {0};

    VEC_EACH (struct lasting_block, lasting, &search->blocks) {
        if (lasting->fate == FATE_NOT_DUE)
            judge_age(search, lasting);
    }
    spare_replacements(search);
    VEC_EACH (const struct lasting_block, lasting, &search->blocks) {
        if (lasting->fate != FATE_UNFLAGGED)
            add_to_group(group_of(&groups, lasting), lasting);
    }
    spare_allocated_once(search, &groups);
    VEC_EACH (const struct flagged_group, group, &groups.list)
        hold_group(search, group);
    vec_release(&groups.list);
    map_release(&groups.index);
}

/* A leak's finding also explains the like blocks that are only too young to be called leaks. */
static void mark_explained(struct leak_search *search)
{
    struct map leaking = {0};

    VEC_EACH (const struct lasting_block, lasting, &search->blocks) {
        if (lasting->fate == FATE_LEAK)
            map_add(&leaking, likeness_of(&lasting->block));
    }
    VEC_EACH (struct lasting_block, lasting, &search->blocks)
        lasting->block.is_explained |=
            lasting->fate == FATE_ALLOCATED_ONCE ||
            (outlived_steps(search, &lasting->block) &&
             map_get(&leaking, likeness_of(&lasting->block)) != MAP_ABSENT);
    map_release(&leaking);
}

void leak_search_finish(struct leak_search *search)
{
    search->growth_step = NUMBER_NONE;
    find_flagged(search);
    mark_explained(search);
    if (search->steps->could_flag)
        growth_find(search);
}

void leak_search_release(struct leak_search *search)
{
    vec_release(&search->blocks);
    vec_release(&search->held);
    map_release(&search->oldest_freed);
    arena_release(&search->arena);
}

const char *held_memory_noun(const struct held_memory *held)
{
    return held->fate == FATE_LEAK             ? "leak"
           : held->fate == FATE_ALLOCATED_ONCE ? "blocks allocated once"
                                               : "blocks freed late";
}

uint64_t held_memory_seed(const struct held_memory *held, const struct tool *tool)
{
    uint64_t seed = cause_seed(tool, held_memory_kind(held), 1);

    return held->fate == FATE_ALLOCATED_ONCE ? hash_str(seed, S("once")) : seed;
}
