#include "model/subject.h"

const char *const outcome_names[OUTCOME_COUNT] = {"unknown", "finished", "cut short"};

const char *const check_status_names[CHECK_STATUS_COUNT] = {"pass", "warn", "fail", "error"};
const char *const subject_change_names[SUBJECT_CHANGE_COUNT] = {"same", "added", "renamed"};

const struct subject_figure *subject_worst_figure(const struct subject *subject,
                                                  const struct metric *metric)
{
    const struct subject_figure *worst = NULL;

    for (size_t i = 0; i < subject->figure_count; i++) {
        const struct subject_figure *figure = &subject->figures[i];

        if (figure->metric == metric &&
            (!worst || metric_exceeds(metric, figure->value, worst->value)))
            worst = figure;
    }
    return worst;
}

static size_t offer(struct grown_part *top, size_t count, size_t most, struct grown_part growth)
{
    size_t at = count;

    for (; at && top[at - 1].bytes < growth.bytes; at--) {
        if (at < most)
            top[at] = top[at - 1];
    }
    if (at < most)
        top[at] = growth;
    return MIN(count + 1, most);
}

static size_t largest_parts(const struct subject_figure *figure, bool is_of_change,
                            struct grown_part *top, size_t most)
{
    size_t count = 0;

    for (size_t i = 0; i < figure->breakdown_count; i++) {
        const struct breakdown_change *change = &figure->breakdowns[i];

        if (change->now->use != BREAKDOWN_EXPLAINS)
            continue;
        for (size_t k = 0; k < change->now->part_count; k++) {
            const struct part *part = &change->now->parts[k];
            int64_t bytes = number_add(part->bytes, is_of_change ? -change->bytes_before[k] : 0);

            if (bytes > 0)
                count = offer(top, count, most, (struct grown_part){change->now, part, bytes});
        }
    }
    return count;
}

size_t subject_figure_growth(const struct subject_figure *figure, struct grown_part *top,
                             size_t most)
{
    return largest_parts(figure, true, top, most);
}

size_t subject_figure_holders(const struct subject_figure *figure, struct grown_part *top,
                              size_t most)
{
    return largest_parts(figure, false, top, most);
}

bool subject_figure_is_unproven(const struct subject_figure *figure)
{
    return figure->subject->outcome == OUTCOME_CUT_SHORT || figure->subject->has_problem;
}
