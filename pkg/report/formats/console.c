#include "report/formats/console.h"

#include "report/summary/failure_groups.h"
#include "report/summary/item.h"
#include "report/summary/next_step.h"
#include "report/summary/phrases.h"

enum { LONGEST_LINE = 420, FEW_FINDINGS = 3, LINES_OF_FAILURES = 13, MOST_MORE_SUBJECTS = 2 };

struct console {
    struct buf *out;
    const struct summary *summary;
    bool has_colour;
    struct buf text;
};

static void add_coloured(struct console *console, const char *label, enum tone tone)
{
    static const int codes[TONE_COUNT] = {39, 32, 33, 31};

    if (console->has_colour)
        buf_printf(console->out, "\033[1;%dm%s\033[0m", codes[tone], label);
    else
        buf_add(console->out, str_of(label));
}

/* Moves the console's text to the output. */
static void put_text(struct console *console, str before, str after)
{
    if (console->text.len) {
        buf_add(console->out, before);
        phrase_shortened(console->out, buf_cstr(&console->text), LONGEST_LINE);
        buf_add(console->out, after);
    }
    console->text.len = 0;
}

static void add_item(struct console *console, const struct item *item, bool is_one_of_few)
{
    const struct finding *finding = item->listed ? item->listed->finding : NULL;

    buf_add(&console->text, S("  "));
    item_add_label(&console->text, item);
    buf_add(&console->text, S(": "));
    add_coloured(console, buf_cstr(&console->text), item_tone(item));
    console->text.len = 0;
    item_add_text(&console->text, item);
    put_text(console, S(""), S(""));
    item_add_where(&console->text, console->summary, item);
    put_text(console, is_one_of_few ? S("\n      ") : S(", "), S(""));
    for (const struct listed_finding *twin = item->listed; twin; twin = twin->twin)
        buf_printf(console->out, " [%s]", phrase_fingerprint(twin->finding).text);
    buf_add_char(console->out, '\n');
    if (finding && is_one_of_few) {
        buf_add(&console->text, str_of(finding->remark));
        put_text(console, S("      "), S("\n"));
    }
    /* A rule's message tells of its worst subject. */
    for (size_t i = 1; item->check && i < MIN(item->check->figure_count, 1 + MOST_MORE_SUBJECTS);
         i++) {
        item_add_text(&console->text,
                      &(struct item){ITEM_GROWTH, .figure = item->check->figures[i]});
        put_text(console, S("      Also: "), S("\n"));
    }
}

static void add_items(struct console *console, enum item_kind kind)
{
    size_t count = console->summary->items[kind].count, shown = MIN(count, item_most_shown(kind));

    for (size_t i = 0; i < shown; i++)
        add_item(console, &console->summary->items[kind].items[i], false);
    if (count > shown)
        phrase_more(&console->text, count - shown, item_noun(kind));
    put_text(console, S("  and "), S("\n"));
}

static void add_failures(struct console *console)
{
    struct failure_groups groups = failure_groups_of(console->summary, LINES_OF_FAILURES, 0);
    bool has_few = console->summary->items[ITEM_FINDING].count <= FEW_FINDINGS;

    for (const struct failure_group *group = groups.list; group < groups.list + groups.count;
         group++) {
        for (size_t i = 0; i < group->named_count; i++)
            add_item(console, group->named[i], has_few);
        if (group->count > group->named_count)
            phrase_more(&console->text, group->count - group->named_count, group->noun);
        put_text(console, S("  and "), S("\n"));
        buf_add(&console->text, str_of(group->advice));
        put_text(console, group->is_mixed ? S("      Next, in general: ") : S("      Next: "),
                 S("\n"));
    }
}

static void add_metrics(struct console *console)
{
    const char *joint = "Metrics: ";

    VEC_EACH (const struct key_metric, key, &console->summary->metrics) {
        const struct metric *metric = key->figures->metric;

        if (!key->has_rule)
            continue;
        buf_printf(console->out, "%s%s ", joint, metric->name);
        phrase_value(console->out, metric, key->figures->value,
                     metric_is_unproven(console->summary->run, metric));
        if (key->limit != NUMBER_NONE)
            buf_printf(console->out, " (%s %s)", key->is_minimum ? "minimum" : "limit",
                       metric_figure(metric, key->limit).text);
        joint = ", ";
    }
    buf_add(console->out, *joint == ',' ? S(".\n") : S(""));
}

void console_add_summary(struct buf *out, const struct summary *summary, bool has_colour)
{
    static const char *const verdicts[VERDICT_COUNT] = {"PASS", "FAIL", "INCOMPLETE"};
    static const enum tone tones[VERDICT_COUNT] = {TONE_GOOD, TONE_BAD, TONE_DOUBTFUL};
    struct console console = {out, summary, has_colour};
    struct steps steps = next_steps_of_all(summary);

    buf_add(out, S("memgate: "));
    add_coloured(&console, verdicts[summary->run->verdict], tones[summary->run->verdict]);
    buf_printf(out, ". %s\n", summary->headline);
    add_items(&console, ITEM_NOTICE);
    add_failures(&console);
    for (enum item_kind kind = ITEM_PROBLEM; kind < ITEM_KIND_COUNT; kind++)
        add_items(&console, kind);
    next_steps_add_lines(out, &steps);
    next_steps_release(&steps);
    add_metrics(&console);
    if (summary->run->baseline_use == BASELINE_USED)
        buf_printf(out, "%s\n", summary->changes);
    buf_printf(out, "%s%s%s\n", summary->input, summary->outcomes ? " " : "",
               summary->outcomes ? summary->outcomes : "");
    buf_release(&console.text);
}

static void add_finding_in_full(struct buf *out, const struct run *run,
                                const struct listed_finding *listed, size_t most_frames)
{
    struct item item = item_of_finding(listed);
    struct buf lines = {0};

    buf_printf(out, "%s[%s] %s: ", out->len ? "\n" : "",
               finding_kind_names[listed->finding->cause->kind], listed->title);
    phrase_amount(out, listed->finding);
    buf_add_char(out, '\n');
    item_add_evidence(&lines, run, &item, most_frames);
    if (next_step_advice(&item))
        buf_printf(&lines, "Advice: %s\n", next_step_advice(&item));
    for (str rest = buf_str(&lines); rest.len; buf_add_char(out, '\n')) {
        buf_add(out, S("  "));
        buf_add(out, str_take_field(&rest, '\n'));
    }
    buf_release(&lines);
}

static void add_subjects(struct buf *out, const struct summary *summary, size_t most)
{
    if (!summary->outcomes)
        return;
    buf_printf(out, "%s\n", summary->outcomes);
    for (size_t i = 0; i < MIN(summary->subjects.count, most); i++) {
        const struct listed_subject *listed = &summary->subjects.items[i];

        buf_printf(out, "  %s: ", listed->subject->name);
        phrase_outcome(out, listed->subject);
        if (listed->finding_count) {
            buf_add(out, S(", "));
            phrase_counted(out, (int64_t)listed->finding_count, "finding");
        }
        buf_add_char(out, '\n');
    }
    if (summary->subjects.count > most)
        buf_printf(out, "  and %zu more; --verbose prints them\n", summary->subjects.count - most);
}

void console_add_findings(struct buf *out, const struct summary *summary, bool verbose)
{
    enum { MOST_FINDINGS = 200, MOST_FRAMES = 12, MOST_SUBJECTS = 20 };
    size_t count = summary->findings.count, shown = verbose ? count : MIN(count, MOST_FINDINGS);

    for (size_t i = 0; i < shown; i++)
        add_finding_in_full(out, summary->run, &summary->findings.items[i],
                            verbose ? SIZE_MAX : MOST_FRAMES);
    if (shown < count)
        buf_printf(out, "\nand %zu more findings; --verbose prints them\n", count - shown);
    buf_add(out, out->len ? S("\n") : S(""));
    add_subjects(out, summary, verbose ? SIZE_MAX : MOST_SUBJECTS);
    VEC_EACH (struct source *const, source, &summary->run->sources) {
        if (verbose && (*source)->skipped)
            buf_printf(out, "Skipped %s: %s\n", (*source)->name, (*source)->skipped);
        else if (verbose)
            buf_printf(out, "Read %s: %s\n", (*source)->name, units_bytes((*source)->bytes).text);
    }
    buf_printf(out, "%s\n", summary->input);
}
