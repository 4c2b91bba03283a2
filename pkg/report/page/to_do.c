/* The first screen: every kind of fault with its advice, and then the steps that serve them all. */
#include "report/page/sections.h"
#include "report/summary/phrases.h"

/* What a window of 800 pixels has room for, between the banner and the steps. */
enum {
    LINES = 21,
    ADVICE_WIDTH = 115,
    LINES_OF_A_NOTICE = 3,
    LONGEST_TITLE = 200,
    MOST_CAUSES = 2
};

struct failure_groups page_group_failures(const struct summary *summary)
{
    int notices = (int)MIN(summary->items[ITEM_NOTICE].count, item_most_shown(ITEM_NOTICE));

    return failure_groups_of(summary, LINES - notices * LINES_OF_A_NOTICE, ADVICE_WIDTH);
}

static void put_finding(struct page *page, const struct listed_finding *listed)
{
    struct markup *html = &page->html;

    markup_open(html, "span", "what");
    phrase_shortened(&html->text, listed->title, LONGEST_TITLE);
    page_link(page, phrase_fingerprint(listed->finding).text);
    markup_text(html, " ");
    item_add_origin(&html->text, page->summary, listed);
    buf_add(&html->text, html->text.len ? S(" · ") : S(""));
    if (!listed->cause_count)
        item_add_amount(&html->text, listed);
    for (size_t i = 0; i < MIN(listed->cause_count, MOST_CAUSES); i++) {
        buf_add(&html->text, i ? S("; ") : S(""));
        item_add_cause(&html->text, listed, i);
    }
    buf_add(&html->text, listed->cause_count > MOST_CAUSES ? S("; and more") : S(""));
    item_add_since(&html->text, page->run, listed->finding, " · ");
    markup_open(html, "span", "where");
    page_sentence(page, NULL);
    markup_close(html);
    markup_close(html);
}

static void put_limit(struct page *page, const struct item *item)
{
    markup_open(&page->html, "span", "message");
    page_sentence(page, item->check->message);
    markup_close(&page->html);
    if (page_figure_link(page, item))
        return;
    buf_add(&page->html.text, S("See the check"));
    page_link(page, "checks");
}

static void put_advice(struct page *page, const struct failure_group *group)
{
    struct markup *html = &page->html;

    markup_open(html, "p", "advice");
    markup_open(html, "strong", NULL);
    markup_text(html, group->is_mixed ? "In general" : "Next");
    if (group->count > group->named_count) {
        markup_text(html, ", also for ");
        phrase_more(&html->text, group->count - group->named_count, group->noun);
        buf_add(&html->text, S(" below"));
        page_link(page, group->named[0]->check ? "checks" : "findings");
    }
    markup_text(html, ": ");
    markup_close(html);
    buf_add(&html->text, str_of(group->advice));
    page_sentence(page, group->is_mixed ? " Open one for its own advice." : NULL);
    markup_close(html);
}

static void put_group(struct page *page, const struct failure_group *group)
{
    struct markup *html = &page->html;

    markup_open(html, "div", "fault");
    for (size_t i = 0; i < group->named_count; i++) {
        const struct item *item = group->named[i];

        markup_open(html, "p", "failure");
        item_add_label(&html->text, item);
        page_tag(page, TONE_BAD);
        if (item->listed)
            put_finding(page, item->listed);
        else
            put_limit(page, item);
        markup_close(html);
    }
    put_advice(page, group);
    markup_close(html);
}

void page_to_do(struct page *page)
{
    struct markup *html = &page->html;

    page_open_section(page, "to-do", "What to do", 0);
    /* A phone's first screen ends before the steps. */
    markup_open(html, "p", "quiet contents");
    markup_text(html, "Advice for each kind of fault, then ");
    buf_add(&html->text, S("how to reproduce, accept or suppress"));
    page_link(page, "steps");
    markup_text(html, ".");
    markup_close(html);
    markup_open(html, "div", "card fails");
    for (size_t i = 0; i < page->failures.count; i++)
        put_group(page, &page->failures.list[i]);
    markup_open(html, "div", NULL);
    markup_attribute(html, "id", "steps");
    page_steps(page, next_steps_of_all(page->summary), true);
    markup_close(html);
    markup_close(html);
    markup_close(html);
}
