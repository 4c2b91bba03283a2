/* A card for each subject's figure that matters: what grew, since when, and the peak's stacks. */
#include "report/page/charts.h"
#include "report/page/sections.h"
#include "report/summary/phrases.h"

#define BYTES_OF_CARDS (1024 * KIB)
enum { OPEN_CARDS = 2 };

static bool is_chosen(const struct figure_choice *choice, const struct subject_figure *figure)
{
    for (size_t i = 0; i < choice->count; i++) {
        if (choice->figures[i] == figure)
            return true;
    }
    return false;
}

static void choose(struct figure_choice *choice, const struct subject_figure *figure)
{
    if (is_chosen(choice, figure))
        return;
    if (choice->count < MOST_FIGURES_ON_A_PAGE)
        choice->figures[choice->count++] = figure;
    else
        choice->left_out++;
}

static const struct breakdown_change *flame_of(const struct subject_figure *figure)
{
    for (size_t i = 0; i < figure->breakdown_count; i++) {
        const struct breakdown *now = figure->breakdowns[i].now;

        if (now->use == BREAKDOWN_FLAME && now->part_count)
            return &figure->breakdowns[i];
    }
    return NULL;
}

/* The largest figure that is not chosen yet, and has a flame graph or a trend under a rule. */
static const struct subject_figure *next_largest(const struct figure_choice *choice,
                                                 const struct run *run)
{
    const struct subject_figure *largest = NULL;
    int64_t highest = -1;

    VEC_EACH (struct subject *const, subject, &run->subjects) {
        for (size_t i = 0; i < (*subject)->figure_count; i++) {
            const struct subject_figure *figure = &(*subject)->figures[i];
            bool has_trend = figure->limit != NUMBER_NONE && figure->sample_count;

            if (figure->value > highest && (has_trend || flame_of(figure)) &&
                !is_chosen(choice, figure)) {
                largest = figure;
                highest = figure->value;
            }
        }
    }
    return largest;
}

struct figure_choice page_choose_figures(const struct summary *summary)
{
    struct figure_choice choice = {0};

    for (enum item_kind kind = 0; kind < ITEM_KIND_COUNT; kind++) {
        VEC_EACH (const struct item, item, &summary->items[kind]) {
            for (size_t i = 0; item->check && i < item->check->figure_count; i++)
                choose(&choice, item->check->figures[i]);
            if (item->figure)
                choose(&choice, item->figure);
        }
    }
    for (const struct subject_figure *figure;
         choice.count < MOST_FIGURES_ON_A_PAGE && (figure = next_largest(&choice, summary->run));)
        choose(&choice, figure);
    return choice;
}

static void put_growth(struct page *page, const struct subject_figure *figure)
{
    struct markup *html = &page->html;
    struct explanation explanation = figure_explain(figure, true);
    const struct grown_part *parts = explanation.parts;
    size_t count = explanation.count;
    bool has_grown = explanation.is_growth;

    if (count)
        markup_leaf(html, "h3", NULL, has_grown ? "What grew" : "What holds most");
    for (size_t i = 0; i < count; i++) {
        bool has_stack = parts[i].part->stack.frame_count;

        markup_open(html, has_stack ? "details" : "div", "part");
        if (has_stack && !i)
            markup_attribute(html, "open", "");
        markup_open(html, has_stack ? "summary" : "p", NULL);
        buf_add(&html->text, has_grown ? S("+") : S(""));
        markup_leaf(html, "strong", has_grown ? "size worse" : "size",
                    units_bytes(parts[i].bytes).text);
        markup_text(html, " in ");
        markup_leaf(html, "code", NULL, parts[i].part->name);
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
                                     figure->metric->combine == COMBINE_MIN, figure->rising_since});
    vec_release(&values);
}

/* The series that the figure's own profile gave, such as the heap over time. */
static void put_series(struct page *page, const struct subject_figure *figure)
{
    VEC_EACH (struct table *const, table, &figure->source->tables) {
        if ((*table)->kind->chart == CHART_SERIES && (*table)->line == figure->line &&
            (*table)->cells.count) {
            page_table(page, *table);
            return;
        }
    }
}

static void put_heading(struct page *page, const struct subject_figure *figure)
{
    static const enum tone tones[CHECK_STATUS_COUNT] = {TONE_PLAIN, TONE_DOUBTFUL, TONE_BAD,
                                                        TONE_DOUBTFUL};
    static const char *const labels[CHECK_STATUS_COUNT] = {"Passes", "Warns", "Fails", "Unproven"};
    struct markup *html = &page->html;
    bool is_unproven = figure->subject->outcome == OUTCOME_CUT_SHORT && !figure->status;
    enum check_status status = is_unproven ? CHECK_ERROR : figure->status;

    markup_open(html, "summary", NULL);
    buf_add(&html->text,
            str_of(status || figure->limit != NUMBER_NONE ? labels[status] : "No rule"));
    page_tag(page, tones[status]);
    markup_open(html, "span", "title");
    item_add_figure(&html->text, figure);
    page_sentence(page, " ");
    markup_close(html);
    buf_add(&html->text, str_of(figure->metric->name));
    if (figure->method && !item_needs_method(figure))
        buf_printf(&html->text, " · %s", figure->method);
    markup_leaf(html, "span", "amount", NULL);
    markup_close(html);
}

static void put_card(struct page *page, const struct subject_figure *figure, size_t index,
                     bool has_room)
{
    struct markup *html = &page->html;
    bool is_unproven = figure->subject->outcome == OUTCOME_CUT_SHORT;

    markup_raw(html, "\n");
    markup_open(html, "details",
                figure->status == CHECK_FAIL ? "card figure fails" : "card figure");
    if (index < OPEN_CARDS)
        markup_attribute(html, "open", "");
    put_heading(page, figure);
    markup_open(html, "div", "body");
    markup_attributef(html, "id", "figure-%zu", index + 1);
    put_growth(page, figure);
    if (flame_of(figure) && has_room) {
        markup_leaf(html, "h3", NULL, "The peak, by stack");
        markup_leaf(html, "p", "quiet",
                    "Callers are above what they call. A box is as wide as the bytes it holds.");
        flame_draw(page, flame_of(figure), is_unproven);
    } else if (flame_of(figure)) {
        markup_leaf(html, "p", "quiet", "Its flame graph is left out, to keep this page small.");
    }
    put_samples(page, figure, is_unproven);
    if (figure->source) {
        if (has_room)
            put_series(page, figure);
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

    if (!choice->count)
        return;
    page_open_section(page, "memory", "Memory by subject", 0);
    for (size_t i = 0; i < choice->count; i++)
        put_card(page, choice->figures[i], i, page->html.bytes < end);
    page_left_out(page, choice->left_out, "grown figure");
    markup_close(&page->html);
}
