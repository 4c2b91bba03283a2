/*
 * What one tool saw of one thing that ran: a process, a device's pool, a board. An analyzer calls
 * source_observe when it first meets the thing, names it in each occurrence, and fills it in at any
 * time before the source is sealed. Texts must be clean, and static or from source_text.
 *
 * The gate makes subjects of these. One that stands in a test's output is that test's.
 */
#ifndef MEMGATE_MODEL_OBSERVATION_H
#define MEMGATE_MODEL_OBSERVATION_H

#include "model/cause.h"
#include "model/test_try.h"

struct measure {
    const struct metric *metric;
    int64_t value;
};

/* What those add to the metric; NUMBER_NONE if none does. */
int64_t measures_sum(const struct measure *measures, size_t count, const struct metric *metric);

/* Who holds a share of a figure. */
struct part {
    uint64_t key;     /* The same in every run and build, so without lines or addresses. */
    const char *name; /* "build_index (index.c:41)", "task wifi_rx". */
    int64_t bytes;
    struct stack stack; /* May be empty. */
};

enum breakdown_use {
    BREAKDOWN_EXPLAINS, /* A failed rule names the parts that grew most. */
    BREAKDOWN_FLAME,    /* Whole stacks, which the page draws. */
    BREAKDOWN_DIFF,     /* Only `memgate diff` compares them, and no baseline keeps them. */
    BREAKDOWN_USE_COUNT
};
extern const char *const breakdown_use_names[BREAKDOWN_USE_COUNT];

/* One figure of an observation, divided one way. */
struct breakdown {
    const struct metric *metric;
    const char *by; /* "function", "stack", "owner", "task", "kernel". */
    enum breakdown_use use;
    /* A part that is not listed may still hold this much, as below massif's threshold. */
    int64_t unlisted_bytes;
    const struct part *parts; /* With distinct keys. Largest first, once it is added. */
    size_t part_count;
};

/* What it takes to join a heap's logs, where its board's night is split into several. */
struct soak {
    const int64_t *levels; /* Its use at each sample, and NUMBER_NONE for each restart between. */
    size_t level_count;
    int64_t first_peak, last_peak; /* Or 0. */
    /* These two are the board's, so only its first observation has them. */
    int64_t opening_boots; /* They are restarts too, if an earlier log has begun the night. */
    int64_t last_boot;     /* As the `process` of its leaks, from 0. */
};

struct observation {
    const struct tool *tool;
    int64_t line;
    /*
     * The tool's own name for it, which must not depend on whether it was healthy; with NULLs, it
     * takes the log's name. Something that is no command sets both by hand, as {"PTA", "device 0
     * PTA"}: when names change between runs, those of one `program` are compared.
     */
    struct command_name command;
    /* Figures of different methods are never compared: "massif", "heaptrack". May be NULL. */
    const char *method;
    /*
     * Unseen wherever a kill would look the same. The gate judges a death, so add no problem for
     * it. Within a test, the runner's word counts instead.
     */
    enum end end;
    const char *ending; /* With END_DIED: "was killed by SIGTERM". */
    enum leak_check_state leak_check;
    int64_t last_us;         /* The latest time in its log, in microseconds since 1970; or 0. */
    bool is_outside_span;    /* Its log has no line within --since and --until. */
    const struct soak *soak; /* Or NULL. */
    /* A rank, device or board, which is `missing` when a later run lacks it. A test is not. */
    bool is_expected_again;
    /* Tells those of one subject apart, as a node's folder does. With NULL, the log's name does. */
    const char *instance;
    uint64_t
        instance_key; /* If not 0: logs with one key are of one instance, as rotated ones are. */
    /* How many of the tool's `step_noun` it holds. Fewer than in the baseline are `missing`. */
    int64_t steps;
    int64_t samples; /* The same for what is taken now and then, so that a few less are no fault. */
    int64_t restarts; /* That nothing announced. More than in the baseline are `inconclusive`. */
    /* 0 if unknown. A child of another observation of its command says nothing by its end. */
    int64_t pid, parent_pid;
    /* If not 0: it does not count when any log gives this key to source_supersede. */
    uint64_t superseded_by;
    VEC(struct measure) measures;
    VEC(struct breakdown) breakdowns;
    const struct test_try *test; /* Set by source_observe. */
    uint32_t number;             /* Its place among the source's observations, from 1. */
};

struct source;

/* The source owns it. This also notes that the log holds the tool's output. */
struct observation *source_observe(struct source *source, const struct tool *tool, int64_t line);
/* As source_measure, for a figure of this one thing. It counts for the log too. */
void observation_measure(struct observation *observation, const struct metric *metric,
                         int64_t value);
/* Copies the parts, with their names and stacks. */
void observation_add_breakdown(struct observation *observation, struct breakdown breakdown,
                               struct source *source);

#endif
