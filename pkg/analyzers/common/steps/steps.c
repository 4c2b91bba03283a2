#include "analyzers/common/steps/steps.h"

struct steps steps_start(struct step_rule rule)
{
    struct steps steps = {rule};

    vec_push(&steps.spans, (struct step_span){0});
    return steps;
}

void steps_add_boundary(struct steps *steps, uint32_t id, bool is_end, int64_t number)
{
    struct step_span span = *vec_last(&steps->spans);

    span.id = id;
    span.follows_end = is_end;
    if (is_end) {
        steps->last_end_id = id;
        span.ended++;
        span.begun_at_last_end = span.begun;
        span.ended_step = number ? number : span.step;
        *(steps->first_judged ? &steps->judged : &steps->warm_up_ends) += 1;
        steps->could_flag =
            steps->first_judged && span.begun - steps->first_judged >= steps->rule.duration_steps;
    } else {
        span.begun++;
        span.step = number ? number : span.begun;
        span.is_judged = span.step > steps->rule.skip_steps;
        if (span.is_judged && !steps->first_judged)
            steps->first_judged = span.begun;
    }
    vec_push(&steps->spans, span);
}

int64_t steps_needed(struct step_rule rule)
{
    return number_add(number_add(MAX(rule.skip_steps, 1), rule.duration_steps), 1);
}

const struct step_span *steps_span_at(const struct steps *steps, uint32_t id)
{
    size_t low = 0, high = steps->spans.count;

    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        *(steps->spans.items[middle].id < id ? &low : &high) = middle;
    }
    return &steps->spans.items[low];
}

void steps_release(struct steps *steps)
{
    vec_release(&steps->spans);
}
