/* report.html: the verdict and what to do first, and then the evidence. */
#include "base/template.h"
#include "base/version.h"
#include "report/page/sections.h"
#include "report/reporter.h"
#include "report/summary/phrases.h"

#define PROLOGUE "<!DOCTYPE html>\n<!-- memgate report -->\n"

static const char *const verdict_words[VERDICT_COUNT] = {"Pass", "Fail", "Incomplete"};

static void put_head(struct markup *html, const struct run *run)
{
    markup_open(html, "head", NULL);
    markup_raw(html, template_text("head.html").ptr);
    buf_printf(&html->text, "%s · memgate%s", verdict_words[run->verdict], run->label ? " · " : "");
    markup_leaf(html, "title", NULL, run->label);
    markup_open(html, "style", NULL);
    markup_raw(html, template_text("report.css").ptr);
    markup_close(html);
    markup_close(html);
}

static void put_navigation(struct page *page)
{
    const struct {
        const char *id, *title;
        bool exists;
    } sections[] = {
        {"findings", "Findings", page->run->findings.count},
        {"memory", "Memory", page->figures.cards.count},
        {"trends", "Trends", page->run->history.count},
        {"subjects", "Subjects", page->run->subjects.count},
        {"problems", "Problems", page->run->problems.count},
        {"logs", "Logs", true},
        {"checks", "Checks", true},
        {"metrics", "Metrics", true},
    };

    markup_open(&page->html, "nav", NULL);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (!sections[i].exists)
            continue;
        buf_add(&page->html.text, str_of(sections[i].title));
        page_link(page, sections[i].id);
        markup_text(&page->html, " ");
    }
    markup_close(&page->html);
}

/* The headline counts findings and a tile counts events, so each says which. */
static void put_tile(struct page *page, enum finding_kind kind, const struct run_metric *figures)
{
    static const char *const titles[KIND_COUNT] = {NULL, "Bytes leaked", "Times out of memory",
                                                   "Times an error occurred"};
    struct markup *html = &page->html;
    const struct summary *summary = page->summary;
    bool is_unproven = metric_is_unproven(page->run, figures->metric);

    markup_open(html, "div", "card");
    markup_leaf(html, "dt", NULL, titles[kind]);
    markup_open(html, "dd", NULL);
    item_add_total(&html->text, summary, figures);
    markup_leaf(html, "strong", NULL, " ");
    if (!item_is_unchecked(summary, figures))
        page_change(page, figures->metric, figures->value, figures->accepted, is_unproven);
    markup_close(html);
    if (summary->found[kind]) {
        buf_add(&html->text, S("in "));
        phrase_counted(&html->text, summary->found[kind], "finding");
        if (summary->failing[kind])
            buf_printf(&html->text, ", %s failing", units_count(summary->failing[kind]).text);
        markup_leaf(html, "dd", "quiet", NULL);
    }
    markup_close(html);
}

static void put_tiles(struct page *page)
{
    markup_open(&page->html, "dl", "tiles");
    for (enum finding_kind kind = KIND_LEAK; kind < KIND_COUNT; kind++) {
        VEC_EACH (const struct key_metric, key, &page->summary->metrics) {
            if (key->figures->metric == metric_total_of(kind))
                put_tile(page, kind, key->figures);
        }
    }
    markup_close(&page->html);
}

static void put_banner(struct page *page)
{
    struct markup *html = &page->html;
    const struct summary *summary = page->summary;

    markup_open(html, "header", verdict_names[page->run->verdict]);
    markup_open(html, "div", "top");
    buf_add(&html->text, page->run->label ? S("memgate · ") : S("memgate"));
    markup_leaf(html, "span", "brand", page->run->label);
    put_navigation(page);
    markup_close(html);
    page_items(page, ITEM_NOTICE, ITEM_NOTICE);
    markup_open(html, "h1", NULL);
    markup_leaf(html, "span", "verdict", verdict_words[page->run->verdict]);
    markup_text(html, " ");
    markup_text(html, summary->headline);
    markup_close(html);
    buf_printf(&html->text, "%s %s ", summary->changes, summary->input);
    markup_leaf(html, "p", NULL, summary->outcomes);
    markup_close(html);
}

static void put_sections(struct page *page)
{
    bool has_failing_findings = page->summary->items[ITEM_FINDING].count;

    if (page->failures.count)
        page_to_do(page);
    page_items(page, ITEM_PROBLEM, ITEM_ALLOWED);
    put_tiles(page);
    if (!has_failing_findings)
        page_figures(page);
    page_findings(page);
    if (has_failing_findings)
        page_figures(page);
    page_trends(page);
    page_subjects(page);
    page_problems(page);
    page_logs(page);
    page_checks(page);
    page_metrics(page);
}

static bool write_page(const struct summary *summary, const char *path, struct error *err)
{
    struct page page = {.summary = summary,
                        .run = summary->run,
                        .failures = page_group_failures(summary),
                        .figures = page_choose_figures(summary)};
    struct markup *html = &page.html;

    markup_start(html, path, PROLOGUE);
    markup_open(html, "html", NULL);
    markup_attribute(html, "lang", "en");
    put_head(html, summary->run);
    markup_open(html, "body", NULL);
    put_banner(&page);
    markup_open(html, "main", NULL);
    put_sections(&page);
    markup_close(html);
    markup_leaf(html, "footer", "quiet",
                "memgate " MEMGATE_VERSION ". Beside this page: results.json has every figure, and "
                "report.xlsx the tables.");
    markup_open(html, "script", NULL);
    markup_raw(html, template_text("report.js").ptr);
    markup_close(html);
    map_release(&page.linked_logs);
    map_release(&page.figures.index_of);
    vec_release(&page.figures.cards);
    return markup_finish(html, err);
}

/* Jenkins blocks the copy that the page holds, but lets it load this one. */
static bool write_stylesheet(const struct summary *summary, const char *path, struct error *err)
{
    struct sink sink;

    (void)summary;
    sink_open(&sink, path);
    buf_add(&sink.buf, template_text("report.css"));
    return sink_close(&sink, err);
}

const struct reporter html_reporter = {"html",
                                       {{"report.html", PROLOGUE, write_page},
                                        {"report.css", "/* memgate report */", write_stylesheet}}};
