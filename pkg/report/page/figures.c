/* A card for each subject's figure that matters: what grew, since when, and the peak's stacks. */
#include "report/page/charts.h"
#include "report/page/sections.h"
#include "report/summary/change.h"
#include "report/summary/phrases.h"

#define BYTES_OF_CARDS (1024 * KIB)
enum { OPEN_CARDS = 2, PARTS_OF_A_SHORT_CARD = 2, LONGEST_PART = 200 };

/* The series that the figure's own log gave, such as the heap over time; or NULL. */
static const struct table *series_of(const struct subject_figure *figure)
{
    for (size_t i = 0; figure->source && i < figure->source->tables.count; i++) {
        const struct table *table = figure->source->tables.items[i];

        if (table->kind->chart == CHART_SERIES && table->line == figure->line && table->cells.count)
            return table;
    }
    return NULL;
}

static void put_explanation(struct page *page, const struct explanation *explanation, bool is_full)
{
    struct markup *html = &page->html;
    const struct grown_part *parts = explanation->parts;
    size_t count = is_full ? explanation->count : MIN(explanation->count, PARTS_OF_A_SHORT_CARD);
    bool has_grown = explanation->is_growth;

    if (count)
        markup_leaf(html, "h3", NULL, has_grown ? "What grew" : "What holds most");
    for (size_t i = 0; i < count; i++) {
        bool has_stack = is_full && parts[i].part->stack.frame_count;

        markup_open(html, has_stack ? "details" : "div", "part");
        if (has_stack && !i)
            markup_attribute(html, "open", "");
        markup_open(html, has_stack ? "summary" : "p", NULL);
        buf_add(&html->text, has_grown ? S("+") : S(""));
        markup_leaf(html, "strong", has_grown ? "size worse" : "size",
                    units_bytes(parts[i].bytes).text);
        markup_text(html, " in ");
        phrase_shortened(&html->text, parts[i].part->name, LONGEST_PART);
        markup_leaf(html, "code", NULL, NULL);
        if (has_grown)
            buf_printf(&html->text, ", now %s", units_bytes(parts[i].part->bytes).text);
        page_sentence(page, NULL);
        markup_close(html);
        if (has_stack)
            page_stack(page, &parts[i].part->stack, part_blame(parts[i].part));
        markup_close(html);
    }
}

static void put_samples(struct page *page, const struct subject_figure *figure, bool is_unproven)
{
    size_t count = MIN(figure->sample_count, page->run->history.count);
    VEC(int64_t) values = {0};

    if (!count)
        return;
    for (size_t i = figure->sample_count - count; i < figure->sample_count; i++)
        vec_push(&values, figure->samples[i]);
    vec_push(&values, figure->value);
    markup_leaf(&page->html, "h3", NULL, "Run by run");
    trend_draw(page, &(struct trend){figure->metric, values.items, values.count, true, is_unproven,
                                     figure->accepted, figure->limit,
                                     figure->metric->combine == COMBINE_MIN,
                                     change_climb_began(page->run, figure)});
    vec_release(&values);
}

static void put_explanations(struct page *page, const struct card *card, bool is_full)
{
    struct explanation growth = figure_explain(card->figure, true);
    struct explanation holders = figure_explain(card->figure, false);
    bool shows_growth = card->breaks_increase || (!card->breaks_level && growth.count);

    if (shows_growth && growth.is_growth)
        put_explanation(page, &growth, is_full);
    if (card->breaks_level || !shows_growth || !growth.is_growth)
        put_explanation(page, &holders, is_full);
}

/* With frequent accepts, the baseline hides how far a figure has come. */
static void add_history(struct buf *out, const struct subject_figure *figure)
{
    struct change change = change_over_history(figure);

    if (!change_is_notable(figure->metric, change) || change.before == figure->accepted)
        return;
    buf_add(out, S("; "));
    phrase_change(out, figure->metric, figure->value, change.before, false);
    buf_printf(out, " over %zu runs", change.runs);
}

static void put_heading(struct page *page, const struct card *card)
{
    const struct subject_figure *figure = card->figure;
    static const enum tone tones[CHECK_STATUS_COUNT] = {TONE_PLAIN, TONE_DOUBTFUL, TONE_BAD,
                                                        TONE_DOUBTFUL};
    static const char *const labels[CHECK_STATUS_COUNT] = {"Passes", "Warns", "Fails", "Unproven"};
    struct markup *html = &page->html;
    bool is_unproven = subject_figure_is_unproven(figure) && !figure->status;
    enum check_status status = is_unproven ? CHECK_ERROR : figure->status;

    markup_open(html, "summary", NULL);
    buf_add(&html->text,
            str_of(status || figure->limit != NUMBER_NONE ? labels[status] : "No rule"));
    page_tag(page, tones[status]);
    markup_open(html, "span", "title");
    item_add_figure(&html->text, figure, card->breaks_increase || !card->breaks_level);
    add_history(&html->text, figure);
    page_sentence(page, " ");
    markup_close(html);
    buf_add(&html->text, str_of(figure->metric->name));
    if (figure->method && !item_needs_method(figure))
        buf_printf(&html->text, " · %s", figure->method);
    markup_leaf(html, "span", "amount", NULL);
    markup_close(html);
}

/* Without stacks, the course of this run is the best picture, so it comes first. */
static void put_charts(struct page *page, const struct subject_figure *figure, bool has_room)
{
    const struct table *series = has_room ? series_of(figure) : NULL;
    const char *test_name = figure->subject->is_test ? figure->subject->name : NULL;
    struct markup *html = &page->html;
    bool is_unproven = subject_figure_is_unproven(figure);

    if (series && !flame_of(figure))
        page_table(page, series, test_name);
    if (flame_of(figure) && has_room) {
        markup_leaf(html, "h3", NULL, "The peak, by stack");
        markup_leaf(html, "p", "quiet",
                    "Callers are above what they call. A box is as wide as the bytes it holds.");
        flame_draw(page, flame_of(figure), is_unproven);
    } else if (flame_of(figure)) {
        markup_leaf(html, "p", "quiet", "Its flame graph is left out, to keep this page small.");
    }
    put_samples(page, figure, is_unproven);
    if (series && flame_of(figure))
        page_table(page, series, test_name);
}

static void put_card(struct page *page, size_t index, bool has_room)
{
    const struct card *card = &page->figures.cards.items[index];
    const struct subject_figure *figure = card->figure;
    struct markup *html = &page->html;
    bool is_full = index < page->figures.full_count;

    markup_raw(html, "\n");
    markup_open(html, "details",
                figure->status == CHECK_FAIL ? "card figure fails" : "card figure");
    if (index < OPEN_CARDS)
        markup_attribute(html, "open", "");
    put_heading(page, card);
    markup_open(html, "div", "body");
    markup_attributef(html, "id", "figure-%zu", index + 1);
    put_explanations(page, card, is_full);
    if (is_full)
        put_charts(page, figure, has_room);
    if (figure->source) {
        markup_open(html, "p", "quiet");
        markup_text(html, "From ");
        page_log_link(page, figure->source, figure->line);
        markup_close(html);
    }
    markup_close(html);
    markup_close(html);
}

void page_figures(struct page *page)
{
    const struct figure_choice *choice = &page->figures;
    size_t end = page->html.bytes + BYTES_OF_CARDS;

    if (!choice->cards.count)
        return;
    page_open_section(page, "memory", "Memory by subject", 0);
    for (size_t i = 0; i < choice->full_count; i++)
        put_card(page, i, page->html.bytes < end);
    if (choice->cards.count > choice->full_count) {
        markup_open(&page->html, "details", "numbers");
        phrase_more(&page->html.text, choice->cards.count - choice->full_count, "card");
        markup_leaf(&page->html, "summary", NULL, ", without charts");
        for (size_t i = choice->full_count; i < choice->cards.count; i++)
            put_card(page, i, false);
        markup_close(&page->html);
    }
    page_left_out(page, choice->left_out, "card");
    markup_close(&page->html);
}
