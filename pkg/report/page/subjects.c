/* The table of subjects: how each ended, its findings and its main figures. */
#include "report/page/sections.h"
#include "report/summary/phrases.h"

#define BYTES_OF_ROWS (768 * KIB)
enum { MOST_METRICS = 4, SHORT_NAME = 24, LONGEST_NAME = 200, LONGEST_TITLE = 80 };

struct metric_columns {
    const struct metric *metrics[MOST_METRICS];
    size_t count;
};

static void offer_column(struct metric_columns *columns, const struct map *present,
                         const struct metric *metric)
{
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->metrics[i] == metric)
            return;
    }
    if (columns->count < MOST_METRICS && map_get(present, (uintptr_t)metric) != MAP_ABSENT)
        columns->metrics[columns->count++] = metric;
}

/* Those that a rule names, then peaks that have a history, then other peaks. */
static struct metric_columns choose_columns(const struct summary *summary)
{
    struct metric_columns columns = {0};
    struct map present = {0};

    VEC_EACH (struct subject *const, subject, &summary->run->subjects) {
        for (size_t i = 0; i < (*subject)->figure_count; i++)
            map_add(&present, (uintptr_t)(*subject)->figures[i].metric);
    }
    VEC_EACH (const struct key_metric, key, &summary->metrics) {
        if (key->has_rule)
            offer_column(&columns, &present, key->figures->metric);
    }
    VEC_EACH (const struct key_metric, key, &summary->trends) {
        if (metric_is_peak(key->figures->metric))
            offer_column(&columns, &present, key->figures->metric);
    }
    VEC_EACH (const struct run_metric, figures, &summary->run->metrics) {
        if (metric_is_peak(figures->metric))
            offer_column(&columns, &present, figures->metric);
    }
    map_release(&present);
    return columns;
}

static void put_figure_cell(struct page *page, const struct subject *subject,
                            const struct metric *metric)
{
    struct markup *html = &page->html;
    bool is_unproven = subject->outcome == OUTCOME_CUT_SHORT, is_first = true;

    page_open_cell(page, "n");
    for (size_t i = 0; i < subject->figure_count; i++) {
        const struct subject_figure *figure = &subject->figures[i];

        if (figure->metric != metric)
            continue;
        if (is_first)
            markup_attribute_number(html, "data-key", (double)figure->value, 4, NULL);
        else
            markup_raw(html, "<br>");
        is_first = false;
        if (item_needs_method(figure)) {
            buf_add(&html->text, str_of(figure->method));
            markup_leaf(html, "span", "quiet", " ");
        }
        phrase_value(&html->text, metric, figure->value, is_unproven);
        markup_leaf(html, "span", "size", NULL);
        if (!figure->is_unmatched && figure->value != figure->accepted) {
            markup_text(html, " ");
            page_change(page, metric, figure->value, figure->accepted, is_unproven);
        }
    }
    markup_close(html);
}

static void put_findings_cell(struct page *page, const struct listed_subject *subject)
{
    struct markup *html = &page->html;
    size_t shown = MIN(subject->finding_count, FINDINGS_OF_A_SUBJECT);

    page_open_cell(page, NULL);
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

static void put_subject(struct page *page, const struct listed_subject *listed,
                        const struct metric_columns *columns)
{
    struct markup *html = &page->html;
    const struct subject *subject = listed->subject;

    page_open_row(page, NULL);
    page_open_cell(page, strlen(subject->name) <= SHORT_NAME && !subject->former_name ? "code short"
                                                                                      : "code");
    phrase_shortened(&html->text, subject->name, LONGEST_NAME);
    markup_put(html);
    if (subject->change != SUBJECT_SAME) {
        buf_printf(&html->text, " %s%s", subject_change_names[subject->change],
                   subject->former_name ? " from " : "");
        markup_leaf(html, "span", "quiet", subject->former_name);
    }
    markup_close(html);
    phrase_outcome(&html->text, subject);
    page_text_cell(page, subject->outcome == OUTCOME_CUT_SHORT ? "worse" : NULL, NULL);
    put_findings_cell(page, listed);
    for (size_t i = 0; i < columns->count; i++)
        put_figure_cell(page, subject, columns->metrics[i]);
    markup_close(html);
}

void page_subjects(struct page *page)
{
    const struct summary *summary = page->summary;
    struct metric_columns columns = choose_columns(summary);
    size_t end = page->html.bytes + BYTES_OF_ROWS, shown = 0;

    if (!summary->subjects.count)
        return;
    page_open_section(page, "subjects", "Subjects", summary->subjects.count);
    markup_leaf(
        &page->html, "p", "quiet",
        "The tests, commands, ranks and boards that ran. Those that need a look are first.");
    page_open_table(page, "Subjects");
    page_heading(page, "Subject", false);
    page_heading(page, "Outcome", false);
    page_heading(page, "Findings", false);
    for (size_t i = 0; i < columns.count; i++)
        page_heading(page, columns.metrics[i]->name, true);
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
