#include "analyzers/common/steps/growth.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    /* Random sizes rise in each of three steps in one run of 24, and of four in one of 120. */
    FEWEST_UNEVEN_RISES = 4,
    LAST_STEPS = 10,
    SPANS = 8,
};

struct lasting_rise {
    size_t first; /* The step with which it starts, from 1; 0 if use does not keep rising. */
    int64_t bytes;
    struct leak_rate rate;
};

/* The steps that end higher than all before them. */
struct highs {
    const int64_t *levels;
    VEC(size_t) steps;
};

static int64_t gain_at(const struct highs *highs, size_t high)
{
    return highs->levels[highs->steps.items[high]] -
           highs->levels[high ? highs->steps.items[high - 1] : 0];
}

static bool gains_are_even(const struct highs *highs)
{
    int64_t least = INT64_MAX, most = 0;

    for (size_t i = 0; i < highs->steps.count; i++) {
        least = MIN(least, gain_at(highs, i));
        most = MAX(most, gain_at(highs, i));
    }
    return least >= most - most / 4;
}

static bool gains_die_down(const struct highs *highs, size_t first)
{
    size_t last = highs->steps.count - 1;

    for (size_t i = first + 1; i < last; i++) {
        if (gain_at(highs, i + 1) > gain_at(highs, i))
            return false;
    }

    /* One small gain at the end may only be a last batch that is not full. */
    int64_t middle = gain_at(highs, first + (last - first) / 2);
    return gain_at(highs, last) <= middle / 2 && gain_at(highs, last - 1) < middle;
}

/* Where nearly all of the last steps are highs, the first high of that run; else the count. */
static size_t start_of_last_run(const struct highs *highs, size_t steps)
{
    const size_t *at = highs->steps.items;
    size_t count = highs->steps.count, first = count - 1;

    if (count < LAST_STEPS - 1 || at[count - (LAST_STEPS - 1)] + LAST_STEPS <= steps)
        return count;
    while (first && at[first] - at[first - 1] <= 2)
        first--;
    return first;
}

/* For a loss in every nth step, or under noise: the least use rises from each span to the next. */
static bool floor_rises(const struct highs *highs, size_t steps)
{
    int64_t floor = INT64_MIN;
    size_t longest_pause = 0;

    for (size_t span = 0; span < SPANS; span++) {
        int64_t least = INT64_MAX;

        for (size_t step = span * steps / SPANS; step < (span + 1) * steps / SPANS; step++)
            least = MIN(least, highs->levels[step + 1]);
        if (least <= floor)
            return false;
        floor = least;
    }
    for (size_t i = 1; i < highs->steps.count; i++)
        longest_pause = MAX(longest_pause, highs->steps.items[i] - highs->steps.items[i - 1]);
    return steps - *vec_last(&highs->steps) < 2 * longest_pause;
}

/* The first high of a rise that goes on to the end; else the count of highs. */
static size_t first_of_rise(const struct highs *highs, size_t steps)
{
    size_t count = highs->steps.count;

    if (count < 2)
        return count;
    if (count == steps)
        return steps >= FEWEST_UNEVEN_RISES || gains_are_even(highs) ? 0 : count;
    if (steps >= 2 * SPANS && floor_rises(highs, steps))
        return 0;
    return steps >= LAST_STEPS ? start_of_last_run(highs, steps) : count;
}

static struct lasting_rise rise_from(const struct highs *highs, size_t first)
{
    struct losses losses = {0};

    for (size_t i = first; i < highs->steps.count; i++)
        trend_add_loss(&losses, (int64_t)highs->steps.items[i], gain_at(highs, i));

    /* The first gain may hold the last of the warm-up, so the rate leaves it out. */
    int64_t rate = (losses.bytes - gain_at(highs, first)) / (losses.last_step - losses.first_step);
    return (struct lasting_rise){highs->steps.items[first], losses.bytes,
                                 trend_with_rate(&losses, MAX(rate, 1))};
}

/* `levels` has the use before the first step, and then at the end of each of `steps`. */
static struct lasting_rise rise_of(const int64_t *levels, size_t steps)
{
    struct highs highs = {levels};
    struct lasting_rise rise = {0};
    int64_t highest = levels[0];

    for (size_t step = 1; step <= steps; step++) {
        if (levels[step] > highest)
            vec_push(&highs.steps, step);
        highest = MAX(highest, levels[step]);
    }

    size_t first = first_of_rise(&highs, steps);
    if (first < highs.steps.count && !gains_die_down(&highs, first))
        rise = rise_from(&highs, first);
    vec_release(&highs.steps);
    return rise;
}

/* Whether use can keep rising that went up in only so many steps, with the last of them given. */
static bool rise_is_possible(size_t rising_steps, size_t last, size_t steps)
{
    return rising_steps >= MIN(steps, SPANS - 1) && steps - last <= steps / 2;
}

/* A block as it counts for the use at the end of the judged steps `from` up to, but not, `to`. */
struct block_share {
    uint64_t origin;
    uint32_t handle, from, to;
    int64_t bytes;
};

struct growth_search {
    struct leak_search *leaks;
    size_t steps;
    VEC(struct block_share) shares;
    int64_t *levels; /* As rise_of has them, with room for one more. */
};

static int by_origin(const void *left, const void *right)
{
    const struct block_share *a = left, *b = right;

    if (a->origin != b->origin)
        return COMPARE(a->origin, b->origin);
    return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->handle, b->handle);
}

static void add_share(struct growth_search *search, const struct lasting_block *lasting)
{
    const struct step_block *block = &lasting->block;
    int64_t warm_up = search->leaks->steps->warm_up_ends;
    int64_t from = !warm_up && !lasting->birth->is_judged ? 0 : lasting->birth->ended + 1 - warm_up;
    int64_t to = lasting->death->ended + 1 - warm_up;

    if (to > 0)
        vec_push(&search->shares,
                 (struct block_share){block->origin, block->handle, (uint32_t)MAX(from, 0),
                                      (uint32_t)to, block->bytes});
}

/* How much more is in use after the last step than before the first. */
static int64_t net_growth(const struct block_share *shares, size_t count, size_t steps)
{
    int64_t net = 0;

    for (const struct block_share *share = shares; share < shares + count; share++)
        net = number_add(net, share->bytes * ((share->to > steps) - !share->from));
    return net;
}

/* With a `sign` of -1, a fall counts as a rise. */
static struct lasting_rise rise_in(struct growth_search *search, const struct block_share *shares,
                                   size_t count, int sign)
{
    int64_t *levels = memset(search->levels, 0, (search->steps + 2) * sizeof *levels);

    for (const struct block_share *share = shares; share < shares + count; share++) {
        levels[share->from] = number_add(levels[share->from], share->bytes);
        levels[share->to] = number_add(levels[share->to], -share->bytes);
    }
    /* Sums that saturated could make a level negative. */
    for (size_t step = 1; step <= search->steps; step++)
        levels[step] = MAX(number_add(levels[step], levels[step - 1]), 0);
    for (size_t step = 0; step <= search->steps; step++)
        levels[step] *= sign;
    return rise_of(levels, search->steps);
}

static int64_t step_number(const struct steps *steps, size_t judged_step)
{
    VEC_EACH (const struct step_span, span, &steps->spans) {
        if (span->ended == steps->warm_up_ends + judged_step)
            return span->ended_step;
    }
    return NUMBER_NONE;
}

static void hold_rise(struct growth_search *search, struct lasting_rise rise, uint32_t handle,
                      const struct block_share *shares, size_t count)
{
    struct leak_search *leaks = search->leaks;
    int64_t step = step_number(leaks->steps, rise.first);
    struct held_memory held = {handle, FATE_LEAK, false, 0, rise.bytes, rise.rate};

    for (size_t i = 0; i < count; i++)
        held.count += shares[i].to > search->steps;
    held.detail = text_format(&leaks->arena,
                              "Use on %s rises by %s a step, from step %" PRId64 " to the last.",
                              leaks->device_name, units_bytes(rise.rate.bytes_per_step).text, step);
    held.advice = "Find the tensor that is replaced by a larger one in each step, as by "
                  "torch.cat, and bound it or keep it on the host.";
    vec_push(&leaks->held, held);
    if (leaks->growth_step == NUMBER_NONE || step < leaks->growth_step)
        leaks->growth_step = step;
}

/* Holds the origins that rise on their own, and keeps the shares of the others. */
static uint32_t hold_origins(struct growth_search *search, int64_t *largest_growth)
{
    struct block_share *shares = search->shares.items;
    size_t kept = 0, end = 0;
    uint32_t largest = NO_BLOCK;

    for (size_t first = 0; first < search->shares.count; first = end) {
        while (end < search->shares.count && shares[end].origin == shares[first].origin)
            end++;

        size_t count = end - first;
        int64_t net = net_growth(shares + first, count, search->steps);
        struct lasting_rise rise =
            net > 0 && rise_is_possible(count, shares[end - 1].from, search->steps)
                ? rise_in(search, shares + first, count, 1)
                : (struct lasting_rise){0};
        if (rise.first) {
            hold_rise(search, rise, shares[first].handle, shares + first, count);
            continue;
        }
        if (net > *largest_growth) {
            *largest_growth = net;
            largest = shares[first].handle;
        }
        memmove(shares + kept, shares + first, count * sizeof *shares);
        kept += count;
    }
    search->shares.count = kept;
    return largest;
}

static void hold_rises(struct growth_search *search)
{
    struct leak_search *leaks = search->leaks;
    size_t held_before = leaks->held.count;
    int64_t step_before = leaks->growth_step, largest_growth = 0;
    bool has_grown = net_growth(search->shares.items, search->shares.count, search->steps) > 0;
    uint32_t largest = hold_origins(search, &largest_growth);
    const struct block_share *others = search->shares.items;
    struct lasting_rise rest = rise_in(search, others, search->shares.count, 1);

    if (rest.first) {
        hold_rise(search, rest, largest_growth > rest.bytes / 2 ? largest : NO_BLOCK, others,
                  search->shares.count);
    } else if (!has_grown && rise_in(search, others, search->shares.count, -1).first) {
        /* Memory that only passes from one origin to another does not grow. */
        leaks->held.count = held_before;
        leaks->growth_step = step_before;
    }
}

void growth_find(struct leak_search *leaks)
{
    struct growth_search search = {leaks, leaks->steps->judged};

    VEC_EACH (const struct lasting_block, lasting, &leaks->blocks) {
        if (!lasting->block.is_explained)
            add_share(&search, lasting);
    }
    if (!search.shares.count)
        return;
    search.levels = alloc_zeroed(search.steps + 2, sizeof *search.levels);
    vec_sort(&search.shares, by_origin);
    hold_rises(&search);
    free(search.levels);
    vec_release(&search.shares);
}
