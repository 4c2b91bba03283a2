#include "model/table.h"

#include <assert.h>

const char *const column_type_names[COLUMN_TYPE_COUNT] = {
    "text", "code", "id", "count", "bytes", "percent", "real", "time", "duration"};
const char *const column_role_names[ROLE_COUNT] = {"none", "label", "value", "low",
                                                   "high", "depth", "size",  "mark"};
const char *const chart_names[CHART_COUNT] = {"none", "bars", "shares", "series",
                                              "tree", "map",  "events"};

void table_add_row(struct table *table, const struct cell *cells, size_t count)
{
    size_t width = table->kind->column_count;

    assert(count <= width);
    vec_reserve(&table->cells, width);
    for (size_t i = 0; i < width; i++)
        table->cells.items[table->cells.count++] = i < count ? cells[i] : (struct cell){0};
}

size_t table_row_count(const struct table *table)
{
    return table->cells.count / table->kind->column_count;
}

const struct cell *table_row(const struct table *table, size_t row)
{
    return &table->cells.items[row * table->kind->column_count];
}

struct ranked_table {
    struct table *table;
    size_t place;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct ranked_table *a = left, *b = right;
    int order = COMPARE(b->table->weight, a->table->weight);

    return order ? order : COMPARE(a->place, b->place);
}

void tables_feature_heaviest(struct table **tables, size_t count, const struct table_kind *kind,
                             size_t most)
{
    VEC(struct ranked_table) ranked = {0};

    for (size_t i = 0; i < count; i++) {
        if (tables[i]->kind == kind)
            vec_push(&ranked, (struct ranked_table){tables[i], i});
    }
    vec_sort(&ranked, heaviest_first);
    for (size_t i = 0, rank = 0; rank < ranked.count; i++) {
        if (tables[i]->kind != kind)
            continue;
        tables[i] = ranked.items[rank].table;
        tables[i]->repeat = rank++ >= most;
    }
    vec_release(&ranked);
}

int table_column_with(const struct table_kind *kind, enum column_role role)
{
    for (size_t i = 0; i < kind->column_count; i++) {
        if (kind->columns[i].role == role)
            return (int)i;
    }
    return -1;
}

struct cell cell_share(int64_t part, int64_t whole)
{
    if (whole <= 0 || part == NUMBER_NONE)
        return (struct cell){0};
    return cell_real((double)part / (double)whole * 100);
}

double cell_number(const struct cell *cell)
{
    return cell->type == CELL_WHOLE  ? (double)cell->whole
           : cell->type == CELL_REAL ? cell->real
                                     : 0;
}
