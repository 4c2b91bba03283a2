/*
 * A workbook through libxlsxwriter, written row by row so that memory stays small:
 *
 *   xlsx_writer_open;
 *   for each sheet: sheet_open, its cells from left to right with sheet_end_row, sheet_close;
 *   xlsx_writer_close.
 *
 * Text is always stored as text, never as a formula.
 */
#ifndef MEMGATE_REPORT_WORKBOOK_XLSX_WRITER_H
#define MEMGATE_REPORT_WORKBOOK_XLSX_WRITER_H

#include <xlsxwriter.h>

#include "base/error.h"
#include "model/source.h"

enum { MOST_SHEET_COLUMNS = 128 };

/* The styles below these are the column types. */
enum style {
    STYLE_HEADING = COLUMN_TYPE_COUNT,
    STYLE_TITLE,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_DOUBTFUL,
    STYLE_PARAGRAPH,
    STYLE_COUNT
};

struct sheet_entry {
    const char *name, *about;
    int64_t rows; /* NUMBER_NONE unless it is one table. */
};

struct xlsx_writer {
    lxw_workbook *workbook;
    lxw_format *styles[STYLE_COUNT];
    struct buf escaped;
    VEC(struct sheet_entry) closed; /* For a list of contents. */
    bool has_failed;
};

struct sheet {
    struct xlsx_writer *writer;
    lxw_worksheet *worksheet;
    const char *about;
    struct buf text; /* Pending: sheet_put_text starts with it, and every cell empties it. */
    lxw_row_t row, chart_count;
    lxw_col_t column, column_count;
    size_t widths[MOST_SHEET_COLUMNS];
};

/* Of the rows that follow the headings. A column of -1 gives no chart. */
struct sheet_chart {
    const char *title;
    bool is_line;
    lxw_row_t rows;
    int label_column, value_column;
};

void xlsx_writer_open(struct xlsx_writer *writer, const char *path);
/* The library does not notice a full disk, so a doubtful file is read back. */
bool xlsx_writer_close(struct xlsx_writer *writer, const char *path, struct error *err);

/* `about` may be NULL, and outlives the writer. */
struct sheet sheet_open(struct xlsx_writer *writer, const char *name, const char *about);
/* Each puts the next cell of the row. `style` is a column type or an enum style. */
void sheet_put(struct sheet *sheet, struct cell cell, int style);
void sheet_put_text(struct sheet *sheet, const char *text);
/* Empty without a metric or a value. */
void sheet_put_value(struct sheet *sheet, const struct metric *metric, int64_t value);
void sheet_put_link(struct sheet *sheet, const char *sheet_name);
/* These two end the row. A paragraph is the pending text, wrapped over the next four columns. */
void sheet_put_paragraph(struct sheet *sheet);
#define SHEET_HEADINGS(sheet, ...)                                                                 \
    sheet_put_headings(sheet, (const char *const[]){__VA_ARGS__, NULL})
void sheet_put_headings(struct sheet *sheet, const char *const *titles);
void sheet_end_row(struct sheet *sheet);
/* After the last row. */
void sheet_add_chart(struct sheet *sheet, struct sheet_chart plan);
/* A sheet that is one table gets a filter, and a line for what is left out. */
void sheet_close(struct sheet *sheet, bool is_one_table, size_t rows_left_out);

#endif
