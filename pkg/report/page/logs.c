/* Each log's analysis, and the list of all files. */
#include "report/page/charts.h"
#include "report/page/sections.h"
#include "report/summary/phrases.h"

#define BYTES_OF_ANALYSES (1280 * KIB)
#define BYTES_OF_LIST (256 * KIB)
enum { MOST_OPEN_LOGS = 4 };

static void add_contents(struct buf *text, const struct source *source)
{
    for (size_t i = 0; i < source->tools.count; i++)
        buf_printf(text, "%s%s", i ? ", " : "", source->tools.items[i]->title);
    if (source->skipped)
        buf_printf(text, "not a log: %s", source->skipped);
}

static bool is_linked(const struct page *page, const struct source *source)
{
    return map_get(&page->linked_logs, (uintptr_t)source) != MAP_ABSENT;
}

/* Links lead to a log's analysis if the page has it, and else to its row in the list. */
static void put_id(struct page *page, const struct source *source)
{
    size_t number = map_remove(&page->linked_logs, (uintptr_t)source);

    if (number != MAP_ABSENT)
        markup_attributef(&page->html, "id", "log-%zu", number);
}

static void put_analysis(struct page *page, const struct source *source, bool is_open, size_t end)
{
    struct markup *html = &page->html;
    size_t left_out = 0;

    markup_raw(html, "\n");
    markup_open(html, "details", "card log");
    if (is_open)
        markup_attribute(html, "open", "");
    markup_open(html, "summary", NULL);
    phrase_place(&html->text, source->name, 0);
    markup_leaf(html, "span", "title", " ");
    if (source != page->summary->overview) {
        add_contents(&html->text, source);
        buf_add(&html->text, S(" · "));
        markup_leaf(html, "span", "amount", units_bytes(source->bytes).text);
    }
    markup_close(html);
    markup_open(html, "div", "body");
    put_id(page, source);
    VEC_EACH (struct table *const, table, &source->tables) {
        if ((*table)->repeat || html->bytes > end)
            left_out++;
        else if ((*table)->cells.count)
            page_table(page, *table);
    }
    page_left_out(page, left_out, "table");
    markup_close(html);
    markup_close(html);
}

static void put_list(struct page *page)
{
    struct markup *html = &page->html;
    size_t end = html->bytes + BYTES_OF_LIST, left_out = 0;

    markup_open(html, "details", "card");
    markup_open(html, "summary", NULL);
    markup_leaf(html, "span", "title", "Every file that was read");
    markup_close(html);
    markup_open(html, "div", "body");
    page_open_table(page, "Files");
    page_heading(page, "Name", false);
    page_heading(page, "Size", true);
    page_heading(page, "Holds", false);
    page_open_body(page);
    VEC_EACH (struct source *const, source, &page->run->sources) {
        if (html->bytes > end && !is_linked(page, *source)) {
            left_out++;
            continue;
        }
        page_open_row(page, NULL);
        put_id(page, *source);
        phrase_place(&html->text, (*source)->name, 0);
        page_text_cell(page, "code", NULL);
        buf_add(&html->text, str_of(units_bytes((*source)->bytes).text));
        page_number_cell(page, (double)(*source)->bytes);
        add_contents(&html->text, *source);
        page_text_cell(page, NULL, NULL);
        markup_close(html);
    }
    page_close_table(page);
    page_left_out(page, left_out, "file");
    markup_close(html);
    markup_close(html);
}

/* The logs of failing findings come first, so that they are the last to be left out. */
void page_logs(struct page *page)
{
    const struct summary *summary = page->summary;
    size_t end = page->html.bytes + BYTES_OF_ANALYSES, shown = 0, left_out = 0;
    struct map failing = {0};

    VEC_EACH (const struct item, item, &summary->items[ITEM_FINDING]) {
        for (size_t i = 0; i < item->listed->finding->place_count; i++)
            map_add(&failing, (uintptr_t)item->listed->finding->places[i].source);
    }
    page_open_section(page, "logs", "Logs", run_count_logs(page->run, 0));
    if (summary->overview && summary->overview->tables.count)
        put_analysis(page, summary->overview, true, end);
    for (int fails = 1; fails >= 0; fails--) {
        VEC_EACH (struct source *const, source, &page->run->sources) {
            if (!(*source)->tables.count ||
                (map_get(&failing, (uintptr_t)*source) != MAP_ABSENT) != fails)
                continue;
            if (page->html.bytes > end)
                left_out++;
            else
                put_analysis(page, *source, shown++ < MOST_OPEN_LOGS && (fails || !failing.count),
                             end);
        }
    }
    page_left_out(page, left_out, "analysed log");
    put_list(page);
    markup_close(&page->html);
    map_release(&failing);
}
