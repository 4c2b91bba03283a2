#include "analyzers/tizenrt/growth.h"

#include <inttypes.h>

#include "analyzers/tizenrt/usage.h"

enum { MOST_RISES_OF_A_HEAP = 25, MOST_FEATURED_TABLES = 6 };

struct rise {
    struct holder holder;
    const char *heap;
    bool is_owner;
    int64_t group, boot, dumps, line;
};

#define GROWTH_COLUMNS(...)                                                                        \
    COLUMNS(__VA_ARGS__, {"First", COLUMN_BYTES}, {"Last", COLUMN_BYTES},                          \
            {"Growth", COLUMN_BYTES, ROLE_VALUE}, {"Times it rose", COLUMN_COUNT})

static const struct table_kind pid_table = {
    "tizenrt.pid_growth", "TizenRT PID growth",
    "The tasks that gained most between the first and the last whole dump of a boot.", CHART_BARS,
    GROWTH_COLUMNS({"PID", COLUMN_ID, ROLE_LABEL}, {"Task"})};

static const struct table_kind owner_table = {
    "tizenrt.owner_growth", "TizenRT owner growth",
    "The code that gained most in a boot. One that rose in nearly every dump is likely to leak.",
    CHART_BARS, GROWTH_COLUMNS({"Owner", COLUMN_CODE, ROLE_LABEL}, {"Function", COLUMN_CODE})};

size_t growth_holder(struct growth *growth, uint64_t id)
{
    size_t index = map_intern(&growth->index, id, growth->holders.count);

    if (index == growth->holders.count)
        vec_push(&growth->holders, (struct holder){id});
    return index;
}

static void compare(const struct growth *growth, struct holder *it)
{
    bool is_first_dump = growth->dumps == growth->skipped + 1;

    if (it->last_dump <= growth->skipped) {
        it->first_bytes = is_first_dump ? it->bytes : 0;
        it->rises = 0;
    }
    if (!is_first_dump)
        it->rises += it->bytes > (it->last_dump == growth->dumps - 1 ? it->last_bytes : 0);
    it->last_bytes = it->bytes;
    it->last_dump = growth->dumps;
}

struct holder growth_end_dump(struct growth *growth, bool is_whole, int64_t line)
{
    struct holder largest = {0};

    if (is_whole) {
        growth->were_last.count = 0;
        if (growth->dumps++ == growth->skipped)
            growth->first_line = line;
    }
    VEC_EACH (const size_t, index, &growth->present) {
        struct holder *it = &growth->holders.items[*index];

        if (it->bytes > largest.bytes)
            largest = *it;
        if (is_whole) {
            compare(growth, it);
            vec_push(&growth->were_last, *index);
        }
        it->bytes = 0;
    }
    growth->present.count = 0;
    return largest;
}

static int64_t gain_of(const struct holder *holder)
{
    return holder->last_bytes - holder->first_bytes;
}

static int most_gained_first(const void *left, const void *right)
{
    const struct holder *a = &((const struct rise *)left)->holder;
    const struct holder *b = &((const struct rise *)right)->holder;

    return gain_of(a) != gain_of(b) ? COMPARE(gain_of(b), gain_of(a)) : COMPARE(a->id, b->id);
}

void growth_end_boot(struct growth *growth, const char *heap, bool of_owners, int64_t boot,
                     struct rises *rises)
{
    size_t first = rises->list.count;

    VEC_EACH (const size_t, index, &growth->were_last) {
        if (gain_of(&growth->holders.items[*index]) > 0)
            vec_push(&rises->list,
                     (struct rise){growth->holders.items[*index], heap, of_owners, rises->groups,
                                   boot, growth->dumps - growth->skipped, growth->first_line});
    }
    if (rises->list.count > first) {
        qsort(rises->list.items + first, rises->list.count - first, sizeof(struct rise),
              most_gained_first);
        rises->list.count = MIN(rises->list.count, first + MOST_RISES_OF_A_HEAP);
        rises->groups++;
    }
    growth->were_last.count = 0;
    growth->skipped = growth->dumps;
}

void growth_release(struct growth *growth)
{
    vec_release(&growth->holders);
    vec_release(&growth->present);
    vec_release(&growth->were_last);
    map_release(&growth->index);
}

void rises_add_tables(struct rises *rises, const struct board *board, struct source *out)
{
    struct table *table = NULL;

    VEC_EACH (const struct rise, it, &rises->list) {
        const struct holder *holder = &it->holder;

        if (!table || it->group != it[-1].group) {
            table =
                source_table(out, it->is_owner ? &owner_table : &pid_table,
                             source_format(out, "%s, over %" PRId64 " dumps", it->heap, it->dumps));
            table->line = it->line;
            table->repeat = it->group >= MOST_FEATURED_TABLES;
        }
        TABLE_ROW(table,
                  it->is_owner ? cell_text(address_text(holder->id, &out->arena))
                               : cell_whole((int64_t)holder->id),
                  cell_text(it->is_owner ? board_site(board, holder->id, it->boot, out)
                                         : board_task(board, (int64_t)holder->id, it->boot)),
                  cell_whole(holder->first_bytes), cell_whole(holder->last_bytes),
                  cell_whole(gain_of(holder)), cell_whole(holder->rises));
    }
    vec_release(&rises->list);
}
