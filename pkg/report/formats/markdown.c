#include "report/formats/markdown.h"

#include "base/sink.h"
#include "report/formats/job_log.h"
#include "report/reporter.h"
#include "report/summary/failure_groups.h"
#include "report/summary/item.h"
#include "report/summary/next_step.h"
#include "report/summary/phrases.h"

#define OPENING "<!-- memgate report -->\n"

/* Each list stops once it has passed its share of bytes. */
enum { ITEM_BYTES = 1800, FINDING_BYTES = 9000, DETAIL_BYTES = 9000, SUBJECT_BYTES = 2500 };
enum { LONGEST_TEXT = 600, LONGEST_DETAIL = 3000, MOST_FRAMES = 8, MOST_DETAILED = 10 };
enum { FEW_FINDINGS = 5, LINES_OF_FAILURES = 13, LONGEST_TITLE = 120 };

struct markdown {
    struct buf *out;
    const struct summary *summary;
    struct buf text; /* Plain, until `put` moves it. */
};

static bool is_word_char(str text, size_t at)
{
    return at < text.len && (char_is_letter(text.ptr[at]) || char_is_digit(text.ptr[at]));
}

static bool needs_escape(str text, size_t at)
{
    char c = text.ptr[at];

    if (c == '_')
        return !is_word_char(text, at - 1) || !is_word_char(text, at + 1);
    /* These two would start a link. */
    if (c == ':' || c == '.')
        return c == ':' ? str_starts(str_skip(text, at), S(":/"))
                        : str_ends(str_head(text, at), S("www"));
    return strchr("\\`*[]<>|&~#$", c);
}

/* Escapes the pending text, adds `markup`, and makes `next` the pending text. */
static void put(struct markdown *markdown, const char *markup, const char *next)
{
    struct buf shortened = {0};

    phrase_shortened(&shortened, buf_cstr(&markdown->text), LONGEST_TEXT);
    for (size_t i = 0; i < shortened.len; i++) {
        if (needs_escape(buf_str(&shortened), i))
            buf_add_char(markdown->out, '\\');
        buf_add_char(markdown->out, shortened.ptr[i]);
        /* No escape stops a mention or a mail link, but a word joiner does. */
        if (shortened.ptr[i] == '@')
            buf_add(markdown->out, S("\xE2\x81\xA0"));
    }
    buf_release(&shortened);
    buf_add(markdown->out, str_of(markup));
    buf_set(&markdown->text, str_of(next));
}

static void end_list(struct markdown *markdown, size_t left_out, const char *noun)
{
    put(markdown, "\n", NULL);
    if (!left_out)
        return;
    buf_add(markdown->out, S("\nAnd "));
    phrase_more(markdown->out, left_out, noun);
    buf_add(markdown->out, S("; results.json has them all.\n"));
}

/* The quotes are longer than any run of them in the code, which comes from a log. */
static void put_quoted(struct markdown *markdown, const char *code)
{
    size_t quotes = 1;

    put(markdown, "", NULL);
    if (!code)
        return;
    for (const char *at = code; *at; at++)
        quotes += *at == '`';
    buf_add_repeated(markdown->out, '`', quotes);
    phrase_shortened(markdown->out, code, LONGEST_TEXT);
    buf_add_repeated(markdown->out, '`', quotes);
}

static void put_advice(struct markdown *markdown, const struct failure_group *group)
{
    put(markdown, "\n- **Next**, for ", NULL);
    failure_group_add_name(&markdown->text, group, LONGEST_TITLE);
    put(markdown, ": ", group->advice);
}

static void put_to_do(struct markdown *markdown)
{
    struct failure_groups groups = failure_groups_of(markdown->summary, LINES_OF_FAILURES, 0);
    struct steps steps = next_steps_of_all(markdown->summary);

    if (groups.count)
        put(markdown, "\n### What to do\n", NULL);
    for (size_t i = 0; i < groups.count; i++) {
        if (groups.list[i].advice)
            put_advice(markdown, &groups.list[i]);
    }
    for (const struct step *step = steps.list; step < steps.list + steps.count; step++) {
        put(markdown, "\n- **", step->name);
        put(markdown, ":** ", step->before);
        put_quoted(markdown, step->code);
        put(markdown, "", step->after);
    }
    put(markdown, groups.count ? "\n" : "", NULL);
    next_steps_release(&steps);
}

static void put_items(struct markdown *markdown, enum item_kind kind)
{
    size_t start = markdown->out->len, shown = 0, count = markdown->summary->items[kind].count;

    for (; shown < count && markdown->out->len - start < ITEM_BYTES; shown++) {
        const struct item *item = &markdown->summary->items[kind].items[shown];

        put(markdown, "\n- **", NULL);
        item_add_label(&markdown->text, item);
        put(markdown, ":** ", NULL);
        item_add_text(&markdown->text, item);
        put(markdown, "", NULL);
    }
    if (count)
        end_list(markdown, count - shown, item_noun(kind));
}

static void put_code(struct markdown *markdown, const struct frame *frame)
{
    struct buf link = {0};
    bool has_link = checkout_add_link(markdown->summary->checkout, frame, &link) &&
                    link.len < LONGEST_TEXT && !strpbrk(buf_cstr(&link), " ()<>|\\");

    put(markdown, has_link ? " | [" : " | ", NULL);
    checkout_add_location(markdown->summary->checkout, frame, &markdown->text);
    put(markdown, "", NULL);
    if (has_link)
        buf_printf(markdown->out, "](%s)", link.ptr);
    buf_release(&link);
}

static void put_finding(struct markdown *markdown, const struct listed_finding *listed)
{
    const struct finding *finding = listed->finding;
    struct item item = item_of_finding(listed);
    bool is_urgent = item_tone(&item) == TONE_BAD;

    put(markdown, is_urgent ? "\n| **" : "\n| ", NULL);
    phrase_standing(&markdown->text, finding);
    put(markdown, is_urgent ? "** | " : " | ", listed->title);
    for (size_t i = 0; i < MIN(listed->cause_count, MOST_NAMED_CAUSES); i++) {
        put(markdown, "<br>", NULL);
        item_add_cause(&markdown->text, listed, i);
    }
    if (finding->remark)
        put(markdown, "<br>", finding->remark);
    for (const struct listed_finding *twin = listed; twin; twin = twin->twin) {
        put(markdown, twin == listed ? "<br>" : " ", NULL);
        put_quoted(markdown, phrase_fingerprint(twin->finding).text);
    }
    put(markdown, " | ", NULL);
    item_add_amount(&markdown->text, listed);
    item_add_since(&markdown->text, markdown->summary->run, finding, ", ");
    put_code(markdown, &finding->cause->blame);
    put(markdown, " | ", NULL);
    item_add_subjects(&markdown->text, listed);
    put(markdown, " | ", NULL);
    if (finding->place_count)
        phrase_place(&markdown->text, finding->places->source->name,
                     finding->places->occurrence->line);
    put(markdown, " |", NULL);
}

static bool has_row(const struct listed_finding *listed)
{
    struct item item = item_of_finding(listed);

    return item_tone(&item) != TONE_PLAIN;
}

static void put_findings(struct markdown *markdown)
{
    size_t start = markdown->out->len, left_out = 0;

    VEC_EACH (const struct listed_finding, listed, &markdown->summary->findings) {
        if (!has_row(listed))
            continue;
        if (markdown->out->len - start > FINDING_BYTES) {
            left_out++;
            continue;
        }
        if (markdown->out->len == start)
            put(markdown,
                "\n| | Finding | Size | Code | Subject | Log |\n|---|---|---|---|---|---|", NULL);
        put_finding(markdown, listed);
    }
    if (markdown->out->len > start)
        end_list(markdown, left_out, "finding");
}

/* Every line in the fence starts with our own words, so none can close it. */
static void put_detail(struct markdown *markdown, const struct item *item)
{
    struct buf *text = &markdown->text;

    item_add_label(text, item);
    buf_add(text, S(": "));
    item_add_text(text, item);
    buf_add_char(text, '\n');
    item_add_evidence(text, markdown->summary->run, item, MOST_FRAMES);
    text->len--;
    buf_add(markdown->out, S("\n```text\n"));
    phrase_shortened(markdown->out, buf_cstr(text), LONGEST_DETAIL);
    buf_set(text, S("\n\n"));
    next_step_add_all(text, markdown->summary, item);
    text->len--;
    phrase_shortened(markdown->out, buf_cstr(text), LONGEST_DETAIL);
    buf_add(markdown->out, S("\n```\n"));
    text->len = 0;
}

static void put_details(struct markdown *markdown)
{
    size_t start = markdown->out->len, shown = 0;

    for (enum item_kind kind = ITEM_LIMIT; kind <= ITEM_FINDING; kind++) {
        VEC_EACH (const struct item, item, &markdown->summary->items[kind]) {
            if (shown == MOST_DETAILED || markdown->out->len - start > DETAIL_BYTES)
                break;
            if (item->check && !item->check->figure_count)
                continue;
            if (!shown++)
                put(markdown, "\n<details><summary>Stacks, and the steps for each</summary>\n",
                    NULL);
            put_detail(markdown, item);
        }
    }
    put(markdown, shown ? "\n</details>\n" : "", NULL);
}

/* A long table would push the advice off the first screen. */
static void put_failures(struct markdown *markdown)
{
    size_t rows = 0;

    VEC_EACH (const struct listed_finding, listed, &markdown->summary->findings)
        rows += has_row(listed);
    put_items(markdown, ITEM_LIMIT);
    if (rows > FEW_FINDINGS)
        put_to_do(markdown);
    put_findings(markdown);
    if (rows <= FEW_FINDINGS)
        put_to_do(markdown);
    put_details(markdown);
}

static void put_metrics(struct markdown *markdown)
{
    const struct run *run = markdown->summary->run;
    bool has_baseline = run->baseline_use == BASELINE_USED;

    buf_printf(markdown->out, "\n| Metric | This run | Limit |%s\n|---|--:|--:|%s\n",
               has_baseline ? " Baseline | Change |" : "", has_baseline ? "--:|--:|" : "");
    VEC_EACH (const struct key_metric, key, &markdown->summary->metrics) {
        const struct run_metric *figures = key->figures;

        buf_printf(markdown->out, "| `%s` | ", figures->metric->name);
        item_add_total(&markdown->text, markdown->summary, figures);
        put(markdown, " | ", key->is_minimum ? "minimum " : NULL);
        phrase_value(&markdown->text, figures->metric, key->limit, false);
        if (has_baseline) {
            put(markdown, " | ", NULL);
            phrase_value(&markdown->text, figures->metric, figures->accepted, false);
            put(markdown, " | ", NULL);
            item_add_total_change(&markdown->text, markdown->summary, figures);
        }
        put(markdown, " |\n", NULL);
    }
}

static void put_subjects(struct markdown *markdown)
{
    const struct summary *summary = markdown->summary;
    size_t start = markdown->out->len, shown = 0;

    if (!summary->subjects.count)
        return;
    put(markdown,
        "\n<details><summary>Subjects</summary>\n\n| Subject | Outcome | Findings |\n|---|---|--:|",
        NULL);
    for (; shown < summary->subjects.count && markdown->out->len - start < SUBJECT_BYTES; shown++) {
        const struct listed_subject *listed = &summary->subjects.items[shown];

        put(markdown, "\n| ", listed->subject->name);
        put(markdown, " | ", NULL);
        phrase_outcome(&markdown->text, listed->subject);
        put(markdown, " | ", units_count((int64_t)listed->finding_count).text);
        put(markdown, " |", NULL);
    }
    end_list(markdown, summary->subjects.count - shown, "subject");
    put(markdown, "\n</details>\n", NULL);
}

void markdown_render(struct buf *out, const struct summary *summary)
{
    static const char *const headings[VERDICT_COUNT] = {"✅ memgate: pass", "❌ memgate: fail",
                                                        "⚠️ memgate: incomplete"};
    struct markdown markdown = {out, summary};

    buf_printf(out, OPENING "## %s", headings[summary->run->verdict]);
    put(&markdown, summary->run->label ? " · " : "", summary->run->label);
    put(&markdown, "\n", NULL);
    put_items(&markdown, ITEM_NOTICE);
    put(&markdown, "\n**", summary->headline);
    put(&markdown, "** ", summary->changes);
    put(&markdown, " ", summary->input);
    put(&markdown, summary->outcomes ? " " : "", summary->outcomes);
    put(&markdown, "\n", NULL);
    put_failures(&markdown);
    for (enum item_kind kind = ITEM_PROBLEM; kind < ITEM_KIND_COUNT; kind++)
        put_items(&markdown, kind);
    put_metrics(&markdown);
    put_subjects(&markdown);
    job_log_make_inert(out);
    buf_release(&markdown.text);
}

static bool write_markdown(const struct summary *summary, const char *path, struct error *err)
{
    struct sink sink;

    sink_open(&sink, path);
    markdown_render(&sink.buf, summary);
    return sink_close(&sink, err);
}

const struct reporter markdown_reporter = {"markdown", {{"summary.md", OPENING, write_markdown}}};
