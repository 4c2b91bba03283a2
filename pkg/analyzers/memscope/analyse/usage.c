#include "analyzers/memscope/analyse/usage.h"

#include "base/trend.h"

/*
 * `used` less the sum of the rows is what the dump does not list. Its highest value counts,
 * because workspace blocks share the pool's name but report a `used` of their own.
 */
struct pool_usage pool_usage_of(const struct pool_scope *scope)
{
    bool is_of_framework = pool_is_of_framework(scope->pool->kind);
    /* The driver's use is counted from the rows, so it is known before the first. */
    struct pool_usage usage = {use_meter_start(scope->steps, is_of_framework ? NUMBER_NONE : 0)};
    int64_t row_sum = 0, unlisted = NUMBER_NONE, unlisted_before = NUMBER_NONE;

    VEC_EACH (const uint32_t, index, &scope->changes->order) {
        const struct change *change = scope_next_change(scope, index);

        row_sum = number_add(row_sum, change->is_free ? -change->bytes : change->bytes);
        row_sum = MAX(row_sum, -NUMBER_OVERFLOW);
        if (change->used == NUMBER_NONE)
            continue;
        use_meter_note(&usage.meter, change->id, change->used);
        if (change->id > scope->steps->last_end_id)
            continue;
        unlisted = MAX(unlisted, number_add(change->used, -row_sum));
        if (!usage.meter.open.is_judged || unlisted_before == NUMBER_NONE)
            unlisted_before = unlisted;
    }
    use_meter_finish(&usage.meter);
    if (is_of_framework && unlisted > unlisted_before)
        usage.missing_bytes = number_add(unlisted, -unlisted_before);
    return usage;
}

/* What is freed after the last allocation is the teardown. */
static uint32_t last_allocation_id(const struct pool_scope *scope)
{
    uint32_t id = 0;

    VEC_EACH (const uint32_t, index, &scope->changes->order) {
        const struct change *change = scope_next_change(scope, index);

        id = change->is_free ? id : change->id;
    }
    return id;
}

bool pool_use_rises_late(const struct pool_scope *scope)
{
    enum { SPANS = 32 };
    int64_t floors[SPANS + 1] = {0}, end = last_allocation_id(scope),
                           half = scope->process->last_id / 2, span = 0;
    size_t last = 0;

    VEC_EACH (const uint32_t, index, &scope->changes->order) {
        const struct change *change = scope_next_change(scope, index);

        if (change->used == NUMBER_NONE || change->id > end)
            continue;

        int64_t own = change->id > half ? (change->id - half - 1) * SPANS / (end - half) + 1 : 0;
        last += own > span;
        floors[last] = !own || own > span ? change->used : MIN(floors[last], change->used);
        span = MAX(span, own);
    }
    return trend_of(floors, last + 1).rise > 0;
}
