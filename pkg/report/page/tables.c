#include "report/page/charts.h"

#include <math.h>

#include "report/page/plot.h"
#include "report/page/svg.h"
#include "report/summary/phrases.h"
#include "report/summary/table_view.h"

enum { MOST_ROWS = 100, MOST_POINTS = 400, MOST_SLICES = 512, LONGEST_CELL = 200 };
/* A series is folded away behind its chart if it is long, or says no more than the chart. */
enum { FEW_ROWS = 12, FEW_COLUMNS = 3 };

static const char *const palette[] = {SVG_BLUE,  "#e08a2c", SVG_GREEN,
                                      "#9a62d0", "#d65a8e", SVG_GREY};

static const struct column *column_with(const struct table *table, enum column_role role)
{
    int index = table_column_with(table->kind, role);

    return index < 0 ? NULL : &table->kind->columns[index];
}

static void add_label(struct buf *out, const struct table *table, size_t row)
{
    int index = table_column_with(table->kind, ROLE_LABEL);

    if (index >= 0)
        table_add_cell_text(out, &table->kind->columns[index], &table_row(table, row)[index]);
}

/* Rows that share a point give it their highest value and their widest band. */
static void add_points(struct plot *plot, const struct table *table, struct buf *label)
{
    size_t rows = table_row_count(table), stride = (rows - 1) / MOST_POINTS + 1;
    bool rises = table_number(table, rows - 1, ROLE_LABEL) > table_number(table, 0, ROLE_LABEL);

    for (size_t row = 1; row < rows; row++)
        rises &= table_number(table, row, ROLE_LABEL) >= table_number(table, row - 1, ROLE_LABEL);
    plot->x_type = rises ? column_with(table, ROLE_LABEL)->type : COLUMN_ID;
    for (size_t row = 0; row < rows; row++) {
        const char *mark = table_row_mark(table, row);

        if (row % stride == 0 || row + 1 == rows || mark) {
            label->len = 0;
            add_label(label, table, row);
            vec_push(&plot->points,
                     (struct plot_point){rises ? table_number(table, row, ROLE_LABEL) : (double)row,
                                         NAN, NAN, NAN, plot_label(buf_cstr(label)), mark});
        }

        struct plot_point *point = vec_last(&plot->points);
        point->value = fmax(point->value, table_number(table, row, ROLE_VALUE));
        point->low = fmin(point->low, table_number(table, row, ROLE_LOW));
        point->high = fmax(point->high, table_number(table, row, ROLE_HIGH));
    }
    label->len = 0;
}

static bool put_series(struct markup *html, const struct table *table)
{
    const struct column *value = column_with(table, ROLE_VALUE),
                        *x = column_with(table, ROLE_LABEL);
    const struct column *low = column_with(table, ROLE_LOW), *high = column_with(table, ROLE_HIGH);
    bool has_height = false;

    for (size_t row = 0; row < table_row_count(table); row++)
        has_height |= table_number(table, row, ROLE_VALUE) > 0;
    if (!value || !x || table_row_count(table) < 2 || !has_height)
        return false;

    char *band = low && high ? alloc_format("%s to %s", low->title, high->title) : NULL;
    struct plot plot = {table->kind->title,
                        value->title,
                        x->title,
                        band,
                        .unit = value->type == COLUMN_BYTES ? UNIT_BYTES : UNIT_COUNT,
                        .is_of_events = table->kind->chart == CHART_EVENTS,
                        .limit = NAN,
                        .baseline = NAN};
    add_points(&plot, table, &html->text);
    plot_draw(html, &plot);
    free(band);
    return true;
}

static void put_shares(struct markup *html, const struct table *table)
{
    size_t rows = table_row_count(table), shown = MIN(rows, COUNT_OF(palette));
    double total = 0, x = 0;

    for (size_t row = 0; row < rows; row++)
        total += fmax(table_number(table, row, ROLE_VALUE), 0);
    svg_open(html, "chart", 22, "The shares of the rows below");
    for (size_t row = 0; row < shown; row++) {
        double width = row + 1 < COUNT_OF(palette)
                           ? svg_percent(table_number(table, row, ROLE_VALUE), total)
                           : fmax(100 - x, 0);

        svg_rectangle(html, (struct svg_box){x, width, 0, 22}, palette[row]);
        x += width;
    }
    markup_close(html);
    markup_open(html, "p", "legend");
    for (size_t row = 0; row < shown; row++) {
        bool is_rest = row + 1 == COUNT_OF(palette) && rows > shown;

        if (!is_rest)
            add_label(&html->text, table, row);
        svg_legend_entry(html, palette[row], false, is_rest ? "All others" : NULL);
    }
    markup_close(html);
}

/* A column for each slice: what is in use, above it what is free, and on top what is not known. */
static void put_map(struct markup *html, const struct table *table)
{
    enum { HEIGHT = 56 };
    static const char *const colours[] = {SVG_BLUE, "#2f9a5d70", SVG_PALE_GREY};
    static const char *const names[] = {"In use", "Free", "Not in the log"};
    size_t rows = MIN(table_row_count(table), MOST_SLICES);
    double width = 100 / (double)rows;

    svg_open(html, "chart", HEIGHT + 22, "The heap from its start to its end");
    for (size_t row = 0; row < rows; row++) {
        double listed = table_number(table, row, ROLE_HIGH), bottom = HEIGHT;
        double size = fmax(fmax(table_number(table, row, ROLE_SIZE), listed), 1);
        double ends[] = {table_number(table, row, ROLE_VALUE), listed, size};

        for (size_t i = 0; i < COUNT_OF(ends); i++) {
            double top = HEIGHT * (1 - svg_percent(ends[i], size) / 100);

            if (top < bottom)
                svg_rectangle(html,
                              (struct svg_box){width * (double)row, width * 0.9, top, bottom - top},
                              colours[i]);
            bottom = fmin(bottom, top);
        }
    }
    for (size_t tick = 0; tick <= 4; tick++) {
        size_t row = MIN(rows * tick / 4, rows - 1);
        double x = width * (double)row;

        svg_line(html, (struct svg_box){x, 0, HEIGHT, 4}, SVG_GREY, false);
        add_label(&html->text, table, row);
        svg_label(html, x, HEIGHT + 17, svg_anchor_at(x), tick % 2 ? "tick minor" : "tick");
    }
    markup_close(html);
    markup_open(html, "p", "legend");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        svg_legend_entry(html, colours[i], false, names[i]);
    markup_close(html);
}

/* Addresses are code too, and must not wrap. */
static const char *class_of(const struct column *column, const struct cell *cell, int depth)
{
    static const char *const depths[] = {"code", "code d1", "code d2", "code d3", "code d4"};

    if (column->role == ROLE_LABEL && depth)
        return depths[depth];
    if (column->type != COLUMN_CODE)
        return NULL;
    return cell->type == CELL_TEXT && strlen(cell->text) <= 20 ? "code short" : "code";
}

/* The value that a whole bar stands for, or 0 for a table without bars. */
static double bar_scale(const struct table *table)
{
    enum chart chart = table->kind->chart;
    double scale = 0;

    if (chart != CHART_BARS && chart != CHART_SHARES && chart != CHART_TREE)
        return 0;
    for (size_t row = 0, rows = table_row_count(table); row < rows; row++)
        scale = fmax(scale, table_number(table, row, ROLE_VALUE));
    return scale;
}

static void put_row(struct page *page, const struct table *table, size_t row, uint64_t columns,
                    double scale)
{
    struct markup *html = &page->html;
    size_t colour = table->kind->chart == CHART_SHARES ? MIN(row, COUNT_OF(palette) - 1) : 0;

    page_open_row(page, table_row_mark(table, row) ? "marked" : NULL);
    for (; columns; columns &= columns - 1) {
        const struct column *column = &table->kind->columns[__builtin_ctzll(columns)];
        const struct cell *cell = &table_row(table, row)[__builtin_ctzll(columns)];

        if (cell->type == CELL_TEXT)
            phrase_shortened(&html->text, cell->text, LONGEST_CELL);
        else
            table_add_cell_text(&html->text, column, cell);
        if (column->type > COLUMN_CODE)
            page_number_cell(page, cell_number(cell));
        else
            page_text_cell(page, class_of(column, cell, table_row_depth(table, row)), NULL);
        if (column == column_with(table, ROLE_VALUE) && scale > 0) {
            page_open_cell(page, "bar");
            svg_open(html, NULL, 10, NULL);
            svg_rectangle(html, (struct svg_box){0, svg_percent(cell_number(cell), scale), 0, 10},
                          palette[colour]);
            markup_close(html);
            markup_close(html);
        }
    }
    markup_close(html);
}

static void put_rows(struct page *page, const struct table *table)
{
    enum chart chart = table->kind->chart;
    size_t rows = table_row_count(table), shown = 0;
    size_t most = chart_is_over_time(chart) || chart == CHART_MAP ? MOST_POINTS : MOST_ROWS;
    uint64_t columns = table_shown_columns(table);
    double scale = bar_scale(table);

    page_open_table(page, table->kind->title);
    for (uint64_t left = columns; left; left &= left - 1) {
        const struct column *column = &table->kind->columns[__builtin_ctzll(left)];

        page_heading(page, column->title, column->type > COLUMN_CODE);
        if (column == column_with(table, ROLE_VALUE) && scale > 0)
            page_heading(page, "", false);
    }
    page_open_body(page);
    for (size_t row = 0; row < rows && shown < 2 * most; row++) {
        if (table_shows_row(table, row, most)) {
            put_row(page, table, row, columns, scale);
            shown++;
        }
    }
    page_close_table(page);
    page_left_out(page, rows - shown, "row");
}

void page_table(struct page *page, const struct table *table, const char *subject)
{
    struct markup *html = &page->html;
    enum chart chart = table->kind->chart;
    const char *caption = table->caption;
    bool is_folded = chart == CHART_MAP;

    markup_open(html, "div", chart == CHART_TREE ? "table tree" : "table");
    buf_add(&html->text, str_of(table->kind->title));
    buf_add(&html->text, caption || subject ? S(": ") : S(""));
    buf_add(&html->text, str_of(subject));
    /* What follows the name in a caption, such as "(time in instructions)", stays. */
    markup_leaf(html, "h3", NULL, caption && subject ? strstr(caption, " (") : caption);
    if (table->kind->about)
        markup_leaf(html, "p", "quiet", table->kind->about);
    if (chart_is_over_time(chart))
        is_folded = put_series(html, table) &&
                    (table_row_count(table) > FEW_ROWS || table->kind->column_count <= FEW_COLUMNS);
    else if (chart == CHART_SHARES)
        put_shares(html, table);
    else if (chart == CHART_MAP)
        put_map(html, table);
    if (is_folded) {
        markup_open(html, "details", "numbers");
        markup_leaf(html, "summary", NULL, "The numbers");
    }
    put_rows(page, table);
    if (is_folded)
        markup_close(html);
    markup_close(html);
}
