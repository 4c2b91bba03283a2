#include "report/formats/console.h"

#include "report/summary/failure_groups.h"
#include "report/summary/item.h"
#include "report/summary/next_step.h"
#include "report/summary/phrases.h"

enum { WIDTH = 100, SHORTEST_LINE = 56, LONGEST_PARAGRAPH = 700, LONGEST_TITLE = 72 };
enum { FEW_FINDINGS = 3, LINES_OF_FAILURES = 8, MOST_MORE_SUBJECTS = 2, MOST_CAUSES = 3 };

#define DETAIL "    "
#define CONTINUATION "      "

struct console {
    struct buf *out;
    const struct summary *summary;
    bool has_colour;
    struct buf text; /* Pending, until put_paragraph moves it. */
};

/* Of the last line of the output. */
static size_t column_of(const struct buf *out)
{
    str line = buf_str(out);

    str_cut_last(line, S("\n"), NULL, &line);
    return phrase_width(line);
}

static int rank_of_break(char before, str after)
{
    if (before == '.' || str_starts(after, S("←")))
        return 3;
    if (strchr(";:", before))
        return 2;
    return before == ',' || str_starts(after, S("("));
}

/*
 * The blank at which to end a line that starts in `column`, or the text's length. A sentence's end
 * is best, and a figure stays with its unit. Everything after `last` stays on one line.
 */
static size_t break_of(str text, size_t column, size_t last)
{
    size_t best = text.len;
    int best_rank = 0;

    if (column + phrase_width(text) <= WIDTH)
        return text.len;
    for (size_t i = 1; i < MIN(text.len, last); i++) {
        char before = text.ptr[i - 1];

        column += (before & 0xC0) != 0x80;
        if (column > WIDTH && best < text.len)
            break;
        if (text.ptr[i] != ' ' || (char_is_digit(before) && i + 1 < last))
            continue;

        int rank = column < SHORTEST_LINE ? 0 : rank_of_break(before, str_skip(text, i + 1));
        if (rank >= best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

/* Wraps the pending text, but for its last `whole` bytes, which are there to be copied. */
static void put_wrapped(struct console *console, size_t whole)
{
    for (str rest = buf_str(&console->text); rest.len;) {
        size_t end = break_of(rest, column_of(console->out), rest.len - MIN(whole, rest.len));

        buf_add(console->out, str_head(rest, end));
        rest = str_skip(rest, MIN(end + 1, rest.len));
        buf_add(console->out, rest.len ? S("\n" CONTINUATION) : S("\n"));
    }
    console->text.len = 0;
}

/* Nothing if no text is pending. */
static void put_paragraph(struct console *console, const char *start)
{
    struct buf shortened = {0};

    if (!console->text.len)
        return;
    phrase_shortened(&shortened, buf_cstr(&console->text), LONGEST_PARAGRAPH);
    buf_release(&console->text);
    console->text = shortened;
    buf_add(console->out, str_of(start));
    put_wrapped(console, 0);
}

/* Colours the label where it stands in the line that starts at `start`. Codes take no column. */
static void colour(struct console *console, size_t start, str label, enum tone tone)
{
    static const int codes[TONE_COUNT] = {39, 32, 33, 31};
    str before, after;
    struct buf coloured = {0};

    if (!console->has_colour ||
        !str_cut(str_skip(buf_str(console->out), start), label, &before, &after))
        return;
    buf_printf(&coloured, "%.*s\033[1;%dm%.*s\033[0m%.*s", STR_ARG(before), codes[tone],
               STR_ARG(label), STR_ARG(after));
    console->out->len = start;
    buf_add(console->out, buf_str(&coloured));
    buf_release(&coloured);
}

/* After the pending text, which is where it is. */
static void put_headline(struct console *console, const struct item *item, str end)
{
    size_t start = console->out->len;
    struct buf label = {0};

    buf_add(console->out, buf_str(&console->text));
    buf_add(console->out, console->text.len ? S(": ") : S(""));
    item_add_label(&label, item);
    buf_printf(console->out, "%s: ", buf_cstr(&label));
    console->text.len = 0;
    item_add_text(&console->text, item);
    buf_add(&console->text, end);
    put_paragraph(console, "");
    colour(console, start, buf_str(&label), item_tone(item));
    buf_release(&label);
}

/* Meson's build names "../a.c" from its own folder, which no terminal could link. */
static void add_blamed_place(struct buf *out, struct checkout *checkout, struct frame blame)
{
    const char *path =
        str_starts(str_of(blame.file), S("../")) ? checkout_path(checkout, blame.file) : NULL;

    blame.file = path ? path : blame.file;
    checkout_add_location(checkout, &blame, out);
}

static void put_limit(struct console *console, const struct item *item)
{
    const struct check *check = item->check;
    struct frame place = item_place_to_annotate(console->summary, item);

    if (place.file)
        checkout_add_location(console->summary->checkout, &place, &console->text);
    else if (check->figure_count && check->figures[0]->source)
        phrase_place(&console->text, check->figures[0]->source->name,
                     MAX(check->figures[0]->line, 1));
    put_headline(console, item, S(""));
    item_add_callers(&console->text, console->summary, item);
    put_paragraph(console, DETAIL "called by ");
    /* A rule's message tells of its worst subject. */
    for (size_t i = 1; i < MIN(check->figure_count, 1 + MOST_MORE_SUBJECTS); i++) {
        item_add_figure_and_part(&console->text, check->figures[i], check->is_increase);
        put_paragraph(console, DETAIL "Also: ");
    }
}

/* Where the block was freed and allocated, or what the other thread did. */
static void put_other_stacks(struct console *console, const struct cause *cause)
{
    for (size_t i = 0; i < cause->stack_count; i++) {
        const struct stack *stack = &cause->stacks[i];

        if (!stack->title || stack == cause_blamed_stack(cause))
            continue;
        buf_printf(&console->text, "%s: ", stack->title);
        if (!item_add_own_frames(&console->text, console->summary, cause, *stack))
            console->text.len = 0;
        put_paragraph(console, DETAIL);
    }
}

static void put_finding(struct console *console, const struct item *item, bool is_one_of_few)
{
    const struct listed_finding *listed = item->listed;
    const struct finding *finding = listed->finding;
    const struct frame *blame = &finding->cause->blame;
    struct buf *text = &console->text, sighting = {0};

    item_add_sighting(&sighting, console->summary->run, listed, blame->file);

    bool has_sighting = sighting.len;
    for (const struct listed_finding *twin = listed; twin; twin = twin->twin) {
        if (!twin->is_held)
            buf_printf(&sighting, " [%s]", phrase_fingerprint(twin->finding).text);
    }
    if (blame->file)
        add_blamed_place(text, console->summary->checkout, *blame);
    else if (finding->place_count)
        phrase_place(text, finding->places->source->name, finding->places->occurrence->line);
    put_headline(console, item, has_sighting ? S("") : buf_str(&sighting));
    item_add_callers(text, console->summary, item);
    put_paragraph(console, DETAIL "called by ");
    if (is_one_of_few)
        put_other_stacks(console, finding->cause);
    for (size_t i = 0; i < MIN(listed->cause_count, MOST_CAUSES); i++) {
        item_add_cause(text, listed, i);
        put_paragraph(console, DETAIL);
    }
    buf_add(text, has_sighting ? buf_str(&sighting) : S(""));
    put_paragraph(console, DETAIL);
    buf_add(text, str_of(is_one_of_few ? finding->remark : NULL));
    put_paragraph(console, DETAIL);
    buf_release(&sighting);
}

static void put_failures(struct console *console, const struct failure_groups *groups)
{
    bool has_few = console->summary->items[ITEM_FINDING].count <= FEW_FINDINGS;

    buf_add(console->out, groups->count ? S("\n") : S(""));
    for (const struct failure_group *group = groups->list; group < groups->list + groups->count;
         group++) {
        for (size_t i = 0; i < group->named_count; i++) {
            if (group->named[i]->check)
                put_limit(console, group->named[i]);
            else
                put_finding(console, group->named[i], has_few);
        }
        if (group->count > group->named_count)
            phrase_more(&console->text, group->count - group->named_count, group->noun);
        put_paragraph(console, "and ");
    }
    buf_add(console->out, groups->count ? S("\n") : S(""));
}

static void put_items(struct console *console, enum item_kind kind)
{
    bool makes_room = kind == ITEM_NOTE && console->summary->run->verdict == VERDICT_FAIL;
    size_t count = 0, most = makes_room ? 1 : item_most_shown(kind);

    VEC_EACH (const struct item, item, &console->summary->items[kind]) {
        /* A note that the baseline has is no news. */
        if ((!item->listed || !item->listed->finding->in_baseline) && count++ < most)
            put_headline(console, item, S(""));
    }
    if (count > most)
        phrase_more(&console->text, count - most, item_noun(kind));
    put_paragraph(console, "and ");
}

static void put_advice(struct console *console, const struct failure_groups *groups)
{
    if (groups->count > 1)
        buf_add(console->out, S("Next:\n"));
    for (const struct failure_group *group = groups->list; group < groups->list + groups->count;
         group++) {
        if (!group->advice)
            continue;
        if (groups->count > 1) {
            failure_group_add_name(&console->text, group, LONGEST_TITLE);
            buf_add(&console->text, S(": "));
        }
        buf_add(&console->text, str_of(group->advice));
        put_paragraph(console, groups->count > 1 ? "  For " : "Next: ");
    }
}

/* After the pending text come the policy's key and its entries, indented as the file needs them. */
static void put_entries(struct console *console, const struct step *step)
{
    str key, opening = {0}, entry, rest;
    struct buf gap = {0};

    console->text.len = str_trim(buf_str(&console->text)).len;
    put_wrapped(console, 0);
    str_cut(str_of(step->code), S(" ["), &key, &rest);
    str_take_suffix(&rest, S("]"));
    buf_printf(console->out, "%.*s\n", STR_ARG(key));
    /* All entries open alike. A test's name may hold "}, {" too. */
    str_cut(rest, S(" "), &opening, NULL);
    buf_printf(&gap, ", %.*s ", STR_ARG(opening));
    while (str_cut(rest, buf_str(&gap), &entry, NULL)) {
        buf_printf(console->out, "  - %.*s\n", STR_ARG(entry));
        rest = str_skip(rest, entry.len + S(", ").len);
    }
    buf_release(&gap);
    buf_printf(console->out, "  - %.*s\n", STR_ARG(rest));
    if (step->after)
        buf_printf(console->out, "  #%s\n", step->after);
}

static void put_steps(struct console *console)
{
    struct steps steps = next_steps_of_all(console->summary);
    const char *command = console->summary->command_line;

    /* A runner's own command would run the test without its checker. */
    bool skips_first = command && steps.starts_with_command &&
                       !str_starts(str_of(steps.list->code), S("memgate "));

    if (command && steps.count && (!steps.starts_with_command || skips_first)) {
        buf_printf(&console->text, "Reproduce: %s", command);
        put_wrapped(console, strlen(command));
    }
    for (const struct step *step = steps.list + skips_first; step < steps.list + steps.count;
         step++) {
        buf_printf(console->out, "%s: ", step->name);
        buf_add(&console->text, str_of(step->before));
        if (step->is_yaml &&
            phrase_width(S(CONTINUATION)) + phrase_width(str_of(step->code)) > WIDTH) {
            put_entries(console, step);
            continue;
        }
        buf_add(&console->text, str_of(step->code));
        buf_add(&console->text, str_of(step->after));
        put_wrapped(console, str_of(step->code).len + str_of(step->after).len);
    }
    next_steps_release(&steps);
}

/* A blank if the text fits on this line, and else a new line. */
static void put_space_for(struct console *console, str text)
{
    size_t column = column_of(console->out);

    if (column)
        buf_add_char(console->out, column + phrase_width(text) < WIDTH ? ' ' : '\n');
}

/* The line stays open. */
static void put_sentence(struct console *console, const char *sentence)
{
    if (!str_of(sentence).len)
        return;
    put_space_for(console, str_of(sentence));
    buf_add(&console->text, str_of(sentence));
    put_paragraph(console, "");
    console->out->len--;
}

static void put_verdict(struct console *console)
{
    static const char *const verdicts[VERDICT_COUNT] = {"PASS", "FAIL", "INCOMPLETE"};
    static const enum tone tones[VERDICT_COUNT] = {TONE_GOOD, TONE_BAD, TONE_DOUBTFUL};
    const struct run *run = console->summary->run;
    size_t start = console->out->len;

    buf_printf(&console->text, "memgate: %s. %s", verdicts[run->verdict],
               console->summary->headline);
    put_paragraph(console, "");
    console->out->len--;
    put_sentence(console, run->baseline_use == BASELINE_USED ? console->summary->changes : NULL);
    buf_add_char(console->out, '\n');
    colour(console, start, str_of(verdicts[run->verdict]), tones[run->verdict]);
}

/* Two lines as a rule: what was checked, and then what ran and where its reports are. */
static void put_closing(struct console *console, const char *folder)
{
    const struct summary *summary = console->summary;

    buf_add(&console->text, str_of(summary->leak_checks));
    put_paragraph(console, "");
    put_sentence(console, summary->input);
    put_sentence(console, summary->endings);
    buf_printf(&console->text, "Reports: %s", folder);
    put_space_for(console, buf_str(&console->text));
    put_wrapped(console, console->text.len);
}

void console_add_summary(struct buf *out, const struct summary *summary, const char *folder,
                         bool has_colour)
{
    struct console console = {out, summary, has_colour};
    struct failure_groups groups = failure_groups_of(summary, LINES_OF_FAILURES, 0);

    put_verdict(&console);
    put_items(&console, ITEM_NOTICE);
    put_failures(&console, &groups);
    for (enum item_kind kind = ITEM_PROBLEM; kind < ITEM_KIND_COUNT; kind++)
        put_items(&console, kind);
    buf_add(out, groups.count && !str_ends(buf_str(out), S("\n\n")) ? S("\n") : S(""));
    put_advice(&console, &groups);
    put_steps(&console);
    put_closing(&console, folder);
    buf_release(&console.text);
}

static void add_finding_in_full(struct buf *out, const struct run *run,
                                const struct listed_finding *listed, size_t most_frames)
{
    struct item item = item_of_finding(listed);
    struct buf lines = {0};

    buf_printf(out, "%s[%s] %s: ", out->len ? "\n" : "",
               finding_kind_names[listed->finding->cause->kind], listed->title);
    item_add_amount(out, listed);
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
