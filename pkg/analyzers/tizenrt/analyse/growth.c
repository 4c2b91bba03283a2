#include "analyzers/tizenrt/analyse/growth.h"

#include <inttypes.h>

enum { MOST_RISES_OF_A_HEAP = 25, MOST_FEATURED_TABLES = 3 };

struct holder_rise {
    struct holder holder;
    const char *heap;
    bool is_owner;
    int64_t group, boot, dumps, line;
    int64_t most_gained; /* By any holder of its group. */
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

size_t growth_holder(struct holder_growth *growth, uint64_t id)
{
    size_t index = map_intern(&growth->index, id, growth->holders.count);

    if (index == growth->holders.count)
        vec_push(&growth->holders, (struct holder){id});
    return index;
}

static void compare(const struct holder_growth *growth, struct holder *holder)
{
    bool is_first_dump = growth->dumps == growth->skipped + 1;

    if (holder->last_dump <= growth->skipped) {
        holder->first_bytes = is_first_dump ? holder->bytes : 0;
        holder->rises = 0;
    }
    if (!is_first_dump)
        holder->rises +=
            holder->bytes > (holder->last_dump == growth->dumps - 1 ? holder->last_bytes : 0);
    holder->last_bytes = holder->bytes;
    holder->last_dump = growth->dumps;
}

struct holder growth_end_dump(struct holder_growth *growth, bool is_whole, int64_t line)
{
    struct holder largest = {0};

    if (is_whole) {
        growth->were_last.count = 0;
        if (growth->dumps++ == growth->skipped)
            growth->first_line = line;
    }
    VEC_EACH (const size_t, index, &growth->present) {
        struct holder *holder = &growth->holders.items[*index];

        if (holder->bytes > largest.bytes)
            largest = *holder;
        if (is_whole) {
            compare(growth, holder);
            vec_push(&growth->were_last, *index);
        }
        holder->bytes = 0;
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
    const struct holder *a = &((const struct holder_rise *)left)->holder;
    const struct holder *b = &((const struct holder_rise *)right)->holder;

    return gain_of(a) != gain_of(b) ? COMPARE(gain_of(b), gain_of(a)) : COMPARE(a->id, b->id);
}

void growth_end_boot(struct holder_growth *growth, const char *heap, bool of_owners, int64_t boot,
                     struct holder_rises *rises)
{
    size_t first = rises->list.count;

    VEC_EACH (const size_t, index, &growth->were_last) {
        if (gain_of(&growth->holders.items[*index]) > 0)
            vec_push(&rises->list,
                     (struct holder_rise){growth->holders.items[*index], heap, of_owners,
                                          rises->groups, boot, growth->dumps - growth->skipped,
                                          growth->first_line});
    }
    if (rises->list.count > first) {
        qsort(rises->list.items + first, rises->list.count - first, sizeof(struct holder_rise),
              most_gained_first);
        rises->list.count = MIN(rises->list.count, first + MOST_RISES_OF_A_HEAP);
        for (size_t i = first; i < rises->list.count; i++)
            rises->list.items[i].most_gained = gain_of(&rises->list.items[first].holder);
        rises->groups++;
    }
    growth->were_last.count = 0;
    growth->skipped = growth->dumps;
}

void growth_release(struct holder_growth *growth)
{
    vec_release(&growth->holders);
    vec_release(&growth->present);
    vec_release(&growth->were_last);
    map_release(&growth->index);
}

static int worst_group_first(const void *left, const void *right)
{
    const struct holder_rise *a = left, *b = right;
    int order = COMPARE(b->most_gained, a->most_gained);

    order = order ? order : COMPARE(a->group, b->group);
    return order ? order : most_gained_first(a, b);
}

void rises_add_tables(struct holder_rises *rises, struct board *board, struct source *out)
{
    struct table *table = NULL;
    size_t owner_tables = 0, pid_tables = 0;

    vec_sort(&rises->list, worst_group_first);
    VEC_EACH (const struct holder_rise, rise, &rises->list) {
        const struct holder *holder = &rise->holder;

        if (!table || rise->group != rise[-1].group) {
            table = source_table(
                out, rise->is_owner ? &owner_table : &pid_table,
                source_format(out, "%s, over %" PRId64 " dumps", rise->heap, rise->dumps));
            table->line = rise->line;
            table->repeat =
                (rise->is_owner ? owner_tables++ : pid_tables++) >= MOST_FEATURED_TABLES;
        }
        TABLE_ROW(table,
                  rise->is_owner ? cell_text(address_text(holder->id, &out->arena))
                                 : cell_whole((int64_t)holder->id),
                  cell_text(rise->is_owner
                                ? code_map_site(&board->code, holder->id, rise->boot, out).text
                                : board_task(board, (int64_t)holder->id, rise->boot)),
                  cell_whole(holder->first_bytes), cell_whole(holder->last_bytes),
                  cell_whole(gain_of(holder)), cell_whole(holder->rises));
    }
    vec_release(&rises->list);
}
