#include "gate/rules/subject_limits.h"

#include "gate/rules/figure_sentence.h"
#include "gate/rules/noise.h"
#include "gate/rules/steps.h"

/* One subject's figure by one limit. */
struct ruling {
    struct subject_figure *figure;
    enum check_status status;
    int64_t limit, warn;
    int64_t base; /* What the rise is measured from. */
    size_t runs_in_a_row;
    const struct subject_facts *subject;
    bool may_be_older; /* Its climb was under way when the history begins. */
};

struct rulings {
    VEC(struct ruling) list;
    int64_t of_scope; /* The most that the baseline has within a narrow scope, or NUMBER_NONE. */
    int64_t unjudged; /* Figures that the baseline has nothing for. */
};

static struct ruling ruling_on_increase(struct judgement *judgement, const struct rule *rule,
                                        const struct subject_facts *subject,
                                        struct subject_figure *figure)
{
    struct ruling ruling = {figure, .limit = margin_limit(rule->max_increase, figure->accepted),
                            .warn = NUMBER_NONE, .base = figure->accepted};

    if (rule->max_increase.is_auto) {
        struct series series = judgement_series(judgement, figure);
        struct noise_verdict verdict = noise_judge(&series, figure->value);

        ruling = (struct ruling){figure,       CHECK_PASS,    verdict.limit,
                                 verdict.warn, verdict.level, verdict.runs_in_a_row};
    }
    ruling.limit = rule_least_limit(rule, ruling.base, ruling.limit);
    ruling.warn = rule_least_limit(rule, ruling.base, ruling.warn);
    ruling.status = rule_status(LIMIT_INCREASE, figure->value, ruling.limit, ruling.warn);
    if (ruling.status == CHECK_FAIL &&
        rises_accept(judgement, (struct rise){rule, subject, figure->accepted, figure->value})) {
        ruling.status = CHECK_PASS;
        ruling.limit = figure->value;
    }
    return ruling;
}

static struct ruling ruling_on_level(const struct rule *rule, enum limit_kind kind,
                                     struct subject_figure *figure)
{
    struct ruling ruling = {figure, .limit = kind == LIMIT_MIN ? rule->min : rule->max,
                            .warn = rule_warning(rule, kind)};

    ruling.status = rule_status(kind, figure->value, ruling.limit, ruling.warn);
    ruling.base = ruling.limit == NUMBER_NONE ? ruling.warn : ruling.limit;
    return ruling;
}

/* A subject's worst process may be outside the rule's logs, while another is within them. */
static struct subject_figure *figure_in_scope(struct judgement *judgement, const struct rule *rule,
                                              const struct match *match,
                                              struct subject_figure *figure, int64_t of_scope)
{
    struct subject_figure part = *figure;

    if (scope_has_source(&rule->scope, figure->source->name))
        return figure;
    part.value = NUMBER_NONE;
    part.breakdown_count = 0;
    VEC_EACH (const struct process_figure, process, &match->process_figures) {
        int64_t value = process->measure.value;

        if (process->measure.metric != figure->metric ||
            !str_eq(str_of(process->method), str_of(figure->method)) ||
            !scope_has_source(&rule->scope, process->source->name) ||
            (part.value != NUMBER_NONE && !metric_exceeds(figure->metric, value, part.value)))
            continue;
        part.value = value;
        part.source = process->source;
        part.line = process->line;
    }
    if (part.value == NUMBER_NONE)
        return NULL;

    if (of_scope != NUMBER_NONE && part.accepted != NUMBER_NONE)
        part.accepted = MIN(part.accepted, of_scope);
    return arena_copy(&judgement->run->arena, &part, 1, sizeof part);
}

static double excess_of(const struct ruling *ruling)
{
    double value = (double)ruling->figure->value + 1, base = (double)ruling->base + 1;

    return ruling->status ? MAX(value / base, base / value) : value / base;
}

static int worst_first(const void *left, const void *right)
{
    const struct ruling *a = left, *b = right;
    int order = COMPARE(b->status, a->status);

    if (!order)
        order = COMPARE(excess_of(b), excess_of(a));
    if (!order)
        order = strcmp(a->figure->subject->name, b->figure->subject->name);
    return order ? order : str_compare(str_of(a->figure->method), str_of(b->figure->method));
}

static void add_ruling(struct judgement *judgement, const struct rule *rule, enum limit_kind kind,
                       const struct subject_facts *subject, struct subject_figure *figure,
                       struct rulings *rulings)
{
    if (kind == LIMIT_INCREASE && figure->is_unmatched && rulings->of_scope != NUMBER_NONE &&
        rulings->of_scope < figure->accepted) {
        figure = arena_copy(&judgement->run->arena, figure, 1, sizeof *figure);
        figure->accepted = rulings->of_scope;
    }
    if (kind == LIMIT_INCREASE && figure->accepted == NUMBER_NONE) {
        rulings->unjudged++;
        return;
    }

    struct ruling ruling = kind == LIMIT_INCREASE
                               ? ruling_on_increase(judgement, rule, subject, figure)
                               : ruling_on_level(rule, kind, figure);
    struct climb climb =
        ruling.status ? series_find_climb(figure->metric, figure->samples, figure->sample_count,
                                          figure->value,
                                          figure->is_unmatched ? NUMBER_NONE : figure->accepted)
                      : (struct climb){0};
    if (climb.exists)
        figure->rising_since = judgement->run->number - (int64_t)climb.runs_ago;
    ruling.may_be_older = climb.may_be_older;
    ruling.subject = subject;
    if (ruling.status > figure->status || figure->limit == NUMBER_NONE)
        figure->limit = ruling.limit;
    figure->status = MAX(figure->status, ruling.status);
    vec_push(&rulings->list, ruling);
}

static int64_t accepted_in_scope(const struct judgement *judgement, const struct rule *rule)
{
    int64_t most = NUMBER_NONE;

    if (!judgement->comparison->accepted || !scope_is_narrow(&rule->scope))
        return NUMBER_NONE;
    for (size_t i = 0;
         !rule->scope.sources.text && i < judgement->comparison->accepted->subjects.count; i++) {
        const struct accepted_subject *subject =
            &judgement->comparison->accepted->subjects.items[i];

        for (size_t k = 0; k < subject->figure_count; k++) {
            if (subject->figures[k].metric == rule->metric &&
                scope_has_subject(&rule->scope, subject->name, NULL))
                most = MAX(most, subject->figures[k].value);
        }
    }
    return most != NUMBER_NONE ? most
                               : totals_accepted(judgement->comparison, rule->metric, &rule->scope);
}

static struct rulings rulings_of(struct judgement *judgement, const struct rule *rule,
                                 enum limit_kind kind)
{
    struct rulings rulings = {.of_scope = accepted_in_scope(judgement, rule)};

    VEC_EACH (struct subject_facts *const, each, &judgement->facts->processes) {
        struct subject *subject = &judgement->subjects[(*each)->index];

        for (size_t i = 0; i < subject->figure_count; i++) {
            struct subject_figure *figure = &subject->figures[i];

            if (figure->metric == rule->metric && scope_has(&rule->scope, *each, NULL) &&
                (figure = figure_in_scope(judgement, rule, match_of(judgement->comparison, *each),
                                          figure, rulings.of_scope)))
                add_ruling(judgement, rule, kind, *each, figure, &rulings);
        }
    }
    vec_sort(&rulings.list, worst_first);
    return rulings;
}

static void list_broken(struct arena *arena, const struct rulings *rulings, struct check *check)
{
    size_t count = 0;

    while (count < rulings->list.count && rulings->list.items[count].status)
        count++;

    const struct subject_figure **figures = arena_new(arena, const struct subject_figure *, count);
    for (size_t i = 0; i < count; i++)
        figures[i] = rulings->list.items[i].figure;
    check->figures = figures;
    check->figure_count = count;
}

void subject_limits_mark(struct judgement *judgement, const struct rule *rule, enum limit_kind kind,
                         struct check *check)
{
    struct rulings rulings = rulings_of(judgement, rule, kind);

    list_broken(&judgement->run->arena, &rulings, check);
    vec_release(&rulings.list);
}

const struct subject_figure *subject_limits_worst(const struct judgement *judgement,
                                                  const struct rule *rule)
{
    const struct subject_figure *worst = NULL;

    VEC_EACH (struct subject_facts *const, subject, &judgement->facts->processes) {
        const struct subject_figure *figure =
            subject_worst_figure(&judgement->subjects[(*subject)->index], rule->metric);

        if (figure && (!worst || metric_exceeds(rule->metric, figure->value, worst->value)) &&
            scope_has(&rule->scope, *subject, NULL) &&
            scope_has_source(&rule->scope, figure->source->name))
            worst = figure;
    }
    return worst;
}

static void add_basis(struct buf *out, const struct rule *rule, enum limit_kind kind,
                      const struct ruling *ruling)
{
    const struct metric *metric = rule->metric;

    if (kind != LIMIT_INCREASE)
        return;
    if (rule_is_least_limit(rule, ruling->base,
                            ruling->status == CHECK_WARN ? ruling->warn : ruling->limit))
        buf_printf(out, " (%s plus %s, its ignore_below)", metric_figure(metric, ruling->base).text,
                   metric_figure(metric, rule->ignore_below).text);
    else if (!rule->max_increase.is_auto)
        buf_printf(out, " (the baseline plus %s)", margin_figure(rule->max_increase, metric).text);
    else if (ruling->warn == NUMBER_NONE)
        buf_add(out, S(" (the baseline plus 25%, until it has ten runs of history)"));
    else
        buf_printf(out, " (its usual %s plus its noise%s)",
                   metric_figure(metric, ruling->base).text,
                   ruling->status == CHECK_WARN ? "; the third such run in a row fails"
                   : ruling->runs_in_a_row > 1  ? ", exceeded in several runs in a row"
                                                : "");
}

static void add_broken(struct buf *out, struct judgement *judgement, const struct rule *rule,
                       enum limit_kind kind, const struct rulings *rulings,
                       const struct check *check)
{
    const struct ruling *worst = rulings->list.items;
    const struct subject_figure *figure = worst->figure;
    struct arena *arena = &judgement->run->arena;
    bool warns = worst->status == CHECK_WARN;
    struct contributors others = {0};
    /* A level that has fallen is what the rise is from. */
    struct subject_figure described = *figure;

    if (kind == LIMIT_INCREASE && figure->value <= figure->accepted)
        described.accepted = worst->base;
    buf_printf(out, "%s. Its %s on %s is %s",
               figure_sentence(arena, &described, kind == LIMIT_INCREASE),
               warns               ? "warning level"
               : kind == LIMIT_MIN ? "minimum"
                                   : "limit",
               rule->metric->name,
               checks_figure_beside(arena, rule->metric, warns ? worst->warn : worst->limit,
                                    figure->value));
    add_basis(out, rule, kind, worst);
    buf_add_char(out, '.');
    if (figure->rising_since && figure->rising_since < judgement->run->number) {
        buf_printf(out, " It has been %s %ssince ",
                   rule->metric->combine == COMBINE_MIN ? "falling" : "rising",
                   worst->may_be_older ? "at least " : "");
        run_add_name(out, judgement->run, figure->rising_since);
        buf_add_char(out, '.');
    }
    for (size_t i = 1; i < check->figure_count; i++)
        contributors_offer(&others, NULL,
                           (struct contributor){figure_subject_name(arena, check->figures[i])});
    if (others.count)
        buf_printf(out, " Likewise %s.", contributors_text(arena, &others, NULL, ""));
}

static struct names entries_to_accept(struct arena *arena, const struct rule *rule,
                                      const struct rulings *rulings)
{
    const char **entries = arena_new(arena, const char *, rulings->list.count);
    size_t count = 0;

    VEC_EACH (const struct ruling, ruling, &rulings->list) {
        if (ruling->status == CHECK_FAIL && !metric_is_of_findings(rule->metric))
            entries[count++] = rises_entry(
                arena, (struct rise){rule, ruling->subject, .to = ruling->figure->value});
    }
    return names_of(entries, count);
}

bool subject_limits_judge(struct judgement *judgement, const struct rule *rule,
                          enum limit_kind kind, struct check check)
{
    struct rulings rulings = rulings_of(judgement, rule, kind);
    const struct ruling *worst = rulings.list.items;
    struct arena *arena = &judgement->run->arena;
    int64_t count = (int64_t)rulings.list.count;
    struct buf text = {0};

    if (!count)
        return false;
    list_broken(arena, &rulings, &check);
    check.status = MAX(worst->status, rulings.unjudged ? CHECK_WARN : CHECK_PASS);
    check.subject = worst->figure->subject;
    check.value = worst->figure->value;
    check.accepted = worst->figure->accepted;
    check.limit = worst->limit;
    check.warn = worst->warn;
    if (kind == LIMIT_INCREASE && worst->status == CHECK_FAIL)
        check.accept_entries = entries_to_accept(arena, rule, &rulings);
    if (worst->status)
        add_broken(&text, judgement, rule, kind, &rulings, &check);
    else
        buf_printf(
            &text, "%s%s is within its limit in %s%s %s%s%s: %s.", rule->metric->name,
            scope_text(arena, &rule->scope), count > 1 ? "all " : "", units_count(count).text,
            worst->figure->subject->noun, text_plural(count), count > 1 ? "; the nearest" : "",
            figure_sentence(arena,
                            &(struct subject_figure){worst->figure->subject, rule->metric, NULL,
                                                     worst->figure->value, worst->figure->accepted,
                                                     worst->figure->is_unmatched,
                                                     .source = worst->figure->source},
                            true));
    if (rulings.unjudged)
        buf_printf(
            &text,
            " The baseline has no value by the same tool for %s more; accept them with --accept.",
            units_count(rulings.unjudged).text);
    checks_add(judgement, check, "%s", buf_cstr(&text));
    buf_release(&text);
    vec_release(&rulings.list);
    return true;
}
