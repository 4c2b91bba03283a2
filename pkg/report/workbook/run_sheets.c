/* The sheets of what the gate made of a run. */
#include <math.h>

#include "report/summary/change.h"
#include "report/summary/item.h"
#include "report/summary/phrases.h"
#include "report/workbook/sheets.h"

enum { MOST_FINDINGS = 25000, MOST_SUBJECT_ROWS = 50000 };

static const int status_styles[CHECK_STATUS_COUNT] = {STYLE_GOOD, STYLE_DOUBTFUL, STYLE_BAD,
                                                      STYLE_DOUBTFUL};

static void put_line_number(struct sheet *sheet, int64_t line)
{
    sheet_put(sheet, cell_whole(line ? line : NUMBER_NONE), COLUMN_ID);
}

static void put_finding(struct sheet *sheet, const struct run *run,
                        const struct listed_finding *listed)
{
    const struct finding *finding = listed->finding;
    const struct place *place = finding->place_count ? finding->places : NULL;
    struct amount accepted =
        finding->in_baseline ? finding->accepted : (struct amount){NUMBER_NONE, NUMBER_NONE};

    sheet_put_text(sheet, finding_status_names[finding->status]);
    sheet_put(sheet, cell_text(finding->fails ? "yes" : "no"),
              finding->fails ? STYLE_BAD : COLUMN_TEXT);
    sheet_put_text(sheet, finding_kind_names[finding->cause->kind]);
    sheet_put_text(sheet, finding->cause->tool->name);
    sheet_put_text(sheet, listed->title);
    item_add_subjects(&sheet->text, listed);
    sheet_put_text(sheet, NULL);
    sheet_put(sheet, cell_whole(finding->total.count), COLUMN_COUNT);
    sheet_put(sheet, cell_whole(finding->total.bytes), COLUMN_BYTES);
    sheet_put(sheet, cell_whole(accepted.count), COLUMN_COUNT);
    sheet_put(sheet, cell_whole(accepted.bytes), COLUMN_BYTES);
    if (finding->first_run && finding->first_run != run->number && run->history.count)
        run_add_name(&sheet->text, run, finding->first_run);
    sheet_put_text(sheet, NULL);
    if (finding->status == FINDING_GROWN && run->history.count)
        run_add_name(&sheet->text, run, finding->since_run);
    sheet_put_text(sheet, NULL);
    phrase_location(&sheet->text, &finding->cause->blame);
    sheet_put_text(sheet, NULL);
    sheet_put_text(sheet, place ? place->source->name : NULL);
    put_line_number(sheet, place ? place->occurrence->line : 0);
    sheet_put_text(sheet, phrase_fingerprint(finding).text);
    for (size_t i = 0; i < MIN(listed->cause_count, MOST_NAMED_CAUSES); i++) {
        item_add_cause(&sheet->text, listed, i);
        buf_add(&sheet->text, S(". "));
    }
    sheet_put_text(sheet, finding->cause->detail);
    sheet_put_text(sheet, finding->remark);
    sheet_end_row(sheet);
}

void sheets_add_findings(struct xlsx_writer *writer, const struct summary *summary)
{
    struct sheet sheet = sheet_open(writer, "Findings", "Each finding, the failing ones first.");

    SHEET_HEADINGS(&sheet, "Status", "Fails", "Kind", "Analyzer", "Title", "Subject", "Count",
                   "Bytes", "Baseline count", "Baseline bytes", "First seen", "Grown since", "Code",
                   "Source", "Line", "Fingerprint", "Detail", "Remark");
    for (size_t i = 0; i < summary->findings.count && sheet.row <= MOST_FINDINGS; i++) {
        for (const struct listed_finding *twin = &summary->findings.items[i]; twin;
             twin = twin->twin)
            put_finding(&sheet, summary->run, twin);
    }
    sheet_close(&sheet, true, summary->run->findings.count + 1 - sheet.row);
}

static void put_change(struct sheet *sheet, const struct metric *metric, struct change change)
{
    sheet_put_value(sheet, metric, change.amount);
    sheet_put(sheet, cell_share(change.amount, change.before), COLUMN_PERCENT);
}

/* In block characters, which every spreadsheet shows. Each stands for the worst of a few runs. */
static void add_small_trend(struct buf *out, const struct subject_figure *figure)
{
    enum { MOST_BLOCKS = 20, TALLEST = 7 };
    static const char *const blocks[TALLEST + 1] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    struct heights heights = change_heights(figure);
    size_t count = heights.count, width = MIN(count, MOST_BLOCKS);

    for (size_t block = 0; figure->sample_count > 1 && block < width; block++) {
        double height = NAN;

        for (size_t i = block * count / width; i < (block + 1) * count / width; i++)
            height = fmax(height, heights.list[i]);
        buf_add(out, str_of(isnan(height) ? "·" : blocks[lround(height * TALLEST)]));
    }
}

static void put_figure(struct sheet *sheet, const struct run *run,
                       const struct subject_figure *figure)
{
    const struct metric *metric = figure->metric;
    bool is_unproven = subject_figure_is_unproven(figure);
    struct change change = change_from_baseline(figure), history = change_over_history(figure);
    int64_t began =
        figure->status || change_worst_bytes(figure) ? change_climb_began(run, figure) : 0;
    struct explanation growth = figure_explain(figure, true);

    sheet_put_text(sheet, metric->name);
    sheet_put_text(sheet, figure->method);
    sheet_put_value(sheet, metric, figure->value);
    sheet_put_value(sheet, metric, figure->is_unmatched ? NUMBER_NONE : figure->accepted);
    put_change(sheet, metric, change);
    put_change(sheet, metric, history);
    sheet_put(sheet, cell_whole(history.runs ? (int64_t)history.runs : NUMBER_NONE), COLUMN_COUNT);
    add_small_trend(&sheet->text, figure);
    sheet_put_text(sheet, NULL);
    sheet_put_value(sheet, metric, figure->limit);
    if (is_unproven && !figure->status)
        sheet_put(sheet, cell_text("not proven"), STYLE_DOUBTFUL);
    else
        sheet_put(
            sheet,
            cell_text(figure->limit == NUMBER_NONE ? NULL : check_status_names[figure->status]),
            status_styles[figure->status]);
    if (began)
        run_add_name(&sheet->text, run, began);
    sheet_put_text(sheet, NULL);
    if (change.amount > 0 && growth.is_growth && growth.count)
        buf_printf(&sheet->text, "+%s in %s", units_bytes(growth.parts->bytes).text,
                   growth.parts->part->name);
    sheet_put_text(sheet, NULL);
}

/* A total that is zero, and always was, would only hide the rows that say something. */
static bool is_worth_a_row(const struct subject_figure *figure)
{
    return figure->value || figure->accepted > 0 || figure->limit != NUMBER_NONE;
}

static void put_subject(struct sheet *sheet, const struct listed_subject *listed,
                        const struct subject_figure *figure)
{
    const struct subject *subject = listed->subject;

    sheet_put_text(sheet, figure ? item_owner_of(figure) : subject->name);
    if (!item_row_is_whole(subject, figure)) {
        sheet_put_text(sheet, NULL);
        sheet_put_text(sheet, NULL);
        return;
    }
    phrase_outcome(&sheet->text, subject);
    sheet_put(sheet, cell_text(buf_cstr(&sheet->text)),
              subject->outcome == OUTCOME_CUT_SHORT ? STYLE_DOUBTFUL : COLUMN_TEXT);
    sheet_put(sheet, cell_whole((int64_t)listed->finding_count), COLUMN_COUNT);
}

static bool is_quiet(const struct listed_subject *listed)
{
    return !listed->finding_count && listed->subject->outcome == OUTCOME_FINISHED &&
           listed->subject->change == SUBJECT_SAME;
}

void sheets_add_subjects(struct xlsx_writer *writer, const struct summary *summary)
{
    enum { MOST_QUIET_ROWS = 2500 };
    size_t shown = 0, left_out = 0;

    if (!summary->subjects.count)
        return;

    struct sheet sheet = sheet_open(
        writer, "Subjects", "Each test, command, rank or board, with a row for each figure.");
    SHEET_HEADINGS(&sheet, "Subject", "Outcome", "Findings", "Metric", "Method", "Value",
                   "Baseline", "Change", "Change in percent", "Over history",
                   "Over history in percent", "Runs", "Trend", "Limit", "Status", "Rising since",
                   "Grew most");
    for (; shown < summary->subjects.count && sheet.row <= MOST_SUBJECT_ROWS; shown++) {
        const struct listed_subject *listed = &summary->subjects.items[shown];
        lxw_row_t first_row = sheet.row;

        for (size_t i = 0; i < listed->subject->figure_count; i++) {
            if (!is_worth_a_row(&listed->subject->figures[i]))
                continue;
            put_subject(&sheet, listed, &listed->subject->figures[i]);
            put_figure(&sheet, summary->run, &listed->subject->figures[i]);
            sheet_end_row(&sheet);
        }
        if (sheet.row > first_row && !listed->subject->more_alike)
            continue;
        if (sheet.row > MOST_QUIET_ROWS && is_quiet(listed)) {
            left_out++;
        } else {
            put_subject(&sheet, listed, NULL);
            sheet_end_row(&sheet);
        }
    }
    sheet_close(&sheet, true, summary->subjects.count - shown + left_out);
}

void sheets_add_problems(struct xlsx_writer *writer, const struct run *run)
{
    size_t shown = MIN(run->problems.count, MOST_SHEET_ROWS);

    if (!shown)
        return;

    struct sheet sheet = sheet_open(writer, "Problems", "What could not be read or judged.");
    SHEET_HEADINGS(&sheet, "Kind", "Allowed", "Subject", "Source", "Line", "Message");
    for (size_t i = 0; i < shown; i++) {
        const struct problem *problem = &run->problems.items[i];

        sheet_put_text(&sheet, problem_kind_names[problem->kind]);
        sheet_put_text(&sheet, problem->allowed ? "yes" : "no");
        sheet_put_text(&sheet, problem->subject);
        sheet_put_text(&sheet, problem->source);
        put_line_number(&sheet, problem->line);
        sheet_put_text(&sheet, problem->message);
        sheet_end_row(&sheet);
    }
    sheet_close(&sheet, true, run->problems.count - shown);
}

void sheets_add_checks(struct xlsx_writer *writer, const struct summary *summary)
{
    const struct run *run = summary->run;
    struct sheet sheet =
        sheet_open(writer, "Checks and metrics", "Every check, and below them every metric.");

    SHEET_HEADINGS(&sheet, "Check", "Status", "Value", "Limit", "Baseline", "Message");
    VEC_EACH (const struct check, check, &run->checks) {
        sheet_put_text(&sheet, check->name);
        sheet_put(&sheet, cell_text(check_status_names[check->status]),
                  status_styles[check->status]);
        sheet_put_value(&sheet, check->metric, check->value);
        sheet_put_value(&sheet, check->metric, check->limit);
        sheet_put_value(&sheet, check->metric, check->accepted);
        sheet_put_text(&sheet, check->message);
        sheet_end_row(&sheet);
    }
    sheet_end_row(&sheet);
    SHEET_HEADINGS(&sheet, "Metric", "Unit", "Value", "Proof", "Baseline", "Meaning");
    VEC_EACH (const struct run_metric, figures, &run->metrics) {
        sheet_put_text(&sheet, figures->metric->name);
        sheet_put_text(&sheet, unit_names[figures->metric->unit]);
        sheet_put_value(&sheet, figures->metric, figures->value);
        sheet_put_text(&sheet, item_is_unchecked(summary, figures)        ? "not checked"
                               : metric_is_unproven(run, figures->metric) ? "not proven"
                                                                          : NULL);
        sheet_put_value(&sheet, figures->metric, figures->accepted);
        sheet_put_text(&sheet, figures->metric->meaning);
        sheet_end_row(&sheet);
    }
    sheet_close(&sheet, false, 0);
}

static int64_t value_in(const struct past_run *past, const struct run_metric *figures)
{
    return past ? past_run_value(past, figures->metric) : figures->value;
}

/* `past` is NULL for this run. Figures that are not proven stay out of the charts' columns. */
static void put_run(struct sheet *sheet, const struct run *run, const struct past_run *past)
{
    bool is_unproven = past ? past->is_unproven : run->is_unproven;
    const char *label = past ? past->label : run->label;
    int64_t number = past ? past->number : run->number;

    sheet_put(sheet, label ? cell_text(label) : cell_whole(number ? number : sheet->row),
              COLUMN_ID);
    sheet_put_text(sheet, verdict_names[past ? past->verdict : run->verdict]);
    VEC_EACH (const struct run_metric, figures, &run->metrics)
        sheet_put_value(sheet, figures->metric,
                        is_unproven ? NUMBER_NONE : value_in(past, figures));
    VEC_EACH (const struct run_metric, figures, &run->metrics) {
        if (!is_unproven || value_in(past, figures) <= 0)
            continue;
        buf_printf(&sheet->text, "%s%s ", sheet->text.len ? "; " : "", figures->metric->name);
        phrase_value(&sheet->text, figures->metric, value_in(past, figures), true);
    }
    sheet_put_text(sheet, NULL);
    sheet_end_row(sheet);
}

static void add_chart(struct sheet *sheet, const struct run *run, const struct key_metric *key)
{
    enum { LEADING_COLUMNS = 2 };

    sheet_add_chart(
        sheet, (struct sheet_chart){key->figures->metric->name, true, sheet->row - 1, 0,
                                    LEADING_COLUMNS + (int)(key->figures - run->metrics.items)});
}

void sheets_add_trends(struct xlsx_writer *writer, const struct summary *summary)
{
    const struct run *run = summary->run;
    bool has_rule = false;

    VEC_EACH (const struct key_metric, key, &summary->metrics)
        has_rule |= key->has_rule;
    if (!run->history.count && !has_rule)
        return;

    struct sheet sheet = sheet_open(writer, "Trends", "The metrics run by run, and their charts.");
    sheet_put(&sheet, cell_text("Run"), STYLE_HEADING);
    sheet_put(&sheet, cell_text("Verdict"), STYLE_HEADING);
    VEC_EACH (const struct run_metric, figures, &run->metrics)
        sheet_put(&sheet, cell_text(figures->metric->name), STYLE_HEADING);
    SHEET_HEADINGS(&sheet, "Figures that are not proven");
    VEC_EACH (const struct past_run, past, &run->history)
        put_run(&sheet, run, past);
    put_run(&sheet, run, NULL);
    VEC_EACH (const struct key_metric, key, &summary->trends) {
        if (key->has_rule || run->history.count)
            add_chart(&sheet, run, key);
    }
    VEC_EACH (const struct key_metric, key, &summary->metrics) {
        if (key->has_rule && key->is_always_zero)
            add_chart(&sheet, run, key);
    }
    sheet_close(&sheet, true, 0);
}
