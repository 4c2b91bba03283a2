/* What an analyzer declares about itself: all that the gate and the reports know of it. */
#ifndef MEMGATE_MODEL_TOOL_H
#define MEMGATE_MODEL_TOOL_H

#include <stdint.h>

#include "base/number.h"
#include "base/str.h"
#include "base/units.h"

/* In order of severity. Notes never fail. */
enum finding_kind { KIND_NOTE, KIND_LEAK, KIND_OOM, KIND_ERROR, KIND_COUNT };
extern const char *const finding_kind_names[KIND_COUNT];

enum unit { UNIT_COUNT, UNIT_BYTES, UNIT_PERCENT };
extern const char *const unit_names[3];
/* A percentage is kept as a whole number of these parts of one percent. */
enum { PERCENT_SCALE = 10000 };

enum combine { COMBINE_SUM, COMBINE_MAX, COMBINE_MIN };

struct metric {
    const char *name; /* "tizenrt.failures". NULL ends a list. */
    const char *meaning;
    enum unit unit;
    enum combine combine;
    /* Adds to leaks.bytes, oom.events or errors.count. KIND_NOTE adds to none. */
    enum finding_kind total;
    bool is_quiet;    /* It varies with chance or a run's length, so by itself a rise is no news. */
    const char *verb; /* For "csv_import peaks at 20 MiB". May be NULL. */
};

enum setting_type { SETTING_NUMBER, SETTING_FLAG, SETTING_TEXT, SETTING_LIST };

/* A key under `analyzers: {NAME: ...}` in the policy. */
struct setting {
    const char *name; /* NULL ends a list. */
    const char *meaning;
    enum setting_type type;
    int64_t fallback, least;    /* Of a number or flag. */
    const char *const *choices; /* If set, the only words allowed in a text or list. */
};

enum checker_trait {
    /* Its report in one subject says nothing of another. */
    CHECKER_LENDS_NO_PROOF = 1,
    /* No log can show a leak check of it that found nothing, so none is ever `missing`. */
    CHECKER_HIDES_CLEAN_LEAK_CHECK = 2,
    /* Its output may be that of a `found_by`, so only a leak check or a finding shows its own. */
    CHECKER_IS_FAMILY = 4,
};

/* A tool that looks for leaks. That one of its findings is gone needs proof that it looked. */
struct checker {
    /* It looks for errors too, and one at which it ends a process overrules the test's runner. */
    bool finds_errors;
    unsigned traits; /* A set of checker_trait. */
    /* Advice. Each may be NULL, and ends a sentence. */
    const char *to_see_check;      /* How to get a log that shows its leak check. */
    const char *to_outlive_report; /* How to keep a process from dying of its leak report. */
    const char *when_check_is_off; /* If set, a check that is off is a problem with this text. */
};

/* A tool that follows a board's heaps through a night, by its observations' `soak`. */
struct soak_terms {
    const struct metric *growth,
        *samples;           /* What a heap's trend adds, and how often it was seen. */
    int64_t rounding_bytes; /* The blocks of one request may differ by so much. */
};

/* A board's leak has its rate by so many samples, since it may lose under a byte in one. */
enum { SAMPLES_PER_RATE = 100 };

struct tool {
    const char *name;  /* "tizenrt" */
    const char *title; /* "TizenRT" */
    const char *reads; /* "heap allocation failures, heapinfo and mem_leak" */
    const struct metric *metrics;
    const struct setting *settings; /* May be NULL. */
    /* A healthy run prints nothing, so silence means zero and the tool cannot be required. */
    bool silent_when_healthy;
    const struct checker *checker; /* Or NULL. */
    const struct soak_terms *soak; /* Or NULL. */
    /* Output that the baseline had is `missing` when this run lacks it. */
    bool expected_again;
    /* What an observation's `steps` and `samples` count, and what one that is expected again is. */
    const char *step_noun, *sample_noun, *instance_noun;
    const char *subject_noun; /* "board", "node", "rank"; NULL for a program or a log. */
    /* A sentence of advice for a figure that grew and has no breakdown; or NULL. */
    const char *to_explain;
};

/* Every tool, in the order of the reports. */
struct catalog {
    const struct tool *const *tools;
    size_t count;
    size_t analyzer_count; /* The first so many are analyzers, which read the rest too. */
};

/* The metrics that every run has, as the list `run_metrics`. */
enum { METRIC_LOGS, METRIC_BYTES, METRIC_LEAKS, METRIC_OOMS, METRIC_ERRORS, RUN_METRIC_COUNT };
extern const struct metric run_metrics[RUN_METRIC_COUNT + 1];

/* The run's total for findings of this kind; NULL for notes. */
const struct metric *metric_total_of(enum finding_kind kind);
/* Whether findings make up the metric: a total of the run, or a part of one. */
bool metric_is_of_findings(const struct metric *metric);
/* Whether `metric` is `target`, or is one of those that make up that total. */
static inline bool metric_adds_to(const struct metric *metric, const struct metric *target)
{
    return metric == target || (metric->total && metric_total_of(metric->total) == target);
}
/* No figure is negative, though a garbled log may say so. NUMBER_NONE stays. */
static inline int64_t metric_possible(int64_t value)
{
    return value < 0 && value != NUMBER_NONE ? 0 : value;
}
/* Either value may be NUMBER_NONE. */
int64_t metric_combine(const struct metric *metric, int64_t a, int64_t b);
/* Whether `a` is the higher, or for a metric that takes a minimum the lower. */
static inline bool metric_exceeds(const struct metric *metric, int64_t a, int64_t b)
{
    return metric->combine == COMBINE_MIN ? a < b : a > b;
}
/* "4 KiB", "1,200" or "16.94%". */
struct figure metric_figure(const struct metric *metric, int64_t value);

/* These return NULL for an unknown name. */
const struct tool *catalog_tool(const struct catalog *catalog, str name);
const struct metric *catalog_metric(const struct catalog *catalog, str name);
/* For sets of tools. */
uint32_t catalog_bit(const struct catalog *catalog, const struct tool *tool);
uint32_t catalog_checkers_with(const struct catalog *catalog, enum checker_trait trait);
/* NULL for the run's own metrics. */
const struct tool *catalog_owner(const struct catalog *catalog, const struct metric *metric);

#endif
