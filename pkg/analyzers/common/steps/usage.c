#include "analyzers/common/steps/usage.h"

struct use_meter use_meter_start(const struct steps *steps, int64_t first_use)
{
    return (struct use_meter){steps, steps->spans.items,
                              .open = {0, NUMBER_NONE, first_use, NUMBER_NONE, NUMBER_NONE},
                              .peak = MAX(first_use, 0)};
}

static void enter_next_span(struct use_meter *meter)
{
    const struct step_span *span = ++meter->span;
    struct step_usage *step = &meter->open;

    if (span->follows_end) {
        step->step = span->ended_step;
        vec_push(&meter->completed, *step);
    } else {
        step->start = step->end;
    }
    if (span->follows_end || (span->is_judged && !step->is_judged))
        step->least = step->most = NUMBER_NONE;
    step->is_judged = span->is_judged;
}

void use_meter_note(struct use_meter *meter, uint32_t id, int64_t used)
{
    struct step_usage *step = &meter->open;

    while (steps_is_past(meter->steps, meter->span, id))
        enter_next_span(meter);
    if (used > meter->peak) {
        meter->peak = used;
        meter->peak_id = id;
    }
    step->end = used;
    step->least = step->least == NUMBER_NONE ? used : MIN(step->least, used);
    step->most = MAX(step->most, used);
}

void use_meter_finish(struct use_meter *meter)
{
    while (meter->span != vec_last(&meter->steps->spans))
        enter_next_span(meter);
}

void use_meter_release(struct use_meter *meter)
{
    vec_release(&meter->completed);
}

int64_t use_meter_growth(const struct use_meter *meter, int64_t first_step)
{
    int64_t start = NUMBER_NONE, steps = 0;

    VEC_EACH (const struct step_usage, step, &meter->completed) {
        if (start == NUMBER_NONE && step->is_judged && step->step >= first_step)
            start = step->start;
        if (start != NUMBER_NONE) {
            start = number_add(start, step->once_bytes);
            steps++;
        }
    }
    return steps ? (vec_last(&meter->completed)->end - start) / steps : NUMBER_NONE;
}

struct cell step_usage_gap(const struct step_usage *step)
{
    return step->is_judged ? cell_share(step->least, step->most) : (struct cell){0};
}

void use_meter_add_rows(const struct use_meter *meter, int64_t growth_step, struct table *table)
{
    VEC_EACH (const struct step_usage, step, &meter->completed) {
        bool has_growth = step->is_judged && step->start != NUMBER_NONE;

        TABLE_ROW(table, cell_whole(step->step), cell_whole(step->start), cell_whole(step->end),
                  cell_whole(has_growth ? step->end - step->start : NUMBER_NONE),
                  cell_whole(step->least), cell_whole(step->most), step_usage_gap(step),
                  cell_text(step->step == growth_step ? "Growth starts" : NULL));
    }
}
