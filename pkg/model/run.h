/* A run: its sources, and what the gate made of them. Reporters read it, on any thread. */
#ifndef MEMGATE_MODEL_RUN_H
#define MEMGATE_MODEL_RUN_H

#include "model/accepted.h"

enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_INCOMPLETE, VERDICT_COUNT };
extern const char *const verdict_names[VERDICT_COUNT];

enum finding_status {
    FINDING_NEW,
    FINDING_GROWN,
    FINDING_KNOWN,
    FINDING_FIXED,
    FINDING_SUPPRESSED,
    FINDING_STATUS_COUNT
};
extern const char *const finding_status_names[FINDING_STATUS_COUNT];

struct place {
    const struct source *source;
    const struct occurrence *occurrence;
};

/* One cause, across all logs. */
struct finding {
    const struct cause *cause; /* Of its first place; a fixed one has no stacks. */
    enum finding_status status;
    bool fails;
    struct amount total;
    /* What growth is measured in: the worst single process, or the total for an OOM. */
    struct amount judged;
    bool in_baseline;
    struct amount accepted; /* The baseline's `judged`. */
    /* Why it is judged so, if the status does not say: its budget, reason or move. Or NULL. */
    const char *remark;
    const struct place *places; /* Worst first. None if it is fixed. */
    size_t place_count;
};

enum check_status { CHECK_PASS, CHECK_WARN, CHECK_FAIL, CHECK_ERROR, CHECK_STATUS_COUNT };
extern const char *const check_status_names[CHECK_STATUS_COUNT];

/* CHECK_FAIL makes the verdict `fail`. CHECK_ERROR comes with a problem that is not allowed. */
struct check {
    const char *name; /* Unique, and the same on every run. */
    enum check_status status;
    const char *message;
    /* For a rule; otherwise NULL. Any of the figures may be NUMBER_NONE. */
    const struct metric *metric;
    const char *sources; /* The rule's scope, or NULL. */
    int64_t value, limit, warn, accepted;
};

struct run_metric {
    const struct metric *metric;
    int64_t value;
    int64_t accepted; /* The baseline's, or NUMBER_NONE. */
};

struct past_run {
    const char *label; /* May be NULL. */
    enum verdict verdict;
    const struct measure *measures;
    size_t measure_count;
};

struct table_kinds {
    VEC(const struct table_kind *) list;
};

enum { MOST_SHARDS = 4096 };

struct shard {
    uint64_t job;      /* A hash of the names of all files, in any share. */
    uint64_t instance; /* Of their sizes and the label, for jobs whose files are named alike. */
    int index, count;
    bool is_empty;
};

enum baseline_use { BASELINE_NONE, BASELINE_ABSENT, BASELINE_USED };

struct run {
    struct arena arena;
    const struct catalog *catalog;
    VEC(struct source *) sources; /* Owned; by name once run_sort has run. */
    const char *label;            /* May be NULL. */
    VEC(struct shard) shards;     /* Those whose sources it holds. */
    bool is_shard;                /* Of `check --shard`, which leaves some judgements to `merge`. */
    struct table_kinds loaded_kinds; /* Those that results files described. */

    /* The gate sets the rest. */
    enum verdict verdict;
    enum baseline_use baseline_use;
    VEC(struct run_metric) metrics; /* Those with a value, in the catalog's order. */
    VEC(struct check) checks;
    VEC(struct finding) findings; /* Failing ones first, then by severity and size. */
    VEC(struct problem) problems; /* The sources' and the gate's. */
    VEC(struct past_run) history; /* Oldest first, without this run. */
    struct accepted accepted;     /* What a later run compares with, if this is its baseline. */
};

void run_sort(struct run *run);
/* Each kind that the run has a table of, in order of first use. The caller releases the list. */
struct table_kinds run_table_kinds(const struct run *run);
size_t run_count_logs(const struct run *run, size_t first_source);
/* Whether any log holds the tool's output. */
bool run_saw(const struct run *run, const struct tool *tool);
/* Each gives NUMBER_NONE if the judged run has no value for it. */
int64_t run_value(const struct run *run, const struct metric *metric);
int64_t past_run_value(const struct past_run *past, const struct metric *metric);
void run_release(struct run *run);

/* Adds the lines of memgate.yml that would suppress the finding. */
void finding_add_suppression(struct buf *out, const struct finding *finding);

#endif
