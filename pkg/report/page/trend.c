#include "report/page/charts.h"

#include <inttypes.h>
#include <math.h>

#include "report/page/plot.h"
#include "report/summary/phrases.h"

#define LEAST_RISE 0.01

/* The run of the index-th value. */
static struct past_run run_at(const struct run *run, const struct trend *trend, size_t index)
{
    size_t position = run->history.count + 1 - trend->count + index;
    struct past_run past = {run->label, run->verdict, .number = run->number,
                            .is_unproven = trend->is_unproven};

    if (position < run->history.count) {
        past = run->history.items[position];
        past.is_unproven &= !trend->is_of_subject;
    }
    past.number = past.number ? past.number : (int64_t)position + 1;
    return past;
}

static void add_name(struct buf *out, const struct past_run *past)
{
    if (past->label)
        phrase_shortened(out, past->label, 100);
    else
        buf_printf(out, "run %" PRId64, past->number);
}

/*
 * The index from which it has been worse than the baseline without a break. The count, if it is
 * hardly worse now, or if the history does not reach back to before the rise.
 */
static size_t rise_of(const struct run *run, const struct trend *trend)
{
    double change = (double)trend->values[trend->count - 1] - (double)trend->accepted;
    size_t start = trend->count;

    for (size_t i = 0; trend->rising_since && i < trend->count; i++) {
        if (run_at(run, trend, i).number == trend->rising_since)
            return i;
    }
    if (trend->rising_since || fabs(change) < LEAST_RISE * (double)trend->accepted)
        return trend->count;
    for (size_t i = trend->count; i--;) {
        if (trend->values[i] == NUMBER_NONE)
            continue;
        if (metric_is_worse(trend->metric, trend->values[i], trend->accepted))
            start = i;
        else if (start == trend->count || !run_at(run, trend, i).is_unproven)
            return start;
    }
    return trend->count;
}

static void put_numbers(struct page *page, const struct trend *trend, size_t rise)
{
    struct markup *html = &page->html;

    markup_open(html, "details", "numbers");
    markup_leaf(html, "summary", NULL, "The numbers");
    page_open_table(page, trend->metric->name);
    page_heading(page, "Run", false);
    page_heading(page, "Verdict", false);
    page_heading(page, "Value", true);
    page_open_body(page);
    for (size_t i = trend->count; i--;) {
        struct past_run past = run_at(page->run, trend, i);

        page_open_row(page, i == rise ? "marked" : NULL);
        add_name(&html->text, &past);
        page_text_cell(page, NULL, NULL);
        page_text_cell(page, NULL, verdict_names[past.verdict]);
        phrase_value(&html->text, trend->metric, trend->values[i], past.is_unproven);
        page_number_cell(page, (double)MAX(trend->values[i], 0));
        markup_close(html);
    }
    page_close_table(page);
    markup_close(html);
}

static double number_or_nan(int64_t value)
{
    return value == NUMBER_NONE ? NAN : (double)value;
}

void trend_draw(struct page *page, const struct trend *trend)
{
    struct buf *text = &page->html.text;
    size_t rise = rise_of(page->run, trend);
    const char *mark = trend->metric->combine == COMBINE_MIN ? "Fall began" : "Rise began";
    struct plot plot = {trend->metric->name,
                        trend->metric->name,
                        "run",
                        .limit_name = trend->is_minimum ? "Minimum" : "Limit",
                        .unit = trend->metric->unit,
                        .limit = number_or_nan(trend->limit),
                        .baseline = number_or_nan(trend->accepted)};

    for (size_t i = 0; i < trend->count; i++) {
        struct past_run past = run_at(page->run, trend, i);

        add_name(text, &past);
        vec_push(&plot.points, (struct plot_point){(double)i, number_or_nan(trend->values[i]), NAN,
                                                   NAN, plot_label(buf_cstr(text)),
                                                   i == rise ? mark : NULL, past.is_unproven});
        text->len = 0;
    }
    plot_draw(&page->html, &plot);
    put_numbers(page, trend, rise);
}
