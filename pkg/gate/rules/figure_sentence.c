#include "gate/rules/figure_sentence.h"

#include "gate/rules/checks.h"

enum { MOST_PARTS_NAMED = 3 };

static bool has_other_method(const struct subject_figure *figure)
{
    const struct subject *subject = figure->subject;
    size_t count = 0;

    for (size_t i = 0; i < subject->figure_count; i++)
        count += subject->figures[i].metric == figure->metric;
    return count > 1 && figure->method;
}

static void add_change(struct buf *out, struct arena *arena, const struct subject_figure *figure)
{
    int64_t value = figure->value, before = figure->accepted;
    double percent = 100 * ((double)value - (double)before) / (double)MAX(before, 1);

    buf_add(out, value > before ? S(", up ") : S(", down "));
    if (before)
        buf_printf(out, percent * percent < 100 ? "%.1f%% " : "%.0f%% ",
                   percent < 0 ? -percent : percent);
    buf_printf(out, "from %s", checks_figure_beside(arena, figure->metric, before, value));
    if (figure->is_unmatched)
        buf_printf(out, ", the most that any %s had", figure->subject->noun);
}

/* Each breakdown divides the same bytes in its own way, so each gets a clause. */
static void add_parts(struct buf *out, const struct subject_figure *figure, bool is_of_change)
{
    bool is_first = true;

    for (size_t i = 0; i < figure->breakdown_count; i++) {
        const struct breakdown_change *change = &figure->breakdowns[i];
        struct grown_part parts[MOST_PARTS_NAMED];
        size_t count = (is_of_change ? subject_figure_growth : subject_figure_holders)(
            &(struct subject_figure){.breakdowns = change, .breakdown_count = 1}, parts,
            COUNT_OF(parts));

        if (count && !is_first)
            buf_printf(out, "; by %s", change->now->by);
        /* Parts far smaller than the first are only noise. */
        for (size_t k = 0; k < count && parts[k].bytes >= parts[0].bytes / 20; k++)
            buf_printf(out, "%s%s%s in %.200s", k ? ", " : ": ",
                       is_of_change && change->before ? "+" : "", units_bytes(parts[k].bytes).text,
                       parts[k].part->name ? parts[k].part->name : "others");
        is_first &= !count;
    }
}

const char *figure_subject_name(struct arena *arena, const struct subject_figure *figure)
{
    const char *name = figure->subject->naming == NAMED_BY_LOG ? figure->source->short_name
                                                               : figure->subject->name;

    return has_other_method(figure) ? text_format(arena, "%.200s (%.80s)", name, figure->method)
                                    : text_format(arena, "%.200s", name);
}

const char *figure_sentence(struct arena *arena, const struct subject_figure *figure,
                            bool is_of_change)
{
    const struct metric *metric = figure->metric;
    bool has_changed = figure->accepted != NUMBER_NONE && figure->accepted != figure->value &&
                       (figure->status || strcmp(metric_figure(metric, figure->accepted).text,
                                                 metric_figure(metric, figure->value).text) != 0);
    struct buf text = {0};

    buf_printf(&text, "%s %s %s", figure_subject_name(arena, figure),
               metric->verb ? metric->verb : "has",
               checks_figure_beside(arena, metric, figure->value,
                                    has_changed ? figure->accepted : figure->value));
    if (has_changed)
        add_change(&text, arena, figure);
    if (is_of_change || !subject_figure_is_unproven(figure))
        add_parts(&text, figure, is_of_change);

    const char *sentence = text_clean(arena, buf_str(&text));
    buf_release(&text);
    return sentence;
}
