#include "report/summary/next_step.h"

#include "base/text.h"
#include "report/summary/phrases.h"

enum { LONGEST_NAME = 250, LONGEST_COMMAND = 550, MOST_ENTRIES = 3 };

static bool has_stacks(const struct subject *subject)
{
    for (size_t i = 0; i < subject->figure_count; i++) {
        if (subject->figures[i].breakdown_count)
            return true;
    }
    return false;
}

static const char *advice_to_explain(const struct subject_figure *figure)
{
    for (size_t i = 0; figure->source && i < figure->source->tools.count; i++) {
        const struct tool *tool = figure->source->tools.items[i];

        if (catalog_owner(&(struct catalog){&tool, 1}, figure->metric))
            return tool->to_explain;
    }
    return NULL;
}

static const char *advice_on_rule(const struct check *check)
{
    const struct subject_figure *figure = check->figure_count ? check->figures[0] : NULL;

    if (check->is_minimum)
        return "Bring it back up, or lower the rule's min.";
    if (!check->is_increase)
        return "Reduce the largest share first, or raise the rule's max.";

    struct explanation explanation =
        figure ? figure_explain(figure, true) : (struct explanation){0};
    if (explanation.count)
        return explanation.is_growth
                   ? "See what changed in the code that grew most, or in what calls it."
                   : "The baseline has no stacks for it, so start at the code that holds most.";
    if (figure && !has_stacks(figure->subject) && advice_to_explain(figure))
        return advice_to_explain(figure);
    return "See what changed since the baseline; memgate diff OLD NEW compares two runs.";
}

const char *next_step_general_advice(const struct item *item)
{
    static const char *const by_kind[KIND_COUNT] = {
        [KIND_LEAK] = "Free this memory on every path that drops its last pointer, error paths "
                      "and early returns too.",
        [KIND_OOM] = "See what held the memory at that moment; use less, or raise the limit.",
        [KIND_ERROR] = "Mend the first error of a run first, as later ones often follow from it; "
                       "start at the blamed line.",
    };

    return item->listed ? by_kind[item->listed->finding->cause->kind]
                        : "Bring each back within its limit, or change its rule.";
}

const char *next_step_advice(const struct item *item)
{
    if (item->kind == ITEM_LIMIT)
        return item->check->metric ? advice_on_rule(item->check)
                                   : "Read the command's own output, and make it pass; until then "
                                     "nothing is accepted.";
    if (item->kind != ITEM_FINDING || !item->listed->finding->place_count)
        return NULL;

    const struct listed_finding *listed = item->listed;
    const char *own = listed->cause_count ? listed->causes->first->occurrence->cause->advice
                                          : listed->finding->cause->advice;
    return own ? own : next_step_general_advice(item);
}

static const struct subject *subject_of(const struct item *item)
{
    if (item->listed && item->listed->finding->place_count)
        return item->listed->finding->places->subject;
    return item->kind == ITEM_LIMIT && item->check->figure_count ? item->check->figures[0]->subject
                                                                 : NULL;
}

/* Of an item that has a subject. May be NULL. */
static const struct source *log_of(const struct item *item)
{
    return item->listed ? item->listed->finding->places->source : item->check->figures[0]->source;
}

static bool has_command(const struct item *item)
{
    const struct subject *subject = subject_of(item);

    return subject && subject->rerun && strlen(subject->rerun) <= LONGEST_COMMAND;
}

static bool can_accept(const struct item *item)
{
    return item->listed ? item->listed->finding->fails
                        : item->kind == ITEM_LIMIT && item->check->is_increase;
}

static bool is_fixed_limit(const struct item *item)
{
    return item->kind == ITEM_LIMIT && item->check && item->check->metric &&
           !item->check->is_increase;
}

/* The metric or the fingerprints that accept only this item. */
static void add_keys(struct buf *out, const struct item *item, const char *joint)
{
    if (item->check)
        buf_add(out, str_of(item->check->metric->name));
    for (const struct listed_finding *twin = item->listed; twin; twin = twin->twin)
        buf_printf(out, "%s%s", twin == item->listed ? "" : joint,
                   phrase_fingerprint(twin->finding).text);
}

static void add_accept_options(struct buf *out, const struct summary *summary,
                               const struct item *item)
{
    const struct run *run = summary->run;

    if (run->baseline_use == BASELINE_NONE) {
        buf_add(out, S("--accept --write-baseline memgate-baseline.json"));
    } else if (run->baseline_use == BASELINE_ABSENT) {
        buf_add(out, S("--accept"));
    } else {
        buf_add(out, S("--accept-only "));
        add_keys(out, item, " --accept-only ");
    }
    if (run->has_written_baseline) {
        buf_add(out, S(" --write-baseline"));
        text_add_shell_word(out, summary->baseline_file ? summary->baseline_file : "YOUR_BASELINE");
    }
}

/* Takes the code, if there is any. */
static void add_step(struct steps *steps, struct step step, struct buf *code)
{
    if (code) {
        step.code = arena_str(&steps->arena, buf_str(code)).ptr;
        buf_release(code);
    }
    steps->list[steps->count++] = step;
}

#define AS_THIS_JOB "With this job's build and options, run "

static void add_reproduction(struct steps *steps, const struct item *item, bool is_example)
{
    const struct subject *subject = subject_of(item);
    struct step step = {"Reproduce", is_example ? AS_THIS_JOB "its test, as in " : AS_THIS_JOB};
    struct buf text = {0};

    if (has_command(item)) {
        buf_add(&text, str_of(subject->rerun));
        steps->starts_with_command = true;
        add_step(steps, step, &text);
        return;
    }
    if (subject->is_test || !log_of(item)) {
        phrase_shortened(&text, subject->name, LONGEST_NAME);
    } else {
        buf_add(&text, S("what wrote "));
        phrase_place(&text, log_of(item)->name, 0);
    }
    step.before = text_format(&steps->arena, AS_THIS_JOB "%s again.", buf_cstr(&text));
    add_step(steps, step, NULL);
    buf_release(&text);
}

/* Without a baseline, the item may be NULL. It is an example if there are several failures. */
static void add_acceptance(struct steps *steps, const struct summary *summary,
                           const struct item *item, bool is_example)
{
    bool is_of_one = summary->run->baseline_use == BASELINE_USED &&
                     (!summary->accept_all || summary->accept_only);
    const char *condition = !item         ? "To make this run the baseline"
                            : !is_example ? "If it is intended"
                            : is_of_one   ? "If one is intended"
                                          : "If all are intended";
    const char *how = !summary->accept_all ? "run memgate with "
                      : is_of_one          ? summary->accept_only
                                           : summary->accept_all;
    struct step step = {"Accept", text_format(&steps->arena, "%s, %s%s", condition, how,
                                              summary->accept_all && !is_of_one ? "." : "")};
    struct buf code = {0};

    if (!summary->accept_all)
        add_accept_options(&code, summary, item);
    else if (is_of_one)
        add_keys(&code, item, " ");
    if (!summary->accept_all && is_of_one && is_example)
        step.after = " (or --accept for all)";
    add_step(steps, step, code.len ? &code : NULL);
}

static bool has_entries(const struct item *item)
{
    return item->check && item->check->accept_entries.count;
}

/* A pull request cannot give options, but it can change the policy. */
static void add_raise(struct steps *steps, const struct item *items, size_t item_count)
{
    struct step step = {"Raise",
                        "Or let it rise in this change; add to memgate.yml: ", .is_yaml = true};
    struct buf code = {0};
    size_t count = 0;

    for (size_t i = 0; i < item_count; i++) {
        struct names entries = items[i].check->accept_entries;

        for (size_t k = 0; k < entries.count; k++) {
            if (count++ < MOST_ENTRIES)
                buf_printf(&code, "%s%s", code.len ? ", " : "accept: [", entries.items[k]);
        }
    }
    buf_add_char(&code, ']');
    if (count > MOST_ENTRIES)
        step.after =
            text_format(&steps->arena, " (results.json has %zu more)", count - MOST_ENTRIES);
    add_step(steps, step, &code);
}

static void add_suppression(struct steps *steps, const struct item *item, bool is_example)
{
    struct buf code = {0};

    buf_add(&code, S("suppress: ["));
    for (const struct listed_finding *twin = item->listed; twin; twin = twin->twin) {
        buf_add(&code, S("{fingerprint: \""));
        buf_add(&code, str_of(phrase_fingerprint(twin->finding).text));
        buf_add(&code, twin->twin ? S("\", reason: say why}, ") : S("\", reason: say why}]"));
    }
    add_step(steps,
             (struct step){"Suppress",
                           is_example ? "Add its fingerprint to memgate.yml, as in "
                                      : "Add to memgate.yml: ",
                           .is_yaml = true},
             &code);
}

/* The subject that died of it, unless an accepted OOM of that one is no problem; or NULL. */
static const struct subject *victim_at(const struct place *place)
{
    const struct cause *cause = place->occurrence->cause;
    const struct subject *subject = place->subject;

    if (!place->occurrence->is_fatal || !subject || subject->outcome != OUTCOME_CUT_SHORT ||
        (cause->kind == KIND_OOM && !cause_is_of_checker(cause) && !subject->is_test))
        return NULL;
    return subject->process ? subject->process : subject;
}

/* A crash cannot be accepted or suppressed in silence. Adds no step if the item caused none. */
static void add_allowance(struct steps *steps, const struct item *item, bool is_example)
{
    const struct finding *finding = item->listed->finding;
    struct step step = {"Allow",
                        is_example ? "Accepting or suppressing a crash also needs, as in "
                                   : "It is a crash, so either also needs in memgate.yml: ",
                        .is_yaml = true};
    struct buf code = {0};
    struct map named = {0};

    for (size_t i = 0; i < finding->place_count; i++) {
        const struct subject *victim = victim_at(&finding->places[i]);

        if (!victim || !map_add(&named, (uintptr_t)victim) || named.count > MOST_ENTRIES)
            continue;
        buf_add(&code, code.len ? S(", ") : S("allow: [{problem: inconclusive, subjects: ["));
        text_add_yaml(&code, victim->name);
    }
    if (named.count > MOST_ENTRIES)
        step.after =
            text_format(&steps->arena, " (and %zu more names)", named.count - MOST_ENTRIES);
    if (named.count) {
        buf_add(&code, S("]}]"));
        add_step(steps, step, &code);
    }
    map_release(&named);
}

#define FIXED_LIMIT "A max or a min cannot be accepted; change its rule."

struct steps next_steps_of_item(const struct summary *summary, const struct item *item)
{
    struct steps steps = {0};

    if (subject_of(item))
        add_reproduction(&steps, item, false);
    if (can_accept(item))
        add_acceptance(&steps, summary, item, false);
    else if (is_fixed_limit(item))
        add_step(&steps, (struct step){"Accept", FIXED_LIMIT}, NULL);
    else if (item->listed && item->listed->is_over_budget)
        add_step(&steps, (struct step){"Accept", "It passes when the limit that it broke does."},
                 NULL);
    if (has_entries(item))
        add_raise(&steps, item, 1);
    if (item->listed) {
        add_suppression(&steps, item, false);
        add_allowance(&steps, item, false);
    }
    return steps;
}

/* Findings are tried before limits, since every step serves them. */
static const struct item *first_failure(const struct summary *summary,
                                        bool (*suits)(const struct item *))
{
    for (enum item_kind kind = ITEM_FINDING; kind >= ITEM_LIMIT; kind--) {
        VEC_EACH (const struct item, item, &summary->items[kind]) {
            if (suits(item))
                return item;
        }
    }
    return NULL;
}

struct steps next_steps_of_all(const struct summary *summary)
{
    size_t findings = summary->items[ITEM_FINDING].count;
    size_t limits = summary->items[ITEM_LIMIT].count;
    bool has_several = findings + limits > 1;
    const struct item *to_run = first_failure(summary, has_command);
    const struct item *to_accept = first_failure(summary, can_accept);
    struct steps steps = {0};

    if (to_run)
        add_reproduction(&steps, to_run, has_several);
    if (to_accept || (summary->run->baseline_use == BASELINE_ABSENT &&
                      summary->run->verdict == VERDICT_INCOMPLETE))
        add_acceptance(&steps, summary, to_accept, has_several);
    if (first_failure(summary, has_entries))
        add_raise(&steps, summary->items[ITEM_LIMIT].items, limits);
    if (first_failure(summary, is_fixed_limit))
        add_step(&steps, (struct step){to_accept ? "Limits" : "Accept", FIXED_LIMIT}, NULL);
    if (findings)
        add_suppression(&steps, summary->items[ITEM_FINDING].items, findings > 1);
    for (size_t i = 0, count = steps.count; i < findings && steps.count == count; i++)
        add_allowance(&steps, &summary->items[ITEM_FINDING].items[i], findings > 1);
    return steps;
}

static void add_lines(struct buf *out, const struct steps *steps)
{
    for (const struct step *step = steps->list; step < steps->list + steps->count; step++) {
        const char *parts[] = {step->name, ": ", step->before, step->code, step->after, "\n"};

        for (size_t i = 0; i < COUNT_OF(parts); i++)
            buf_add(out, str_of(parts[i]));
    }
}

void next_steps_release(struct steps *steps)
{
    arena_release(&steps->arena);
}

void next_step_add_all(struct buf *out, const struct summary *summary, const struct item *item)
{
    struct steps steps = next_steps_of_item(summary, item);

    if (next_step_advice(item))
        buf_printf(out, "Next: %s\n", next_step_advice(item));
    add_lines(out, &steps);
    next_steps_release(&steps);
}
