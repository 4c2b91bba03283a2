#include "report/summary/item.h"

#include "report/summary/phrases.h"

enum { LONGEST_TITLE = 200, LONGEST_NAME = 120, MOST_PLACES = 3, MOST_FIGURES = 5, MOST_PARTS = 3 };

enum tone item_tone(const struct item *item)
{
    if (item->listed) {
        const struct finding *finding = item->listed->finding;

        if (finding->fails || item->listed->is_over_budget)
            return TONE_BAD;
        if (finding->cause->kind == KIND_NOTE || finding->status == FINDING_KNOWN ||
            finding->status == FINDING_SUPPRESSED)
            return TONE_PLAIN;
        return finding->status == FINDING_FIXED ? TONE_GOOD : TONE_DOUBTFUL;
    }
    if (item->kind == ITEM_ALLOWED || (item->kind == ITEM_BASELINE && !item->check->status))
        return TONE_PLAIN;
    return item->kind == ITEM_LIMIT ? TONE_BAD : TONE_DOUBTFUL;
}

const char *item_noun(enum item_kind kind)
{
    static const char *const nouns[ITEM_KIND_COUNT] = {
        "notice",        "broken limit", "finding", "problem",        "warning",
        "baseline note", "note",         "rise",    "allowed problem"};

    return nouns[kind];
}

size_t item_most_shown(enum item_kind kind)
{
    static const size_t most[ITEM_KIND_COUNT] = {
        [ITEM_NOTICE] = 3, [ITEM_PROBLEM] = 3, [ITEM_WARNING] = 2, [ITEM_BASELINE] = 8,
        [ITEM_NOTE] = 3,   [ITEM_GROWTH] = 2,  [ITEM_ALLOWED] = 1};

    return most[kind];
}

void item_add_label(struct buf *out, const struct item *item)
{
    static const char *const labels[ITEM_KIND_COUNT] = {
        "Notice", "Limit", NULL, "Problem", "Warning", "Baseline", NULL, "Grew", "Allowed"};

    if (item->listed)
        phrase_standing(out, item->listed->finding);
    else if (item->kind == ITEM_LIMIT && !item->check->metric)
        buf_add(out, S("Failed"));
    else if (item->kind == ITEM_BASELINE && item->check->status)
        buf_add(out, str_of(labels[ITEM_WARNING]));
    else if (item->figure && item->figure->metric->combine == COMBINE_MIN)
        buf_add(out, S("Fell"));
    else
        buf_add(out, str_of(labels[item->kind]));
}

const char *item_owner_of(const struct subject_figure *figure)
{
    return strchr(figure->subject->name, '#') && figure->subject->naming == NAMED_BY_LOG &&
                   figure->source
               ? figure->source->short_name
               : figure->subject->name;
}

bool item_row_is_whole(const struct subject *subject, const struct subject_figure *figure)
{
    return !figure || !subject->more_alike;
}

bool item_needs_method(const struct subject_figure *figure)
{
    size_t count = 0;

    for (size_t i = 0; i < figure->subject->figure_count; i++)
        count += figure->subject->figures[i].metric == figure->metric;
    return count > 1 && figure->method;
}

void item_add_figure(struct buf *out, const struct subject_figure *figure, bool by_growth)
{
    const struct metric *metric = figure->metric;
    bool is_unproven = subject_figure_is_unproven(figure);

    phrase_shortened(out, item_owner_of(figure), LONGEST_NAME);
    if (item_needs_method(figure))
        buf_printf(out, " (%s)", figure->method);
    if (metric->verb && !is_unproven)
        buf_printf(out, " %s ", metric->verb);
    else
        buf_printf(out, ": %s is ", metric->name);
    phrase_value(out, metric, figure->value, is_unproven);
    if (!by_growth && figure->limit != NUMBER_NONE)
        buf_printf(out, ", and its limit is %s", metric_figure(metric, figure->limit).text);
    if (!by_growth || figure->accepted == NUMBER_NONE)
        return;
    buf_add(out, S(", "));
    phrase_change(out, metric, figure->value, figure->accepted, is_unproven);
    buf_printf(out, " against %s%s", figure->is_unmatched ? "the worst accepted, " : "",
               metric_figure(metric, figure->accepted).text);
}

static void add_part(struct buf *out, const struct explanation *explanation, size_t index)
{
    buf_printf(out, "%s%s in ", explanation->is_growth ? "+" : "",
               units_bytes(explanation->parts[index].bytes).text);
    phrase_shortened(out, explanation->parts[index].part->name, LONGEST_TITLE);
}

void item_add_figure_and_part(struct buf *out, const struct subject_figure *figure, bool by_growth)
{
    struct explanation explanation = figure_explain(figure, by_growth);

    item_add_figure(out, figure, by_growth);
    if (explanation.count) {
        buf_add(out, S(": "));
        add_part(out, &explanation, 0);
    }
}

/* A subject that is only named after its log adds nothing to the log's name. */
static bool is_named_by_log(const char *subject, const char *log)
{
    return !subject || str_ends(str_of(log), str_of(subject)) ||
           (strchr(subject, '.') && strstr(log, subject));
}

/* The subject and the log are named once, also when the message starts with one of them. */
static void add_problem(struct buf *out, const struct problem *problem)
{
    str message = str_of(problem->message);
    bool names_subject = !is_named_by_log(problem->subject, problem->source) &&
                         !str_starts(message, str_of(problem->subject));

    buf_printf(out, "%s: ", problem_kind_names[problem->kind]);
    if (names_subject) {
        phrase_shortened(out, problem->subject, LONGEST_NAME);
        buf_add(out, S(" ("));
    }
    if (names_subject || problem->line || !str_starts(message, str_of(problem->source))) {
        phrase_place(out, problem->source, problem->line);
        buf_add(out, names_subject ? S("): ") : S(": "));
    }
    buf_add(out, message);
}

void item_add_amount(struct buf *out, const struct listed_finding *listed)
{
    int64_t held_bytes = 0;

    phrase_amount(out, listed->finding);
    if (listed->finding->cause->is_indirect)
        buf_add(out, S(", held by another leak"));
    /* What follows another tool's twin is that one's. */
    for (listed = listed->twin; listed && listed->is_held; listed = listed->twin)
        held_bytes = number_add(held_bytes, listed->finding->total.bytes);
    if (held_bytes)
        buf_printf(out, ", holding %s more", units_bytes(held_bytes).text);
}

static void add_note(struct buf *out, const struct listed_finding *listed)
{
    const struct cause *cause = listed->finding->cause;

    phrase_shortened(out, listed->title, LONGEST_TITLE);
    buf_add(out, listed->subject_count ? S(" (") : S(""));
    item_add_subjects(out, listed);
    buf_add(out, listed->subject_count ? S(")") : S(""));
    buf_add(out, S(". "));
    if (cause->detail && !cause->found_by)
        buf_printf(out, "%s ", cause->detail);
    buf_add(out, str_of(cause->advice));
}

void item_add_text(struct buf *out, const struct item *item)
{
    if (item->check) {
        buf_add(out, str_of(item->check->message));
    } else if (item->kind == ITEM_NOTE) {
        add_note(out, item->listed);
    } else if (item->listed) {
        phrase_shortened(out, item->listed->title, LONGEST_TITLE);
        buf_add(out, S(", "));
        item_add_amount(out, item->listed);
    } else if (item->problem) {
        add_problem(out, item->problem);
    } else {
        item_add_figure_and_part(out, item->figure, true);
    }
}

void item_add_subjects(struct buf *out, const struct listed_finding *listed)
{
    const struct finding *finding = listed->finding;
    size_t count = finding->place_count ? listed->subject_count : finding->subjects.count;

    if (finding->place_count ? !finding->places->subject : !count)
        return;
    phrase_shortened(
        out, finding->place_count ? finding->places->subject->name : finding->subjects.items[0],
        LONGEST_NAME);
    if (count > 1)
        buf_printf(out, " and %s more", units_count((int64_t)count - 1).text);
}

void item_add_origin(struct buf *out, const struct summary *summary,
                     const struct listed_finding *listed)
{
    const struct finding *finding = listed->finding;

    if (finding->cause->blame.file) {
        buf_add(out, out->len ? S(" · ") : S(""));
        checkout_add_location(summary->checkout, &finding->cause->blame, out);
    }
    if (!finding->place_count && !finding->subjects.count)
        return;
    buf_add(out, out->len ? S(" · ") : S(""));
    if (!finding->place_count || finding->places->subject)
        item_add_subjects(out, listed);
    else
        phrase_place(out, finding->places->source->name, 0);
}

static bool is_older(const struct run *run, const struct finding *finding)
{
    return finding->since_run && finding->since_run != run->number && run->history.count;
}

void item_add_since(struct buf *out, const struct run *run, const struct finding *finding,
                    const char *joint)
{
    if (!is_older(run, finding))
        return;
    buf_add(out, str_of(joint));
    /* "Since" would claim that one which is gone is there. */
    buf_add(out, !finding->place_count              ? S("first seen in ")
                 : finding->status == FINDING_GROWN ? S("grown since ")
                                                    : S("since "));
    run_add_name(out, run, finding->since_run);
}

void item_add_sighting(struct buf *out, const struct run *run, const struct listed_finding *listed,
                       bool names_log)
{
    const struct place *place = listed->finding->places;
    size_t start = out->len;

    if (!listed->finding->place_count)
        return;

    bool names_subject =
        place->subject &&
        (listed->subject_count > 1 || !is_named_by_log(place->subject->name, place->source->name));
    buf_add(out, names_subject || names_log ? S("in ") : S(""));
    if (names_subject)
        item_add_subjects(out, listed);
    if (names_log) {
        buf_add(out, names_subject ? S(" (") : S(""));
        phrase_place(out, place->source->name, place->occurrence->line);
        buf_add(out, names_subject ? S(")") : S(""));
    }
    item_add_since(out, run, listed->finding, out->len > start ? ", " : "");
}

void item_add_where(struct buf *out, const struct summary *summary, const struct item *item)
{
    const struct finding *finding = item->listed ? item->listed->finding : NULL;

    if (!finding || !finding->place_count)
        return;
    if (finding->cause->blame.file) {
        buf_add(out, S("at "));
        checkout_add_location(summary->checkout, &finding->cause->blame, out);
        buf_add(out, S(", "));
    }
    item_add_sighting(out, summary->run, item->listed, true);
}

void item_add_cause(struct buf *out, const struct listed_finding *listed, size_t index)
{
    phrase_size(out, listed->finding, listed->causes[index].amount, false);
    buf_add(out, S(": "));
    phrase_shortened(out, listed->causes[index].name, LONGEST_TITLE);
}

void item_add_detail(struct buf *out, const struct finding *finding, const struct place *place)
{
    bool has_events = finding->cause->kind != KIND_LEAK && finding->total.count > 1;

    if (!finding->place_count) {
        buf_add(out, str_of(finding->cause->detail));
        return;
    }
    buf_add(out, str_of(place->occurrence->cause->detail));
    if (finding->place_count == 1 && !has_events)
        return;
    buf_add(out, S(" These figures are those "));
    if (place->subject && !is_named_by_log(place->subject->name, place->source->name)) {
        buf_add(out, S("in "));
        phrase_shortened(out, place->subject->name, LONGEST_NAME);
        buf_add(out, S(", "));
    }
    buf_add(out, S("at "));
    phrase_place(out, place->source->name, place->occurrence->line);
    buf_add(out, S("."));
}

static void add_line(struct buf *out, str label, const char *text)
{
    if (!text)
        return;
    buf_add(out, label);
    buf_add(out, str_of(text));
    buf_add_char(out, '\n');
}

static void add_places(struct buf *out, const struct finding *finding)
{
    for (size_t i = 0; i < MIN(finding->place_count, MOST_PLACES); i++) {
        const struct place *place = &finding->places[i];

        buf_add(out, S("Log: "));
        phrase_place(out, place->source->name, place->occurrence->line);
        if (place->subject && !is_named_by_log(place->subject->name, place->source->name)) {
            buf_add(out, S(", in "));
            phrase_shortened(out, place->subject->name, LONGEST_NAME);
        }
        buf_add_char(out, '\n');
    }
    if (finding->place_count > MOST_PLACES)
        buf_printf(out, "Log: and %zu more places\n", finding->place_count - MOST_PLACES);
}

static void add_finding_evidence(struct buf *out, const struct listed_finding *listed,
                                 size_t most_frames)
{
    const struct cause *cause = listed->finding->cause;

    for (size_t i = 0; i < MIN(listed->cause_count, MOST_NAMED_CAUSES); i++) {
        buf_add(out, S("Cause: "));
        item_add_cause(out, listed, i);
        buf_add_char(out, '\n');
    }
    if (cause->detail) {
        buf_add(out, S("What: "));
        item_add_detail(out, listed->finding, listed->finding->places);
        buf_add_char(out, '\n');
    }
    add_places(out, listed->finding);
    for (size_t i = 0; most_frames && i < cause->stack_count; i++) {
        buf_add(out, str_of(cause->stacks[i].title ? cause->stacks[i].title : "Stack"));
        buf_add(out, S(":\n"));
        phrase_frames(out, &cause->stacks[i], &cause->blame, most_frames);
    }
    add_line(out, S("Gate: "), listed->finding->remark);
    for (const struct listed_finding *twin = listed->twin; twin; twin = twin->twin) {
        if (twin->is_held)
            buf_printf(out, "It holds: %s\n", twin->title);
        else
            buf_printf(out, "Also reported by %s: %s\n", twin->finding->cause->tool->title,
                       twin->title);
        add_places(out, twin->finding);
    }
}

static void add_figure_evidence(struct buf *out, const struct run *run,
                                const struct subject_figure *figure, bool by_growth,
                                size_t most_frames)
{
    struct explanation explanation = figure_explain(figure, by_growth);

    buf_add(out, S("Subject: "));
    item_add_figure(out, figure, by_growth);
    if (figure->rising_since && figure->rising_since != run->number) {
        buf_add(out, S(", rising since "));
        run_add_name(out, run, figure->rising_since);
    }
    buf_add_char(out, '\n');
    for (size_t i = 0; i < MIN(explanation.count, MOST_PARTS); i++) {
        const struct part *part = explanation.parts[i].part;

        buf_add(out, explanation.is_growth ? S("Grew: ") : S("Holds: "));
        add_part(out, &explanation, i);
        buf_add_char(out, '\n');
        if (most_frames)
            phrase_frames(out, &part->stack, part_blame(part), most_frames);
    }
}

void item_add_evidence(struct buf *out, const struct run *run, const struct item *item,
                       size_t most_frames)
{
    size_t figures = item->check ? item->check->figure_count : 0;

    if (item->listed)
        add_finding_evidence(out, item->listed, most_frames);
    if (item->figure)
        add_figure_evidence(out, run, item->figure, true, most_frames);
    for (size_t i = 0; i < MIN(figures, MOST_FIGURES); i++)
        add_figure_evidence(out, run, item->check->figures[i], item->check->is_increase,
                            most_frames);
    if (figures > MOST_FIGURES)
        buf_printf(out, "Subject: and %zu more\n", figures - MOST_FIGURES);
}
