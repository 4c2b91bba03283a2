/* The run's metrics: their trends, and the table of them all. */
#include "report/page/charts.h"
#include "report/page/sections.h"
#include "report/summary/change.h"
#include "report/summary/phrases.h"

/* A run's peak is that of one subject, and both charts must name the same run. */
static int64_t rising_since(const struct run *run, const struct run_metric *figures)
{
    if (figures->metric->combine == COMBINE_SUM)
        return 0;
    VEC_EACH (struct subject *const, subject, &run->subjects) {
        const struct subject_figure *figure = subject_worst_figure(*subject, figures->metric);

        if (figure && figure->value == figures->value && figure->accepted == figures->accepted)
            return change_climb_began(run, figure);
    }
    return 0;
}

static void put_trend(struct page *page, const struct key_metric *key)
{
    const struct run *run = page->run;
    const struct metric *metric = key->figures->metric;
    VEC(int64_t) values = {0};

    VEC_EACH (const struct past_run, past, &run->history)
        vec_push(&values, past_run_value(past, metric));
    vec_push(&values, key->figures->value);
    markup_open(&page->html, "div", "card");
    markup_leaf(&page->html, "h3", NULL, metric->name);
    markup_leaf(&page->html, "p", "quiet", metric->meaning);
    trend_draw(page, &(struct trend){metric, values.items, values.count, false,
                                     metric_is_unproven(run, metric), key->figures->accepted,
                                     key->limit, key->is_minimum, rising_since(run, key->figures)});
    markup_close(&page->html);
    vec_release(&values);
}

void page_trends(struct page *page)
{
    struct buf flat = {0};

    if (!page->run->history.count)
        return;
    page_open_section(page, "trends", "Trends", 0);
    markup_open(&page->html, "div", "trends");
    VEC_EACH (const struct key_metric, key, &page->summary->trends)
        put_trend(page, key);
    markup_close(&page->html);
    VEC_EACH (const struct key_metric, key, &page->summary->metrics) {
        if (key->is_always_zero && !item_is_unchecked(page->summary, key->figures))
            buf_printf(&flat, "%s%s",
                       flat.len ? ", " : "Zero in every run so far: ", key->figures->metric->name);
    }
    if (flat.len)
        markup_leaf(&page->html, "p", "quiet", buf_cstr(&flat));
    markup_close(&page->html);
    buf_release(&flat);
}

static void put_metric(struct page *page, const struct run_metric *figures, bool has_baseline)
{
    const struct metric *metric = figures->metric;

    page_open_row(page, NULL);
    page_text_cell(page, "code", metric->name);
    item_add_total(&page->html.text, page->summary, figures);
    page_text_cell(page, "n", NULL);
    if (has_baseline) {
        phrase_value(&page->html.text, metric, figures->accepted, false);
        page_text_cell(page, "n", NULL);
        if (figures->value != figures->accepted)
            item_add_total_change(&page->html.text, page->summary, figures);
        page_text_cell(page, "n", NULL);
    }
    page_text_cell(page, NULL, metric->meaning);
    markup_close(&page->html);
}

void page_metrics(struct page *page)
{
    bool has_baseline = page->run->baseline_use == BASELINE_USED;

    page_open_section(page, "metrics", "Metrics", 0);
    page_open_table(page, "Metrics");
    page_heading(page, "Metric", false);
    page_heading(page, "This run", true);
    if (has_baseline) {
        page_heading(page, "Baseline", true);
        page_heading(page, "Change", true);
    }
    page_heading(page, "Meaning", false);
    page_open_body(page);
    VEC_EACH (const struct run_metric, figures, &page->run->metrics)
        put_metric(page, figures, has_baseline);
    page_close_table(page);
    markup_close(&page->html);
}
