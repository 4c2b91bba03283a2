/* summary.md, for job summaries and pull-request comments. */
#include "report/report.h"
#include "report/words.h"

/* Each list stops at its share of bytes, so that the whole fits a comment's 65,536 characters. */
enum { CHECK_BYTES = 8000, FINDING_BYTES = 12000, DETAIL_BYTES = 10000, PROBLEM_BYTES = 6000 };
enum { LONGEST_TEXT = 700, MOST_FRAMES = 8, MOST_DETAILED = 10 };

struct summary {
    struct buf *out;
    struct buf text; /* Plain, until put_text moves it. */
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

static void put_text(struct summary *it)
{
    str text = buf_str(&it->text);

    for (size_t i = 0; i < text.len; i++) {
        if (needs_escape(text, i))
            buf_add_char(it->out, '\\');
        buf_add_char(it->out, text.ptr[i]);
        /* No escape stops a mention or a mail link, but a word joiner does. */
        if (text.ptr[i] == '@')
            buf_add(it->out, S("\xE2\x81\xA0"));
    }
    it->text.len = 0;
}

static void put(struct summary *it, const char *markup, const char *text)
{
    put_text(it);
    buf_add(it->out, str_of(markup));
    words_shortened(&it->text, text, LONGEST_TEXT);
}

static void put_rest(struct summary *it, size_t count, const char *noun)
{
    put(it, "\n", NULL);
    if (count)
        buf_printf(it->out, "\nAnd %s more %s%s; results.json has them all.\n",
                   units_count((int64_t)count).text, noun, text_plural((int64_t)count));
}

static void put_checks(struct summary *it, const struct run *run)
{
    size_t start = it->out->len, left_out = 0;

    for (enum check_status status = CHECK_FAIL; status > CHECK_PASS; status--) {
        VEC_EACH (const struct check, check, &run->checks) {
            if (check->status != status || check_sums_up(check))
                continue;
            if (it->out->len - start > CHECK_BYTES)
                left_out++;
            else
                put(it, status == CHECK_FAIL ? "\n- **Limit:** " : "\n- **Warning:** ",
                    check->message);
        }
    }
    if (it->out->len > start)
        put_rest(it, left_out, "check");
}

static void put_totals(struct summary *it, const struct run *run)
{
    bool has_baseline = run->baseline_use == BASELINE_USED;

    buf_printf(it->out, "\n| Metric | This run |%s\n|---|--:|%s\n",
               has_baseline ? " Baseline |" : "", has_baseline ? "--:|" : "");
    VEC_EACH (const struct run_metric, each, &run->metrics) {
        if (each->metric->total == KIND_NOTE ? catalog_owner(run->catalog, each->metric) != NULL
                                             : !each->value && each->accepted <= 0)
            continue;
        buf_printf(it->out, "| `%s` | %s |", each->metric->name,
                   metric_figure(each->metric, each->value).text);
        if (has_baseline)
            buf_printf(it->out, " %s |",
                       each->accepted < 0 ? "" : metric_figure(each->metric, each->accepted).text);
        buf_add_char(it->out, '\n');
    }
}

static bool is_news(const struct finding *finding)
{
    return finding->cause->kind != KIND_NOTE && finding->status != FINDING_KNOWN &&
           finding->status != FINDING_SUPPRESSED;
}

static void put_findings(struct summary *it, const struct run *run)
{
    size_t start = it->out->len, left_out = 0;

    VEC_EACH (const struct finding, finding, &run->findings) {
        if (!is_news(finding) || (it->out->len - start > FINDING_BYTES && ++left_out))
            continue;
        if (it->out->len == start)
            put(it, "\n| | Finding | Size | Code | Log |\n|---|---|---|---|---|", NULL);
        put(it, finding->fails ? "\n| **" : "\n| ", NULL);
        words_standing(&it->text, finding);
        put(it, finding->fails ? "** | " : " | ", finding->cause->title);
        put(it, " | ", NULL);
        words_amount(&it->text, finding);
        put(it, " | ", NULL);
        words_location(&it->text, &finding->cause->blame);
        put(it, " | ", NULL);
        if (finding->place_count)
            words_place(&it->text, finding->places->source->name,
                        finding->places->occurrence->line);
        put(it, " |", NULL);
    }
    if (it->out->len > start)
        put_rest(it, left_out, "finding");
}

/* Every line in the fence starts with our own words, so none can close it. */
static void put_details(struct summary *it, const struct run *run)
{
    size_t start = it->out->len;

    for (size_t i = 0; i < MIN(run->findings.count, MOST_DETAILED); i++) {
        const struct finding *finding = &run->findings.items[i];

        if (!finding->fails || it->out->len - start > DETAIL_BYTES)
            break;
        if (!i)
            buf_add(it->out, S("\n<details><summary>Stacks, advice and suppressions</summary>\n"));
        buf_add(it->out, S("\n```text\nFinding: "));
        words_shortened(it->out, finding->cause->title, LONGEST_TEXT);
        buf_add_char(it->out, '\n');
        words_explanation(it->out, finding, MOST_FRAMES);
        buf_add(it->out, S("\n# To suppress it, add to memgate.yml:\n"));
        finding_add_suppression(it->out, finding);
        buf_add(it->out, S("```\n"));
    }
    if (it->out->len > start)
        buf_add(it->out, S("\n</details>\n"));
}

static void put_problems(struct summary *it, const struct run *run)
{
    size_t start = it->out->len, left_out = 0;

    if (!run->problems.count)
        return;
    put(it, "\n### Problems\n", NULL);
    VEC_EACH (const struct problem, problem, &run->problems) {
        if (it->out->len - start > PROBLEM_BYTES && ++left_out)
            continue;
        put(it, "\n- **", problem_kind_names[problem->kind]);
        put(it, problem->allowed ? "** (allowed) " : "** ", NULL);
        words_place(&it->text, problem->source, problem->line);
        put(it, ": ", problem->message);
    }
    put_rest(it, left_out, "problem");
}

void report_markdown(struct buf *out, const struct run *run)
{
    static const char *const headings[VERDICT_COUNT] = {"✅ memgate: pass", "❌ memgate: fail",
                                                        "⚠️ memgate: incomplete"};
    struct summary summary = {out}, *it = &summary;

    buf_printf(out, "<!-- memgate report -->\n## %s", headings[run->verdict]);
    put(it, run->label ? " · " : "", run->label);
    put(it, "\n\n**", NULL);
    words_headline(&it->text, run);
    put(it, "** ", NULL);
    words_changes(&it->text, run);
    VEC_EACH (const struct check, check, &run->checks) {
        if (!strcmp(check->name, "input"))
            put(it, " ", check->message);
    }
    put(it, "\n", NULL);
    put_checks(it, run);
    put_findings(it, run);
    put_details(it, run);
    put_problems(it, run);
    put_totals(it, run);
    buf_release(&it->text);
}
