/* The memory in use over time: its peak, and its course in each step. */
#ifndef MEMGATE_ANALYZERS_COMMON_STEPS_USAGE_H
#define MEMGATE_ANALYZERS_COMMON_STEPS_USAGE_H

#include "analyzers/common/steps/steps.h"
#include "model/table.h"

/* Any but the step may be NUMBER_NONE. */
struct step_usage {
    int64_t step, start, end, least, most;
    bool is_judged;
    int64_t once_bytes; /* State that was allocated in this step only, which is no growth. */
};

struct use_meter {
    const struct steps *steps;
    const struct step_span *span;
    VEC(struct step_usage) completed;
    struct step_usage open; /* Its `end` is the latest use. */
    int64_t peak;
    uint32_t peak_id; /* Of the first event that reached it; 0 if the first use was the highest. */
};

/* The chart has no band from least to most, since activations would dwarf any leak. */
#define STEP_TABLE(name, title)                                                                    \
    {                                                                                              \
        name, title, "Memory in use at the end of each step, where a leak shows as a climb.",      \
            CHART_SERIES,                                                                          \
            COLUMNS({"Step", COLUMN_ID, ROLE_LABEL}, {"Start", COLUMN_BYTES},                      \
                    {"End", COLUMN_BYTES, ROLE_VALUE}, {"Growth", COLUMN_BYTES},                   \
                    {"Least", COLUMN_BYTES}, {"Most", COLUMN_BYTES}, {"Gap", COLUMN_PERCENT},      \
                    {"Note", COLUMN_TEXT, ROLE_MARK})                                              \
    }

/* `first_use` is NUMBER_NONE if only the first event will tell. */
struct use_meter use_meter_start(const struct steps *steps, int64_t first_use);
/* In order of ID, with the use after the event. */
void use_meter_note(struct use_meter *meter, uint32_t id, int64_t used);
/* Completes the steps after the last event. */
void use_meter_finish(struct use_meter *meter);
void use_meter_release(struct use_meter *meter);

/* The mean rise over the judged steps from `first_step` on, or NUMBER_NONE. */
int64_t use_meter_growth(const struct use_meter *meter, int64_t first_step);
/* Fills a STEP_TABLE. `growth_step` is the step with which a leak starts, or NUMBER_NONE. */
void use_meter_add_rows(const struct use_meter *meter, int64_t growth_step, struct table *table);
/* Its least use as a share of its most; empty in the warm-up. */
struct cell step_usage_gap(const struct step_usage *step);

#endif
