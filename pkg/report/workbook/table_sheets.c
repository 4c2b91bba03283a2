/* The sheets of the analyzers' tables. */
#include "report/workbook/sheets.h"

enum { MOST_ROWS_WITH_REPEATS = 2500, MOST_CLEAN_ROWS = 500, MOST_BARS = 15, LEADING_COLUMNS = 2 };

static void put_column_headings(struct sheet *sheet, const struct table_kind *kind)
{
    for (size_t i = 0; i < kind->column_count; i++)
        sheet_put(sheet, cell_text(kind->columns[i].title), STYLE_HEADING);
    sheet_end_row(sheet);
}

/* With a `source`, each row starts with its name and the table's caption. */
static void put_rows(struct sheet *sheet, const struct table *table, size_t count,
                     const struct source *source)
{
    for (size_t row = 0; row < count; row++) {
        if (source) {
            sheet_put_text(sheet, source->name);
            sheet_put_text(sheet, table->caption);
        }
        for (size_t i = 0; i < table->kind->column_count; i++)
            sheet_put(sheet, table_row(table, row)[i], (int)table->kind->columns[i].type);
        sheet_end_row(sheet);
    }
}

void sheets_add_plain_tables(struct xlsx_writer *writer, const struct source *source)
{
    for (size_t i = 0; source && i < source->tables.count; i++) {
        const struct table *table = source->tables.items[i];
        const struct table_kind *kind = table->kind;
        struct sheet sheet = sheet_open(writer, kind->title, kind->about);
        size_t rows = table_row_count(table), shown = MIN(rows, MOST_SHEET_ROWS);

        put_column_headings(&sheet, kind);
        put_rows(&sheet, table, shown, NULL);
        sheet_close(&sheet, *kind->columns[kind->column_count - 1].title, rows - shown);
    }
}

static int chart_column(const struct table_kind *kind, enum column_role role)
{
    int column = table_column_with(kind, role);

    return column < 0 || kind->chart == CHART_NONE ? -1 : LEADING_COLUMNS + column;
}

/* Whether the sheet has no more room for a table of this sort. */
static bool is_left_out(const struct sheet *sheet, const struct table *table, bool is_minor)
{
    /* A map is there to be drawn, and only the first table is. */
    if (table->kind->chart == CHART_MAP)
        return sheet->row > 1;
    return (is_minor && sheet->row > MOST_CLEAN_ROWS) ||
           (table->repeat && sheet->row > MOST_ROWS_WITH_REPEATS);
}

/* `notable` holds the logs that get all their rows; with NULL, all do. */
static void add_kind(struct xlsx_writer *writer, const struct run *run,
                     const struct table_kind *kind, const struct map *notable)
{
    struct sheet sheet = sheet_open(writer, kind->title, kind->about);
    struct sheet_chart chart = {kind->title,
                                chart_is_over_time(kind->chart) || kind->chart == CHART_MAP, 0,
                                chart_column(kind, ROLE_LABEL), chart_column(kind, ROLE_VALUE)};
    size_t left_out = 0;

    sheet_put(&sheet, cell_text("Source"), STYLE_HEADING);
    sheet_put(&sheet, cell_text("Table"), STYLE_HEADING);
    put_column_headings(&sheet, kind);
    for (int is_minor = 0; is_minor <= 1; is_minor++) {
        VEC_EACH (struct source *const, source, &run->sources) {
            if ((notable && map_get(notable, (uintptr_t)*source) == MAP_ABSENT) != is_minor)
                continue;
            VEC_EACH (struct table *const, table, &(*source)->tables) {
                size_t rows = (*table)->kind == kind ? table_row_count(*table) : 0;
                size_t shown = is_left_out(&sheet, *table, is_minor)
                                   ? 0
                                   : MIN(rows, MOST_SHEET_ROWS + 1 - sheet.row);

                if (sheet.row == 1)
                    chart.rows = (lxw_row_t)(chart.is_line ? shown : MIN(shown, MOST_BARS));
                put_rows(&sheet, *table, shown, *source);
                left_out += rows - shown;
            }
        }
    }
    if (chart.rows > 1)
        sheet_add_chart(&sheet, chart);
    sheet_close(&sheet, true, left_out);
}

/* The logs with a finding, a problem or a figure that grew. */
static struct map notable_logs(const struct summary *summary)
{
    struct map notable = {0};

    VEC_EACH (struct source *const, source, &summary->run->sources) {
        if ((*source)->occurrences.count || (*source)->problems.count)
            map_add(&notable, (uintptr_t)*source);
    }
    VEC_EACH (const struct check, check, &summary->run->checks) {
        for (size_t i = 0; i < check->figure_count; i++)
            map_add(&notable, (uintptr_t)check->figures[i]->source);
    }
    VEC_EACH (const struct item, item, &summary->items[ITEM_GROWTH])
        map_add(&notable, (uintptr_t)item->figure->source);
    return notable;
}

void sheets_add_log_tables(struct xlsx_writer *writer, const struct summary *summary,
                           bool has_all_rows)
{
    struct table_kinds kinds = run_table_kinds(summary->run);
    struct map notable = notable_logs(summary);

    VEC_EACH (const struct table_kind *, kind, &kinds.list)
        add_kind(writer, summary->run, *kind, has_all_rows ? NULL : &notable);
    vec_release(&kinds.list);
    map_release(&notable);
}
