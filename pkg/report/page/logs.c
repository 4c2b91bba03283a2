/* Each log's analysis, and the list of all files. */
#include "base/hash.h"
#include "report/page/charts.h"
#include "report/page/sections.h"
#include "report/summary/phrases.h"

#define BYTES_OF_ANALYSES (1280 * KIB)
#define BYTES_OF_LIST (256 * KIB)
/* So that one log leaves room for the others that fail. */
#define BYTES_OF_A_LOG (384 * KIB)
enum { MOST_OPEN_LOGS = 4, MOST_OPEN_FAILING_LOGS = 10 };

enum urgency { URGENCY_FAILS, URGENCY_DOUBTFUL, URGENCY_NONE, URGENCY_COUNT };

struct ranked_logs {
    VEC(const struct source *) lists[URGENCY_COUNT];
    struct map listed;
    struct map
        test_at; /* From a log and a line to the index of the test that has a figure there. */
};

static uint64_t place_key(const struct source *source, int64_t line)
{
    return hash_int((uintptr_t)source, (uint64_t)line);
}

static void rank(struct ranked_logs *logs, const struct source *source, enum urgency urgency)
{
    if (source && source->tables.count && map_add(&logs->listed, (uintptr_t)source))
        vec_push(&logs->lists[urgency], source);
}

static void rank_item(struct ranked_logs *logs, const struct item *item, enum urgency urgency)
{
    for (size_t i = 0; item->listed && i < item->listed->finding->place_count; i++)
        rank(logs, item->listed->finding->places[i].source, urgency);
    for (size_t i = 0; item->check && i < item->check->figure_count; i++)
        rank(logs, item->check->figures[i]->source, urgency);
    if (item->figure)
        rank(logs, item->figure->source, urgency);
}

/* In the summary's order, so that the logs of what fails are the last to be left out. */
static struct ranked_logs rank_logs(const struct summary *summary)
{
    const struct run *run = summary->run;
    struct ranked_logs logs = {0};

    for (enum item_kind kind = ITEM_LIMIT; kind < ITEM_KIND_COUNT; kind++) {
        VEC_EACH (const struct item, item, &summary->items[kind])
            rank_item(&logs, item, kind <= ITEM_FINDING ? URGENCY_FAILS : URGENCY_DOUBTFUL);
    }
    VEC_EACH (struct source *const, source, &run->sources)
        rank(&logs, *source, (*source)->problems.count ? URGENCY_DOUBTFUL : URGENCY_NONE);
    for (size_t i = 0; logs.listed.count && i < run->subjects.count; i++) {
        const struct subject *subject = run->subjects.items[i];

        for (size_t k = 0; subject->is_test && k < subject->figure_count; k++)
            map_put(&logs.test_at, place_key(subject->figures[k].source, subject->figures[k].line),
                    i);
    }
    return logs;
}

/* A profiler knows only the command, so the chart of a test's profile takes the test's name. */
static const char *test_of(const struct page *page, const struct ranked_logs *logs,
                           const struct source *source, const struct table *table)
{
    size_t test = map_get(&logs->test_at, place_key(source, table->line));

    return test == MAP_ABSENT ? NULL : page->run->subjects.items[test]->name;
}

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

static void put_analysis(struct page *page, const struct ranked_logs *logs,
                         const struct source *source, bool is_open)
{
    struct markup *html = &page->html;
    size_t end = html->bytes + BYTES_OF_A_LOG, left_out = 0;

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
    /* The charts over time come first, since they show the whole log at a glance. */
    for (int is_over_time = 1; is_over_time >= 0; is_over_time--) {
        VEC_EACH (struct table *const, table, &source->tables) {
            if (chart_is_over_time((*table)->kind->chart) != is_over_time)
                continue;
            if ((*table)->repeat || html->bytes > end)
                left_out++;
            else if ((*table)->cells.count)
                page_table(page, *table, test_of(page, logs, source, *table));
        }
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

void page_logs(struct page *page)
{
    const struct summary *summary = page->summary;
    struct ranked_logs logs = rank_logs(summary);
    bool has_failing = logs.lists[URGENCY_FAILS].count;
    size_t end = page->html.bytes + BYTES_OF_ANALYSES, shown = 0, left_out = 0;

    page_open_section(page, "logs", "Logs", run_count_logs(page->run, 0));
    if (summary->overview && summary->overview->tables.count)
        put_analysis(page, &logs, summary->overview, true);
    for (enum urgency urgency = 0; urgency < URGENCY_COUNT; urgency++) {
        size_t most_open = urgency == URGENCY_FAILS ? MOST_OPEN_FAILING_LOGS
                           : has_failing            ? 0
                                                    : MOST_OPEN_LOGS;

        VEC_EACH (const struct source *const, source, &logs.lists[urgency]) {
            if (page->html.bytes > end)
                left_out++;
            else
                put_analysis(page, &logs, *source, shown++ < most_open);
        }
        vec_release(&logs.lists[urgency]);
    }
    page_left_out(page, left_out, "analysed log");
    put_list(page);
    markup_close(&page->html);
    map_release(&logs.listed);
    map_release(&logs.test_at);
}
