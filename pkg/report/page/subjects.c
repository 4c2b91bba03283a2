/* The table of subjects: how each ended, how its main figures changed, and its findings. */
#include <limits.h>
#include <math.h>

#include "report/page/sections.h"
#include "report/page/svg.h"
#include "report/summary/change.h"
#include "report/summary/phrases.h"

#define BYTES_OF_ROWS (1792 * KIB)
enum { SHORT_NAME = 24, LONGEST_NAME = 200, LONGEST_TITLE = 80 };

/* A column is there only if some row has a use for it. */
struct columns {
    const struct subject_figure *first; /* NULL if no row has a figure. */
    bool has_several_metrics, has_baseline, has_history, has_findings;
};

/* Those that a rule judges or that grew, and else the subject's main peak. */
static bool has_row(const struct subject_figure *figure)
{
    return figure->limit != NUMBER_NONE || figure->status ||
           (metric_is_peak(figure->metric) && change_worst_bytes(figure));
}

static size_t next_row(const struct subject *subject, size_t index)
{
    while (index < subject->figure_count && !has_row(&subject->figures[index]))
        index++;
    return index;
}

/* A peak with a verb is what its tool is about. */
static size_t first_row(const struct subject *subject)
{
    size_t best = next_row(subject, 0);
    int best_rank = best < subject->figure_count ? INT_MAX : 0;

    for (size_t i = 0; i < subject->figure_count; i++) {
        const struct subject_figure *figure = &subject->figures[i];
        const struct metric *metric = figure->metric;
        int rank = metric_is_peak(metric) && figure->value
                       ? 1 + (metric->combine == COMBINE_MAX) + 2 * (metric->verb != NULL)
                       : 0;

        if (rank > best_rank ||
            (rank && rank == best_rank && figure->value > subject->figures[best].value)) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

static struct columns choose_columns(const struct summary *summary)
{
    struct columns columns = {0};

    VEC_EACH (const struct listed_subject, listed, &summary->subjects) {
        const struct subject *subject = listed->subject;

        columns.has_findings |= listed->finding_count > 0;
        for (size_t i = first_row(subject); i < subject->figure_count;
             i = next_row(subject, i + 1)) {
            const struct subject_figure *figure = &subject->figures[i];

            columns.first = columns.first ? columns.first : figure;
            columns.has_several_metrics |=
                figure->metric != columns.first->metric || item_needs_method(figure);
            columns.has_baseline |= figure->accepted != NUMBER_NONE;
            columns.has_history |= figure->sample_count > 1;
        }
    }
    return columns;
}

/* Under one percent, colour would only show the noise. */
static const char *classes_of(const struct subject_figure *figure, struct change change)
{
    if (!change.amount || (llabs(change.amount) < change.before / 100 && !figure->status))
        return "n quiet";
    return metric_is_worse(figure->metric, figure->value, change.before) ? "n worse" : "n better";
}

/* Two cells, so that each can be sorted by. */
static void put_change(struct page *page, const struct subject_figure *figure, struct change change)
{
    struct markup *html = &page->html;

    if (change.amount == NUMBER_NONE) {
        page_text_cell(page, "n quiet", subject_figure_is_unproven(figure) ? "not proven" : NULL);
        page_text_cell(page, NULL, NULL);
        return;
    }

    const char *classes = classes_of(figure, change);
    page_open_cell(page, classes);
    markup_attribute_number(html, "data-key", (double)change.amount, 0, NULL);
    phrase_difference(&html->text, figure->metric, change.amount);
    markup_put(html);
    markup_close(html);
    page_open_cell(page, classes);
    if (change.before > 0 && figure->metric->unit != UNIT_PERCENT) {
        markup_attribute_number(html, "data-key",
                                100 * (double)change.amount / (double)change.before, 2, NULL);
        phrase_percent(&html->text, change.amount, change.before);
        markup_put(html);
    }
    markup_close(html);
}

static void put_small_trend(struct page *page, const struct subject_figure *figure)
{
    enum { WIDTH = 90, HEIGHT = 18 };
    struct markup *html = &page->html;
    struct heights heights = change_heights(figure);

    page_open_cell(page, "spark");
    for (size_t i = 0; heights.count > 1 && i < heights.count; i++) {
        if (isnan(heights.list[i]))
            continue;
        buf_add_int(&html->text, (int64_t)(i * WIDTH / (heights.count - 1)));
        buf_add_char(&html->text, ',');
        buf_add_int(&html->text, HEIGHT - 2 - lround(heights.list[i] * (HEIGHT - 4)));
        buf_add_char(&html->text, ' ');
    }
    if (html->text.len)
        svg_small_line(html, WIDTH, HEIGHT);
    markup_close(html);
}

static void put_figure_cells(struct page *page, const struct subject_figure *figure,
                             const struct columns *columns)
{
    struct buf *text = &page->html.text;

    if (columns->has_several_metrics) {
        page_open_cell(page, "metric");
        page_metric_name(page, figure->metric->name);
        if (item_needs_method(figure))
            buf_printf(text, " (%s)", figure->method);
        markup_put(&page->html);
        markup_close(&page->html);
    }
    phrase_value(text, figure->metric, figure->value, subject_figure_is_unproven(figure));
    page_number_cell(page, (double)figure->value);
    if (columns->has_baseline)
        put_change(page, figure, change_from_baseline(figure));
    if (columns->has_history) {
        put_change(page, figure, change_over_history(figure));
        put_small_trend(page, figure);
    }
}

static void put_findings_cell(struct page *page, const struct listed_subject *subject)
{
    struct markup *html = &page->html;
    size_t shown = MIN(subject->finding_count, FINDINGS_OF_A_SUBJECT);

    page_open_cell(page, "found");
    markup_attribute_number(html, "data-key", (double)subject->finding_count, 0, NULL);
    for (size_t i = 0; i < shown; i++) {
        const struct listed_finding *listed = subject->findings[i];

        markup_text(html, i ? "; " : NULL);
        phrase_shortened(&html->text, listed->title, LONGEST_TITLE);
        if ((size_t)(listed - page->summary->findings.items) < page->shown_findings)
            page_link(page, phrase_fingerprint(listed->finding).text);
        markup_put(html);
    }
    if (shown < subject->finding_count)
        buf_printf(&html->text, "; and %zu more", subject->finding_count - shown);
    markup_put(html);
    markup_close(html);
}

static void put_name(struct page *page, const struct subject *subject,
                     const struct subject_figure *figure)
{
    struct markup *html = &page->html;

    page_open_cell(page, strlen(subject->name) <= SHORT_NAME && !subject->former_name ? "code short"
                                                                                      : "code");
    phrase_shortened(&html->text, figure ? item_owner_of(figure) : subject->name, LONGEST_NAME);
    page_card_link(page, figure);
    markup_put(html);
    if (!figure && subject->more_alike) {
        buf_add_char(&html->text, ' ');
        phrase_counted(&html->text, 1 + subject->more_alike, subject->noun);
        markup_leaf(html, "span", "quiet", NULL);
    }
    if (subject->change != SUBJECT_SAME) {
        buf_printf(&html->text, " %s%s", subject_change_names[subject->change],
                   subject->former_name ? " from " : "");
        markup_leaf(html, "span", "quiet", subject->former_name);
    }
    markup_close(html);
}

/* `figure` may be NULL. */
static void put_row(struct page *page, const struct listed_subject *listed,
                    const struct subject_figure *figure, const struct columns *columns)
{
    bool is_whole = item_row_is_whole(listed->subject, figure);

    page_open_row(page, NULL);
    put_name(page, listed->subject, figure);
    if (is_whole)
        phrase_outcome(&page->html.text, listed->subject);
    page_text_cell(page, listed->subject->outcome == OUTCOME_CUT_SHORT ? "worse" : NULL, NULL);
    if (figure)
        put_figure_cells(page, figure, columns);
    while (page->column < page->heading_count - columns->has_findings)
        page_text_cell(page, NULL, NULL);
    if (columns->has_findings && is_whole)
        put_findings_cell(page, listed);
    else if (columns->has_findings)
        page_text_cell(page, NULL, NULL);
    markup_close(&page->html);
}

static void put_subject(struct page *page, const struct listed_subject *listed,
                        const struct columns *columns)
{
    const struct subject *subject = listed->subject;
    size_t first = first_row(subject);

    if (first == subject->figure_count || subject->more_alike)
        put_row(page, listed, NULL, columns);
    for (int breaks_rule = 1; breaks_rule >= 0; breaks_rule--) {
        for (size_t i = first; i < subject->figure_count; i = next_row(subject, i + 1)) {
            if ((subject->figures[i].status != CHECK_PASS) == breaks_rule)
                put_row(page, listed, &subject->figures[i], columns);
        }
    }
}

static void put_headings(struct page *page, const struct columns *columns)
{
    page_heading(page, "Subject", false);
    page_heading(page, "Outcome", false);
    if (columns->has_several_metrics)
        page_heading(page, "Metric", false);
    if (columns->first)
        page_heading(page, columns->has_several_metrics ? "This run" : columns->first->metric->name,
                     true);
    if (columns->has_baseline) {
        page_heading(page, "Against baseline", true);
        page_heading(page, "in %", true);
    }
    if (columns->has_history) {
        page_heading(page, "Over history", true);
        page_heading(page, "in %", true);
        page_heading(page, "Trend", false);
    }
    if (columns->has_findings)
        page_heading(page, "Findings", false);
}

void page_subjects(struct page *page)
{
    const struct summary *summary = page->summary;
    struct columns columns = choose_columns(summary);
    size_t end = page->html.bytes + BYTES_OF_ROWS, shown = 0;

    if (!summary->subjects.count)
        return;
    page_open_section(page, "subjects", "Subjects", summary->subjects.count);
    buf_add(&page->html.text, S("The tests, commands, ranks and boards that ran. Those that need a "
                                "look are first, and then those that grew most."));
    if (columns.has_history)
        buf_printf(&page->html.text, " The history is that of the last %zu runs.",
                   MIN(page->run->history.count + 1, SERIES_RUNS + 1));
    markup_leaf(&page->html, "p", "quiet", NULL);
    page_open_table(page, "Subjects");
    put_headings(page, &columns);
    page_open_body(page);
    while (shown < summary->subjects.count && page->html.bytes < end)
        put_subject(page, &summary->subjects.items[shown++], &columns);
    page_close_table(page);
    if (shown < summary->subjects.count) {
        phrase_more(&page->html.text, summary->subjects.count - shown, "subject");
        markup_leaf(&page->html, "p", "quiet unlisted",
                    " did not fit on this page; report.xlsx and results.json have them.");
    }
    markup_close(&page->html);
}
