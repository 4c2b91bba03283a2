/* report.xlsx, and the workbook of `show --export`. */
#include "report/workbook/workbook.h"

#include "report/reporter.h"
#include "report/summary/item.h"
#include "report/summary/next_step.h"
#include "report/summary/phrases.h"
#include "report/workbook/sheets.h"

#define CONTENTS "Contents"

/* So that the Summary fits a screen. */
enum { MOST_ITEMS = 7, LONGEST_TEXT = 200 };

static const int tone_styles[TONE_COUNT] = {COLUMN_TEXT, STYLE_GOOD, STYLE_DOUBTFUL, STYLE_BAD};

static void put_item(struct sheet *sheet, const struct item *item)
{
    struct buf text = {0};

    item_add_label(&sheet->text, item);
    sheet_put(sheet, cell_text(buf_cstr(&sheet->text)), tone_styles[item_tone(item)]);
    item_add_text(&text, item);
    if (item->kind == ITEM_FINDING && item->listed->subject_count) {
        buf_add(&text, S(", in "));
        item_add_subjects(&text, item->listed);
    }
    phrase_shortened(&sheet->text, buf_cstr(&text), LONGEST_TEXT);
    if (next_step_advice(item)) {
        buf_add(&sheet->text, S("\nNext: "));
        phrase_shortened(&sheet->text, next_step_advice(item), LONGEST_TEXT);
    }
    sheet_put_paragraph(sheet);
    buf_release(&text);
}

static void put_items(struct sheet *sheet, const struct summary *summary)
{
    size_t count = 0;

    for (enum item_kind kind = 0; kind < ITEM_KIND_COUNT; kind++) {
        VEC_EACH (const struct item, item, &summary->items[kind]) {
            if (count++ < MOST_ITEMS)
                put_item(sheet, item);
        }
    }
    if (count > MOST_ITEMS) {
        sheet_put_text(sheet, NULL);
        buf_printf(&sheet->text, "And %s more, on the sheets that follow.",
                   units_count((int64_t)(count - MOST_ITEMS)).text);
        sheet_put_paragraph(sheet);
    }
}

static void put_key_metrics(struct sheet *sheet, const struct summary *summary)
{
    SHEET_HEADINGS(sheet, "Metric", "This run", "Limit", "Baseline", "Change");
    VEC_EACH (const struct key_metric, key, &summary->metrics) {
        const struct run_metric *figures = key->figures;

        sheet_put_text(sheet, figures->metric->name);
        item_add_total(&sheet->text, summary, figures);
        sheet_put_text(sheet, NULL);
        phrase_value(&sheet->text, figures->metric, key->limit, false);
        sheet_put_text(sheet, NULL);
        phrase_value(&sheet->text, figures->metric, figures->accepted, false);
        sheet_put_text(sheet, NULL);
        item_add_total_change(&sheet->text, summary, figures);
        sheet_put_text(sheet, NULL);
        sheet_end_row(sheet);
    }
}

static void add_summary(struct xlsx_writer *writer, const struct summary *summary)
{
    static const int verdict_styles[VERDICT_COUNT] = {STYLE_GOOD, STYLE_BAD, STYLE_DOUBTFUL};
    const struct run *run = summary->run;
    struct sheet sheet = sheet_open(writer, "Summary", "The verdict, and what to do.");

    sheet_put(&sheet, cell_text("Verdict"), STYLE_TITLE);
    sheet_put(&sheet, cell_text(verdict_names[run->verdict]), verdict_styles[run->verdict]);
    sheet_put_link(&sheet, CONTENTS);
    sheet_end_row(&sheet);
    phrase_shortened(&sheet.text, run->label, 30);
    sheet_put_text(&sheet, NULL);
    buf_printf(&sheet.text, "%s\n%s %s %s", summary->headline, summary->changes, summary->input,
               summary->outcomes ? summary->outcomes : "");
    sheet_put_paragraph(&sheet);
    put_items(&sheet, summary);
    sheet_end_row(&sheet);
    put_key_metrics(&sheet, summary);
    sheet_close(&sheet, false, 0);
}

/* Its place is near the front, but it is filled last. */
static void fill_contents(struct sheet *sheet)
{
    SHEET_HEADINGS(sheet, "Sheet", "Rows", "Holds");
    VEC_EACH (const struct sheet_entry, entry, &sheet->writer->closed) {
        sheet_put_link(sheet, entry->name);
        sheet_put(sheet, cell_whole(entry->rows), COLUMN_COUNT);
        sheet_put_text(sheet, entry->about);
        sheet_end_row(sheet);
    }
    sheet_close(sheet, false, 0);
}

static bool write_workbook(const struct summary *summary, const char *path, struct error *err)
{
    struct xlsx_writer writer;

    xlsx_writer_open(&writer, path);
    add_summary(&writer, summary);

    struct sheet contents = sheet_open(&writer, CONTENTS, NULL);
    sheets_add_findings(&writer, summary);
    sheets_add_subjects(&writer, summary);
    sheets_add_problems(&writer, summary->run);
    sheets_add_trends(&writer, summary);
    sheets_add_checks(&writer, summary);
    sheets_add_plain_tables(&writer, summary->overview);
    sheets_add_log_tables(&writer, summary, false);
    fill_contents(&contents);
    return xlsx_writer_close(&writer, path, err);
}

const struct reporter xlsx_reporter = {"xlsx", {{"report.xlsx", NULL, write_workbook}}};

/* The original tool's sheets stay first, where its users expect them. */
bool workbook_export(const struct source *sheets, const struct summary *summary, const char *path,
                     struct error *err)
{
    struct xlsx_writer writer;

    xlsx_writer_open(&writer, path);
    sheets_add_plain_tables(&writer, sheets);

    struct sheet contents = sheet_open(&writer, CONTENTS, NULL);
    sheets_add_findings(&writer, summary);
    sheets_add_subjects(&writer, summary);
    sheets_add_problems(&writer, summary->run);
    sheets_add_plain_tables(&writer, summary->overview);
    sheets_add_log_tables(&writer, summary, true);
    fill_contents(&contents);
    return xlsx_writer_close(&writer, path, err);
}
