#include "report/summary/table_view.h"

#include <inttypes.h>
#include <math.h>

#include "base/log_time.h"
#include "base/units.h"
#include "report/summary/phrases.h"

enum { MOST_ROWS = 20, WIDEST_COLUMN = 60, DEEPEST_SHOWN = 4, NEIGHBOURS = 2 };

/* "1.250 s" within the first minute, and then "0:01:07". */
static void add_duration(struct buf *out, int64_t ms)
{
    int64_t seconds = ms / 1000;

    if (seconds < 60)
        buf_printf(out, "%.3f s", (double)ms / 1000);
    else
        buf_printf(out, "%" PRId64 ":%02d:%02d", seconds / 3600, (int)(seconds / 60 % 60),
                   (int)(seconds % 60));
}

void table_add_cell_text(struct buf *out, const struct column *column, const struct cell *cell)
{
    if (cell->type == CELL_TEXT) {
        buf_add(out, str_of(cell->text));
    } else if (cell->type == CELL_REAL) {
        buf_add_fixed(out, cell->real, 2);
        buf_add(out, column->type == COLUMN_PERCENT ? S("%") : S(""));
    } else if (cell->type == CELL_WHOLE && column->type == COLUMN_ID) {
        buf_add_int(out, cell->whole);
    } else if (cell->type == CELL_WHOLE && column->type == COLUMN_TIME) {
        buf_add(out, str_of(log_time_text(cell->whole).text));
    } else if (cell->type == CELL_WHOLE && column->type == COLUMN_DURATION) {
        add_duration(out, cell->whole);
    } else if (cell->type == CELL_WHOLE) {
        buf_add(
            out,
            str_of((column->type == COLUMN_BYTES ? units_bytes : units_count)(cell->whole).text));
    }
}

uint64_t table_shown_columns(const struct table *table)
{
    size_t rows = table_row_count(table);
    uint64_t shown = 0;

    for (size_t i = 0; i < MIN(table->kind->column_count, 64); i++) {
        size_t row = 0;

        while (row < rows && table_row(table, row)[i].type == CELL_EMPTY)
            row++;
        shown |= (uint64_t)(row < rows && table->kind->columns[i].role != ROLE_DEPTH) << i;
    }
    return shown;
}

int table_row_depth(const struct table *table, size_t row)
{
    int column = table_column_with(table->kind, ROLE_DEPTH);
    double depth = column < 0 ? 0 : cell_number(&table_row(table, row)[column]);

    return (int)MAX(MIN(depth, DEEPEST_SHOWN), 0);
}

const char *table_row_mark(const struct table *table, size_t row)
{
    int column = table_column_with(table->kind, ROLE_MARK);
    const struct cell *cell = column < 0 ? NULL : &table_row(table, row)[column];

    return cell && cell->type == CELL_TEXT ? cell->text : NULL;
}

double table_number(const struct table *table, size_t row, enum column_role role)
{
    int column = table_column_with(table->kind, role);

    if (column < 0 || table_row(table, row)[column].type == CELL_EMPTY)
        return NAN;
    return cell_number(&table_row(table, row)[column]);
}

bool table_shows_row(const struct table *table, size_t row, size_t most_rows)
{
    size_t rows = table_row_count(table);
    size_t last_rows = chart_is_over_time(table->kind->chart) ? most_rows / 4 : 0;

    if (row < most_rows - last_rows || rows - row <= last_rows)
        return true;
    for (size_t i = row - MIN(row, NEIGHBOURS); i < MIN(rows, row + NEIGHBOURS + 1); i++) {
        if (table_row_mark(table, i))
            return true;
    }
    return false;
}

/* Row 0 is the header. */
static str text_at(struct buf *scratch, const struct table *table, size_t row, size_t column)
{
    const struct column *heading = &table->kind->columns[column];

    scratch->len = 0;
    if (!row)
        return str_of(heading->title);
    if (heading->role == ROLE_LABEL)
        buf_add_repeated(scratch, ' ', 2 * (size_t)table_row_depth(table, row - 1));
    table_add_cell_text(scratch, heading, &table_row(table, row - 1)[column]);
    return buf_str(scratch);
}

static void add_map(struct buf *out, const struct table *table)
{
    enum { SLICES_IN_A_LINE = 64 };

    for (size_t i = 0; i < table_row_count(table); i++) {
        double used = table_number(table, i, ROLE_VALUE),
               listed = table_number(table, i, ROLE_HIGH);
        bool is_partly_listed = listed < table_number(table, i, ROLE_SIZE);

        if (i % SLICES_IN_A_LINE == 0)
            buf_printf(out, "%s  %s ", i ? "\n" : "", table_row(table, i)->text);
        if (used > 0)
            buf_add_char(out, used < listed || is_partly_listed ? '+' : '#');
        else
            buf_add_char(out, listed > 0 && !is_partly_listed ? '.' : '?');
    }
    buf_add(out, S("\n  # in use, + partly, . free, ? not in the log\n"));
}

static void add_row(struct buf *out, const struct table *table, size_t row, uint64_t columns,
                    const size_t *widths, struct buf *scratch)
{
    for (; columns; columns &= columns - 1) {
        size_t i = (size_t)__builtin_ctzll(columns);
        str text = text_at(scratch, table, row, i);
        size_t padding = widths[i] - MIN(widths[i], phrase_width(text));
        bool is_number = table->kind->columns[i].type > COLUMN_CODE;

        buf_add_repeated(out, ' ', 2 + (is_number ? padding : 0));
        buf_add(out, text);
        buf_add_repeated(out, ' ', is_number ? 0 : padding);
    }
    while (out->ptr[out->len - 1] == ' ')
        out->len--;
    buf_add_char(out, '\n');
}

void table_add_text(struct buf *out, const struct table *table, bool verbose)
{
    size_t rows = table_row_count(table), widths[64] = {0}, last = 0;
    uint64_t columns = table_shown_columns(table);
    VEC(size_t) shown = {0};
    struct buf scratch = {0};

    if (!rows)
        return;
    buf_printf(out, "\n%s%s%s\n", table->kind->title, table->caption ? ": " : "",
               table->caption ? table->caption : "");
    if (table->kind->chart == CHART_MAP) {
        add_map(out, table);
        return;
    }
    for (size_t row = 0; row <= rows; row++) {
        if (row && !verbose && !table_shows_row(table, row - 1, MOST_ROWS))
            continue;
        vec_push(&shown, row);
        for (uint64_t left = columns; left; left &= left - 1) {
            size_t i = (size_t)__builtin_ctzll(left);
            size_t width = phrase_width(text_at(&scratch, table, row, i));

            widths[i] = MAX(widths[i], MIN(width, WIDEST_COLUMN));
        }
    }
    VEC_EACH (const size_t, row, &shown) {
        buf_add(out, *row > last + 1 ? S("  ...\n") : S(""));
        add_row(out, table, last = *row, columns, widths, &scratch);
    }
    if (shown.count <= rows)
        buf_printf(out, "  and %s more rows; --verbose prints them\n",
                   units_count((int64_t)(rows + 1 - shown.count)).text);
    vec_release(&shown);
    buf_release(&scratch);
}
