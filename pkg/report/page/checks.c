/* Rows of checks and problems: the few that lead the page, and the whole lists. */
#include <math.h>

#include "report/page/sections.h"
#include "report/page/svg.h"
#include "report/summary/phrases.h"

#define BYTES_OF_A_LIST (256 * KIB)

/* A rule's value against its limit. */
static void put_gauge(struct markup *html, const struct check *check)
{
    static const char *const colours[CHECK_STATUS_COUNT] = {SVG_GREEN, SVG_AMBER, SVG_RED,
                                                            SVG_GREY};
    int64_t level = check->limit != NUMBER_NONE ? check->limit : check->warn;

    if (!check->metric || check->value == NUMBER_NONE || level == NUMBER_NONE)
        return;

    double top = fmax((double)check->value, (double)level) * 1.04;
    double at = svg_percent((double)level, top);
    svg_open(html, "chart gauge", 30, "The value against its limit");
    svg_rectangle(html, (struct svg_box){0, 100, 3, 8}, SVG_PALE_GREY);
    svg_rectangle(html, (struct svg_box){0, svg_percent((double)check->value, top), 3, 8},
                  colours[check->status]);
    svg_line(html, (struct svg_box){at, 0, 0, 15}, "currentColor", false);
    buf_printf(&html->text, "%s %s",
               check->limit == NUMBER_NONE ? "warning at"
               : check->is_minimum         ? "minimum"
                                           : "limit",
               metric_figure(check->metric, level).text);
    svg_label(html, at, 27, at < 30 ? "start" : "end", NULL);
    markup_close(html);
}

static void put_item(struct page *page, const struct item *item)
{
    struct markup *html = &page->html;

    markup_open(html, "li", NULL);
    item_add_label(&html->text, item);
    page_tag(page, item_tone(item));
    markup_open(html, "div", NULL);
    item_add_text(&html->text, item);
    page_sentence(page, NULL);
    page_figure_link(page, item);
    markup_close(html);
    markup_close(html);
}

void page_items(struct page *page, enum item_kind first, enum item_kind last)
{
    struct markup *html = &page->html;

    markup_open(html, "ul", "card rows");
    for (enum item_kind kind = first; kind <= last; kind++) {
        const struct item *items = page->summary->items[kind].items;
        size_t count = page->summary->items[kind].count, shown = MIN(count, item_most_shown(kind));

        for (size_t i = 0; i < shown; i++)
            put_item(page, &items[i]);
        if (count == shown)
            continue;
        markup_open(html, "li", "more");
        buf_add(&html->text, S("And "));
        phrase_more(&html->text, count - shown, item_noun(kind));
        page_link(page, items->check     ? "checks"
                        : items->problem ? "problems"
                        : items->listed  ? "findings"
                                         : "memory");
        markup_close(html);
    }
    markup_close(html);
}

void page_problems(struct page *page)
{
    static const enum item_kind kinds[] = {ITEM_PROBLEM, ITEM_ALLOWED};
    size_t end = page->html.bytes + BYTES_OF_A_LIST, left_out = 0;

    if (!page->run->problems.count)
        return;
    page_open_section(page, "problems", "Problems", page->run->problems.count);
    markup_open(&page->html, "ul", "card rows");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        VEC_EACH (const struct item, item, &page->summary->items[kinds[i]]) {
            if (page->html.bytes < end)
                put_item(page, item);
            else
                left_out++;
        }
    }
    markup_close(&page->html);
    page_left_out(page, left_out, "problem");
    markup_close(&page->html);
}

static void put_status(struct page *page, const struct check *check, bool is_unproven)
{
    static const enum tone tones[CHECK_STATUS_COUNT] = {TONE_GOOD, TONE_DOUBTFUL, TONE_BAD,
                                                        TONE_DOUBTFUL};
    /* That a finding is unchecked, or a test is new, is no good news. */
    bool is_note = check->kind == CHECK_BASELINE && check->status == CHECK_PASS;

    buf_add(&page->html.text, str_of(is_unproven ? "unproven"
                                     : is_note   ? "note"
                                                 : check_status_names[check->status]));
    page_tag(page, is_unproven || is_note ? TONE_PLAIN : tones[check->status]);
}

static void put_check(struct page *page, const struct check *check)
{
    struct markup *html = &page->html;
    struct item limit = {ITEM_LIMIT, check};
    bool is_unproven = page->run->is_unproven && check->status == CHECK_PASS &&
                       (check->kind == CHECK_FINDINGS ||
                        (check->metric && metric_is_unproven(page->run, check->metric)));

    markup_open(html, "li", NULL);
    put_status(page, check, is_unproven);
    markup_open(html, "div", NULL);
    page_sentence(page, check->message);
    if (!is_unproven)
        put_gauge(html, check);
    if (check->status == CHECK_FAIL && next_step_advice(&limit)) {
        markup_leaf(html, "p", "next", next_step_advice(&limit));
        page_steps(page, next_steps_of_item(page->summary, &limit), true);
    }
    markup_close(html);
    markup_close(html);
}

void page_checks(struct page *page)
{
    static const enum check_status order[] = {CHECK_FAIL, CHECK_ERROR, CHECK_WARN, CHECK_PASS};
    size_t end = page->html.bytes + BYTES_OF_A_LIST, left_out = 0;

    page_open_section(page, "checks", "Checks", page->run->checks.count);
    markup_open(&page->html, "ul", "card rows");
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        VEC_EACH (const struct check, check, &page->run->checks) {
            if (check->status == order[i] && page->html.bytes < end)
                put_check(page, check);
            else
                left_out += check->status == order[i];
        }
    }
    markup_close(&page->html);
    page_left_out(page, left_out, "check");
    markup_close(&page->html);
}
