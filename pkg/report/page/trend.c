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

/* The index of the run in which its climb began, or the count if there is none to speak of. */
static size_t rise_of(const struct run *run, const struct trend *trend)
{
    size_t last = trend->count - 1, start = trend->count;
    int64_t *proven = alloc_zeroed(trend->count, sizeof *proven), before = NUMBER_NONE;

    for (size_t i = 0; i < trend->count; i++) {
        proven[i] = run_at(run, trend, i).is_unproven ? NUMBER_NONE : trend->values[i];
        if (run_at(run, trend, i).number == trend->rising_since)
            start = i;
    }

    struct climb climb =
        series_find_climb(trend->metric, proven, last, proven[last], trend->accepted);
    if (!trend->rising_since && climb.exists)
        start = last - climb.runs_ago;
    for (size_t i = 0; i < start; i++)
        before = proven[i] == NUMBER_NONE ? before : proven[i];
    free(proven);

    bool breaks_limit = metric_is_worse(trend->metric, trend->values[last], trend->limit) &&
                        !metric_is_worse(trend->metric, before, trend->limit);
    double rise = fabs((double)trend->values[last] - (double)before);
    return breaks_limit || rise >= LEAST_RISE * (double)before ? start : trend->count;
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
    static const char *const marks[2][2] = {{"Rise began", "Already rising"},
                                            {"Fall began", "Already falling"}};
    /* A climb from the first run on may be older than the history. */
    bool is_at_edge = rise == 1 && trend->count > 2 && trend->values[2] != NUMBER_NONE &&
                      metric_is_worse(trend->metric, trend->values[2], trend->values[1]);
    const char *mark = marks[trend->metric->combine == COMBINE_MIN][is_at_edge];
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
