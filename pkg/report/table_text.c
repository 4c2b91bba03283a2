#include "report/report.h"

static void add_cell(struct buf *out, const struct column *column, const struct cell *cell)
{
    if (cell->type == CELL_TEXT)
        buf_add(out, str_of(cell->text));
    else if (cell->type == CELL_REAL)
        buf_add_fixed(out, cell->real, 2);
    else if (cell->type == CELL_WHOLE && column->type == COLUMN_BYTES)
        buf_add(out, str_of(units_bytes(cell->whole).text));
    else if (cell->type == CELL_WHOLE)
        buf_add_int(out, cell->whole);
}

void report_table_text(struct buf *out, const struct table *table, bool verbose)
{
    (void)verbose;
    buf_printf(out, "\n%s %s\n", table->kind->title, table->caption ? table->caption : "");
    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t i = 0; i < table->kind->column_count; i++) {
            buf_add(out, S("  "));
            add_cell(out, &table->kind->columns[i], &table_row(table, row)[i]);
        }
        buf_add_char(out, '\n');
    }
}

void report_findings_text(struct buf *out, const struct run *run, bool verbose)
{
    (void)verbose;
    VEC_EACH (const struct finding, it, &run->findings)
        buf_printf(out, "\n%s\n  %s\n", it->cause->title,
                   it->cause->detail ? it->cause->detail : "");
}
