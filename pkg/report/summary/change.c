#include "report/summary/change.h"

#include <math.h>

/* Below these, the change of a figure that no rule judges is mostly noise. */
#define NOTABLE_SHARE 0.05
enum { NOTABLE_AMOUNT = 1024 };

static struct change change_from(const struct subject_figure *figure, int64_t before, size_t runs)
{
    if (before == NUMBER_NONE || (subject_figure_is_unproven(figure) &&
                                  !metric_exceeds(figure->metric, figure->value, before)))
        return (struct change){NUMBER_NONE, NUMBER_NONE};
    return (struct change){before, number_add(figure->value, -before), runs};
}

struct change change_from_baseline(const struct subject_figure *figure)
{
    return change_from(figure, figure->is_unmatched ? NUMBER_NONE : figure->accepted, 0);
}

struct change change_over_history(const struct subject_figure *figure)
{
    for (size_t i = 0; i < figure->sample_count; i++) {
        if (figure->samples[i] != NUMBER_NONE)
            return change_from(figure, figure->samples[i], figure->sample_count - i + 1);
    }
    return change_from(figure, NUMBER_NONE, 0);
}

static int64_t loss_of(const struct metric *metric, struct change change)
{
    if (change.amount == NUMBER_NONE)
        return 0;
    return metric->combine == COMBINE_MIN ? -change.amount : change.amount;
}

bool change_is_notable(const struct metric *metric, struct change change)
{
    int64_t loss = loss_of(metric, change);

    return !metric->is_quiet && loss >= NOTABLE_AMOUNT && change.before > 0 &&
           (double)loss >= NOTABLE_SHARE * (double)change.before;
}

int64_t change_worst_bytes(const struct subject_figure *figure)
{
    const struct change changes[] = {change_from_baseline(figure), change_over_history(figure)};
    int64_t worst = 0;

    /* A soak's usual variation is no growth against the baseline. */
    for (size_t i = figure->is_usual; figure->metric->unit == UNIT_BYTES && i < COUNT_OF(changes);
         i++) {
        if (figure->status || change_is_notable(figure->metric, changes[i]))
            worst = MAX(worst, loss_of(figure->metric, changes[i]));
    }
    return worst;
}

struct heights change_heights(const struct subject_figure *figure)
{
    struct heights heights = {.count = MIN(figure->sample_count, SERIES_RUNS) + 1};
    double low = NAN, high = NAN;

    for (size_t i = 0; i < heights.count; i++) {
        size_t ago = heights.count - 1 - i;
        int64_t value = ago ? figure->samples[figure->sample_count - ago]
                        : subject_figure_is_unproven(figure) ? NUMBER_NONE
                                                             : figure->value;

        heights.list[i] = value == NUMBER_NONE ? NAN : (double)value;
        low = fmin(low, heights.list[i]);
        high = fmax(high, heights.list[i]);
    }
    for (size_t i = 0; i < heights.count; i++)
        heights.list[i] = (heights.list[i] - low) / fmax(fmax(high - low, high / 10), 1);
    return heights;
}

int64_t change_climb_began(const struct run *run, const struct subject_figure *figure)
{
    if (figure->rising_since || subject_figure_is_unproven(figure))
        return figure->rising_since;

    struct climb climb =
        series_find_climb(figure->metric, figure->samples, figure->sample_count, figure->value,
                          figure->is_unmatched ? NUMBER_NONE : figure->accepted);
    return climb.exists ? run->number - (int64_t)climb.runs_ago : 0;
}
