/* What the readers of all profilers share: the metrics, and how a run becomes an observation. */
#ifndef MEMGATE_ANALYZERS_PROFILE_FIGURES_H
#define MEMGATE_ANALYZERS_PROFILE_FIGURES_H

#include "analyzers/common/peak.h"
#include "analyzers/common/timeline.h"

enum profile_metric {
    PROFILE_PEAK_HEAP,
    PROFILE_PEAK_RSS,
    PROFILE_ALLOCATIONS,
    PROFILE_ALLOCATED,
    PROFILE_UNFREED,
    PROFILE_METRIC_COUNT
};
extern const struct metric profile_metrics[PROFILE_METRIC_COUNT + 1];

struct profile_context {
    const struct tool *tool;
    const char *const *wrappers; /* Or NULL. */
    struct source *out;
};

/* `command` is the whole command line, or empty if the profile has none. */
struct observation *profile_observe(const struct profile_context *context, const char *method,
                                    str command, int64_t line);

static inline void profile_measure(struct observation *observation, enum profile_metric metric,
                                   int64_t value)
{
    observation_measure(observation, &profile_metrics[metric], value);
}

static inline struct peak profile_peak(const struct profile_context *context)
{
    return (struct peak){context->out, &profile_metrics[PROFILE_PEAK_HEAP], context->wrappers};
}

/* Adds the heap over time, unless there are too few points to draw. `unit` is such as "ms". */
void profile_report_heap(const struct timeline *timeline, const struct observation *observation,
                         const char *unit, struct source *out);

/* By which massif's file supersedes the banner of its command. */
uint64_t profile_command_key(const struct observation *observation);

/* Each reports the problem. `what` is such as "massif profile". */
void profile_report_cut(struct source *out, int64_t line, const char *what);
void profile_report_damage(struct source *out, int64_t line, const char *what, const char *reason);

/* Marks the observation as cut short by the signal. */
void profile_note_signal(struct observation *observation, int64_t signal, struct source *out);

#endif
