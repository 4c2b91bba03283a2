/*
 * The steps of one device of a training job, so that any event can be placed among them. An event's
 * ID is any number that rises with time.
 */
#ifndef MEMGATE_ANALYZERS_COMMON_STEPS_STEPS_H
#define MEMGATE_ANALYZERS_COMMON_STEPS_STEPS_H

#include "model/settings.h"

/* For the settings of each analyzer that judges steps. */
#define SKIP_STEPS_SETTING                                                                         \
    {                                                                                              \
        "skip_steps", "Steps of warm-up, whose blocks are never flagged", SETTING_NUMBER, 1        \
    }
#define DURATION_STEPS_SETTING                                                                     \
    {                                                                                              \
        "duration_steps", "How many steps a block must outlive to be flagged", SETTING_NUMBER, 1   \
    }

#define STEPS_OOM_ADVICE                                                                           \
    "See what was live at the peak, and whether steps leak. If they do not, use smaller batches "  \
    "or recompute activations."

struct step_rule {
    int64_t skip_steps, duration_steps;
};

/* How things stand from a boundary on, up to the next. */
struct step_span {
    uint32_t id; /* Of the boundary. */
    bool follows_end;
    bool is_judged;     /* Its step is past the warm-up. */
    int64_t step;       /* The one that began last; 0 before the first. */
    int64_t ended_step; /* With `follows_end`. */
    uint32_t begun, ended, begun_at_last_end;
};

struct steps {
    struct step_rule rule;
    VEC(struct step_span) spans; /* The first is all before the first boundary. */
    uint32_t last_end_id;
    uint32_t first_judged;         /* As `begun`, or 0. */
    uint32_t warm_up_ends, judged; /* Completed steps. */
    bool could_flag;               /* One was completed in which a block could be flagged. */
};

struct steps steps_start(struct step_rule rule);
/* In order of ID. `number` is the one that the log gives the step, or 0 to count along. */
void steps_add_boundary(struct steps *steps, uint32_t id, bool is_end, int64_t number);
/* How many a job must complete before a leak can be found. */
int64_t steps_needed(struct step_rule rule);
const struct step_span *steps_span_at(const struct steps *steps, uint32_t id);
void steps_release(struct steps *steps);

/* Whether an event with this ID comes after the span. */
static inline bool steps_is_past(const struct steps *steps, const struct step_span *span,
                                 uint32_t id)
{
    return span != vec_last(&steps->spans) && span[1].id < id;
}

#endif
