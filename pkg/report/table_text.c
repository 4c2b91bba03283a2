#include "report/report.h"
#include "report/words.h"

enum { MOST_ROWS = 20, WIDEST_COLUMN = 60 };

static size_t width_of(str text)
{
    size_t width = 0;

    for (size_t i = 0; i < text.len; i++)
        width += (text.ptr[i] & 0xC0) != 0x80;
    return width;
}

/* Row 0 is the header. */
static str text_at(struct buf *scratch, const struct table *table, size_t row, size_t column)
{
    const struct column *it = &table->kind->columns[column];

    scratch->len = 0;
    if (!row)
        return str_of(it->title);
    if (it->role == ROLE_LABEL)
        buf_add_repeated(scratch, ' ', 2 * (size_t)table_row_depth(table, row - 1));
    words_cell(scratch, it, &table_row(table, row - 1)[column]);
    return buf_str(scratch);
}

static void add_map(struct buf *out, const struct table *table)
{
    enum { SLICES_IN_A_LINE = 64 };
    int used = table_column_with(table->kind, ROLE_VALUE);
    int listed = table_column_with(table->kind, ROLE_HIGH);

    for (size_t i = 0; i < table_row_count(table); i++) {
        const struct cell *row = table_row(table, i);
        double part = cell_number(&row[used]), whole = cell_number(&row[listed]);

        if (i % SLICES_IN_A_LINE == 0)
            buf_printf(out, "%s  %s ", i ? "\n" : "", row->text);
        buf_add(out, whole <= 0 ? S("?") : part <= 0 ? S(".") : part < whole ? S("+") : S("#"));
    }
    buf_add(out, S("\n  # in use, + partly, . free, ? not in the log\n"));
}

void report_table_text(struct buf *out, const struct table *table, bool verbose)
{
    size_t rows = table_row_count(table), shown = verbose ? rows : MIN(rows, MOST_ROWS);
    uint64_t columns = table_shown_columns(table);
    size_t widths[64] = {0};
    struct buf scratch = {0};

    if (!rows)
        return;
    buf_printf(out, "\n%s%s%s\n", table->kind->title, table->caption ? ": " : "",
               table->caption ? table->caption : "");
    if (table->kind->chart == CHART_MAP) {
        add_map(out, table);
        return;
    }
    for (size_t row = 0; row <= shown; row++) {
        for (uint64_t left = columns; left; left &= left - 1) {
            size_t i = (size_t)__builtin_ctzll(left),
                   width = width_of(text_at(&scratch, table, row, i));

            widths[i] = MAX(widths[i], MIN(width, WIDEST_COLUMN));
        }
    }
    for (size_t row = 0; row <= shown; row++) {
        for (uint64_t left = columns; left; left &= left - 1) {
            size_t i = (size_t)__builtin_ctzll(left);
            str text = text_at(&scratch, table, row, i);
            size_t padding = widths[i] - MIN(widths[i], width_of(text));
            bool is_number = table->kind->columns[i].type > COLUMN_CODE;

            buf_add_repeated(out, ' ', 2 + (is_number ? padding : 0));
            buf_add(out, text);
            buf_add_repeated(out, ' ', is_number ? 0 : padding);
        }
        while (out->ptr[out->len - 1] == ' ')
            out->len--;
        buf_add_char(out, '\n');
    }
    if (shown < rows)
        buf_printf(out, "  and %s more rows; --verbose prints them\n",
                   units_count((int64_t)(rows - shown)).text);
    buf_release(&scratch);
}
