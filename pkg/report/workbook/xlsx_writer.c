#include "report/workbook/xlsx_writer.h"

#include <archive.h>
#include <errno.h>
#include <libxml/parser.h>

#include "base/pattern.h"

enum { WIDEST_COLUMN = 70, LONGEST_CELL = 32000, PARAGRAPH_COLUMNS = 4, PARAGRAPH_WIDTH = 28 };
enum { POINTS_OF_A_LINE = 15, ROWS_WORTH_A_COLUMN = 3, ROWS_OF_A_CHART = 16 };

static lxw_format *number_style(lxw_workbook *workbook, const char *format)
{
    lxw_format *style = workbook_add_format(workbook);

    format_set_num_format(style, format);
    /* Or a number would run into the text of the next cell. */
    format_set_align(style, LXW_ALIGN_RIGHT);
    format_set_indent(style, 1);
    return style;
}

static lxw_format *bold_style(lxw_workbook *workbook, lxw_color_t ink, lxw_color_t paper)
{
    lxw_format *style = workbook_add_format(workbook);

    format_set_bold(style);
    format_set_font_color(style, ink);
    format_set_bg_color(style, paper);
    format_set_align(style, LXW_ALIGN_VERTICAL_TOP);
    return style;
}

void xlsx_writer_open(struct xlsx_writer *writer, const char *path)
{
    /* A fixed date keeps the bytes the same from run to run. */
    lxw_doc_properties properties = {.title = "memgate report", .created = 946684800};
    /* Sheets wait beside the workbook, since a container may have no other folder to write to. */
    char *folder = alloc_format("%.*s.", (int)(str_base_name(str_of(path)).ptr - path), path);
    lxw_workbook_options options = {.constant_memory = true, .tmpdir = folder};
    lxw_workbook *workbook = alloc_checked(workbook_new_opt(path, &options));

    free(folder);
    *writer = (struct xlsx_writer){workbook};
    workbook_set_properties(workbook, &properties);
    writer->styles[COLUMN_ID] = number_style(workbook, "0");
    writer->styles[COLUMN_COUNT] = writer->styles[COLUMN_BYTES] = number_style(workbook, "#,##0");
    writer->styles[COLUMN_PERCENT] = number_style(workbook, "0.00%");
    writer->styles[COLUMN_REAL] = number_style(workbook, "#,##0.00");
    writer->styles[COLUMN_TIME] = number_style(workbook, "yyyy-mm-dd hh:mm:ss.000");
    writer->styles[COLUMN_DURATION] = number_style(workbook, "[h]:mm:ss.000");
    writer->styles[STYLE_HEADING] = bold_style(workbook, 0xFFFFFF, 0x2B3A55);
    writer->styles[STYLE_GOOD] = bold_style(workbook, 0x14602F, 0xDDF3E4);
    writer->styles[STYLE_BAD] = bold_style(workbook, 0xA3211A, 0xFDE5E3);
    writer->styles[STYLE_DOUBTFUL] = bold_style(workbook, 0x744A00, 0xFCF0D2);
    writer->styles[STYLE_PARAGRAPH] = workbook_add_format(workbook);
    format_set_text_wrap(writer->styles[STYLE_PARAGRAPH]);
    format_set_align(writer->styles[STYLE_PARAGRAPH], LXW_ALIGN_VERTICAL_TOP);
    writer->styles[STYLE_TITLE] = workbook_add_format(workbook);
    format_set_bold(writer->styles[STYLE_TITLE]);
    format_set_font_size(writer->styles[STYLE_TITLE], 14);
}

static bool member_is_well_formed(struct archive *zip)
{
    xmlSAXHandler silent = {.initialized = XML_SAX2_MAGIC};
    xmlParserCtxt *parser = alloc_checked(xmlCreatePushParserCtxt(&silent, NULL, NULL, 0, NULL));
    char bytes[16384];
    la_ssize_t count;

    xmlCtxtUseOptions(parser, XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    do {
        count = archive_read_data(zip, bytes, sizeof bytes);
        xmlParseChunk(parser, bytes, (int)MAX(count, 0), count <= 0);
    } while (count > 0);

    bool ok = !count && parser->wellFormed;
    xmlFreeParserCtxt(parser);
    return ok;
}

static bool is_intact(const char *path)
{
    struct archive *zip = alloc_checked(archive_read_new());
    struct archive_entry *entry;

    archive_read_support_format_zip_seekable(zip);

    int status = archive_read_open_filename(zip, path, 1 << 16);
    while (status == ARCHIVE_OK && (status = archive_read_next_header(zip, &entry)) == ARCHIVE_OK)
        status = member_is_well_formed(zip) ? ARCHIVE_OK : ARCHIVE_FATAL;
    archive_read_free(zip);
    return status == ARCHIVE_EOF;
}

bool xlsx_writer_close(struct xlsx_writer *writer, const char *path, struct error *err)
{
    lxw_error status = LXW_ERROR_CREATING_XLSX_FILE;

    errno = 0;
    /* workbook_close crashes if it could open no file for a sheet. */
    if (writer->closed.count)
        status = workbook_close(writer->workbook);
    else
        lxw_workbook_free(writer->workbook);

    /* A write that the library did not see fail has still set errno. */
    bool is_doubtful = errno != 0;

    buf_release(&writer->escaped);
    vec_release(&writer->closed);
    if (status == LXW_ERROR_CREATING_XLSX_FILE)
        return error_set(err,
                         "the file cannot be created; see that its folder exists and is writable");
    return (!status && !writer->has_failed && (!is_doubtful || is_intact(path))) ||
           error_set(err, "it came out damaged; make room on its disk");
}

struct sheet sheet_open(struct xlsx_writer *writer, const char *name, const char *about)
{
    bool is_valid = !workbook_validate_sheet_name(writer->workbook, name) && *name;
    struct sheet sheet = {writer, workbook_add_worksheet(writer->workbook, is_valid ? name : NULL),
                          about};

    writer->has_failed |= !sheet.worksheet;
    return sheet;
}

/* Excel reads "_x0041_" as a character, and the library takes "<r>...</r>" for its own markup. */
static const char *inert(struct buf *text, str raw)
{
    text->len = 0;
    for (str before; str_cut(raw, S("_x"), &before, &raw);) {
        str code = str_head(raw, 5);

        buf_add(text, before);
        buf_add(text,
                code.len == 5 && pattern_take(&code, "%x_%$", NULL) ? S("_x005F_x") : S("_x"));
    }
    buf_add(text, raw);
    if (str_starts(buf_str(text), S("<r>")) && str_ends(raw, S("</r>")))
        buf_add_char(text, ' ');
    return buf_cstr(text);
}

static size_t put_string(struct sheet *sheet, const char *text, lxw_format *format)
{
    const char *safe = inert(&sheet->writer->escaped, str_of(text));

    if (sheet->writer->escaped.len > LONGEST_CELL) {
        sheet->writer->escaped.len = 0;
        text_add_clean(&sheet->writer->escaped, str_of(text));
        safe = buf_cstr(&sheet->writer->escaped);
    }
    sheet->writer->has_failed |=
        worksheet_write_string(sheet->worksheet, sheet->row, sheet->column, safe, format) != 0;
    return sheet->writer->escaped.len;
}

/* Spreadsheets keep a percentage as a fraction, and a time in days from the end of 1899. */
static double stored_number(double number, int style)
{
    const double ms_of_a_day = 86400e3, days_before_1970 = 25569;

    if (style == COLUMN_TIME || style == COLUMN_DURATION)
        return number / ms_of_a_day + (style == COLUMN_TIME ? days_before_1970 : 0);
    return style == COLUMN_PERCENT ? number / 100 : number;
}

void sheet_put(struct sheet *sheet, struct cell cell, int style)
{
    double number = cell_number(&cell);
    size_t width = 0;

    sheet->text.len = 0;
    if (!sheet->worksheet || sheet->column == MOST_SHEET_COLUMNS)
        return;
    if (cell.type == CELL_TEXT && *cell.text) {
        width = put_string(sheet, cell.text,
                           style < STYLE_HEADING ? NULL : sheet->writer->styles[style]);
        width = style == STYLE_TITLE || style == STYLE_PARAGRAPH
                    ? 0
                    : width + (style == STYLE_HEADING ? 3 : 0);
    } else if (cell.type == CELL_WHOLE || cell.type == CELL_REAL) {
        if (style <= COLUMN_CODE)
            style = cell.type == CELL_REAL ? COLUMN_REAL : COLUMN_COUNT;
        worksheet_write_number(sheet->worksheet, sheet->row, sheet->column,
                               stored_number(number, style), sheet->writer->styles[style]);
        width = __builtin_fabs(number) < 1e6 ? 10 : __builtin_fabs(number) < 1e12 ? 16 : 25;
    }
    sheet->widths[sheet->column] = MAX(sheet->widths[sheet->column], width);
    sheet->column++;
    sheet->column_count = MAX(sheet->column_count, sheet->column);
}

void sheet_put_text(struct sheet *sheet, const char *text)
{
    if (sheet->text.len) {
        buf_add(&sheet->text, str_of(text));
        text = buf_cstr(&sheet->text);
    }
    sheet_put(sheet, cell_text(text), COLUMN_TEXT);
}

void sheet_put_value(struct sheet *sheet, const struct metric *metric, int64_t value)
{
    if (metric && metric->unit == UNIT_PERCENT && value != NUMBER_NONE)
        sheet_put(sheet, cell_real((double)value / PERCENT_SCALE), COLUMN_PERCENT);
    else
        sheet_put(sheet, cell_whole(metric ? value : NUMBER_NONE), COLUMN_COUNT);
}

void sheet_put_link(struct sheet *sheet, const char *sheet_name)
{
    buf_set(&sheet->text, S("internal:'"));
    for (const char *letter = sheet_name; *letter; letter++)
        buf_add(&sheet->text, *letter == '\'' ? S("''") : (str){letter, 1});
    buf_add(&sheet->text, S("'!A1"));
    if (sheet->worksheet)
        worksheet_write_url_opt(sheet->worksheet, sheet->row, sheet->column, buf_cstr(&sheet->text),
                                NULL, inert(&sheet->writer->escaped, str_of(sheet_name)), NULL);
    sheet->widths[sheet->column] = MAX(sheet->widths[sheet->column], strlen(sheet_name));
    sheet_put(sheet, cell_text(NULL), COLUMN_TEXT);
}

/* Spreadsheets do not fit a row's height to a merged cell. */
void sheet_put_paragraph(struct sheet *sheet)
{
    lxw_col_t last = sheet->column + PARAGRAPH_COLUMNS - 1;
    size_t lines = 0;

    for (str rest = buf_str(&sheet->text); rest.len;)
        lines += str_take_field(&rest, '\n').len / (PARAGRAPH_COLUMNS * PARAGRAPH_WIDTH) + 1;
    if (sheet->worksheet) {
        worksheet_set_row(sheet->worksheet, sheet->row, (double)lines * POINTS_OF_A_LINE, NULL);
        worksheet_merge_range(sheet->worksheet, sheet->row, sheet->column, sheet->row, last, "",
                              sheet->writer->styles[STYLE_PARAGRAPH]);
    }
    for (lxw_col_t i = sheet->column; i <= last; i++)
        sheet->widths[i] = MAX(sheet->widths[i], PARAGRAPH_WIDTH);
    sheet_put(sheet, cell_text(buf_cstr(&sheet->text)), STYLE_PARAGRAPH);
    sheet_end_row(sheet);
}

void sheet_put_headings(struct sheet *sheet, const char *const *titles)
{
    for (; *titles; titles++)
        sheet_put(sheet, cell_text(*titles), STYLE_HEADING);
    sheet_end_row(sheet);
}

void sheet_end_row(struct sheet *sheet)
{
    sheet->row++;
    sheet->column = 0;
}

void sheet_add_chart(struct sheet *sheet, struct sheet_chart plan)
{
    if (!sheet->worksheet || plan.label_column < 0 || plan.value_column < 0)
        return;

    lxw_chart *chart = alloc_checked(
        workbook_add_chart(sheet->writer->workbook, plan.is_line ? LXW_CHART_LINE : LXW_CHART_BAR));
    lxw_chart_series *series = alloc_checked(chart_add_series(chart, NULL, NULL));
    lxw_col_t label = (lxw_col_t)plan.label_column, value = (lxw_col_t)plan.value_column;
    lxw_row_t offset = sheet->chart_count++ * ROWS_OF_A_CHART;
    const char *name = sheet->worksheet->name;

    chart_series_set_categories(series, name, 1, label, plan.rows, label);
    chart_series_set_values(series, name, 1, value, plan.rows, value);
    chart_series_set_name_range(series, name, 0, value);
    /* The library would take a title that starts with "=" for a formula. */
    chart_title_set_name(chart, plan.title + strspn(plan.title, "="));
    chart_legend_set_position(chart, LXW_CHART_LEGEND_BOTTOM);
    if (!plan.is_line)
        chart_axis_set_reverse(chart->y_axis);
    else if (plan.rows <= 100)
        chart_series_set_marker_type(series, LXW_CHART_MARKER_CIRCLE);
    /* Below or beside the table, whichever takes less scrolling. */
    if (sheet->row < (lxw_row_t)sheet->column_count * ROWS_WORTH_A_COLUMN)
        worksheet_insert_chart(sheet->worksheet, sheet->row + 3 + offset, 0, chart);
    else
        worksheet_insert_chart(sheet->worksheet, 1 + offset, sheet->column_count + 1, chart);
}

void sheet_close(struct sheet *sheet, bool is_one_table, size_t rows_left_out)
{
    lxw_worksheet *worksheet = sheet->worksheet;

    buf_release(&sheet->text);
    if (!worksheet)
        return;
    vec_push(&sheet->writer->closed,
             (struct sheet_entry){worksheet->name, sheet->about,
                                  is_one_table ? (int64_t)sheet->row - 1 : NUMBER_NONE});
    for (lxw_col_t i = 0; i < sheet->column_count; i++)
        worksheet_set_column(worksheet, i, i, (double)MIN(sheet->widths[i], WIDEST_COLUMN) + 2,
                             NULL);
    worksheet_freeze_panes(worksheet, 1, 0);
    worksheet_set_landscape(worksheet);
    worksheet_fit_to_pages(worksheet, 1, 0);
    if (is_one_table)
        worksheet_autofilter(worksheet, 0, 0, sheet->row - 1, sheet->column_count - 1);
    if (rows_left_out) {
        char *note = alloc_format("And %s more rows; results.json has them all.",
                                  units_count((int64_t)rows_left_out).text);

        sheet_end_row(sheet);
        sheet_put(sheet, cell_text(note), COLUMN_TEXT);
        free(note);
    }
    /* Rows wait in a temporary file. One that was cut between two rows would still be valid XML. */
    sheet->writer->has_failed |=
        fflush(worksheet->optimize_tmpfile) != 0 || ferror(worksheet->optimize_tmpfile);
}
