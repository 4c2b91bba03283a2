/* A run: its sources, and what the gate made of them. Reporters read it, on any thread. */
#ifndef MEMGATE_MODEL_RUN_H
#define MEMGATE_MODEL_RUN_H

#include "model/accepted.h"
#include "model/series.h"
#include "model/subject.h"

enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_INCOMPLETE, VERDICT_COUNT };
extern const char *const verdict_names[VERDICT_COUNT];

enum finding_status {
    FINDING_NEW,
    FINDING_GROWN,
    FINDING_KNOWN,
    FINDING_FIXED,
    FINDING_UNCHECKED, /* Accepted and not seen, but not proven gone. */
    FINDING_SUPPRESSED,
    FINDING_STATUS_COUNT
};
extern const char *const finding_status_names[FINDING_STATUS_COUNT];

struct place {
    const struct source *source;
    const struct stored_occurrence *occurrence;
    const struct subject *subject;
};

/* One cause, across all logs. */
struct finding {
    /* Of its first place. One that is fixed or unchecked has only `top` for stacks. */
    const struct cause *cause;
    enum finding_status status;
    bool fails;
    struct amount total;
    /*
     * What growth is measured in, for the subject that grew most or else for the worst one: its
     * worst process or try, or the total for an OOM. If `is_per_step`, the bytes are of one step.
     */
    struct amount judged;
    bool is_per_step;
    bool in_baseline;
    struct amount accepted; /* What `judged` was compared with. */
    /* Why it is judged so, if the status does not say: its budget, reason or move. Or NULL. */
    const char *remark;
    const struct metric *budget; /* Of the rule that judges it instead, or NULL. */
    bool is_over_budget;         /* A rule that judges it has failed. */
    bool has_moved;
    /* The numbers of the runs from which it has been there, and has been so or grown; or 0. */
    int64_t first_run, since_run;
    struct names subjects; /* If it is fixed or unchecked: the subjects and cases that had it. */
    const struct place *places; /* Worst first. None if it is fixed or unchecked. */
    size_t place_count;
};

enum check_kind {
    CHECK_RULE,     /* A limit on a metric. */
    CHECK_FINDINGS, /* Sums up the findings of one kind. */
    CHECK_INPUT,    /* Sums up the logs and their problems. A run has exactly one. */
    CHECK_EVIDENCE, /* Something that must be among the logs. If it is not, a problem says so too.
                     */
    CHECK_SUPPRESSION,
    CHECK_BASELINE, /* What was accepted, moved, added or gone; every summary shows these. */
    CHECK_NOTICE,   /* The change under review edits the gate itself; summaries start with it. */
    CHECK_COVERAGE, /* "213 of 215 tests were checked for leaks." There is none if none was. */
    CHECK_KIND_COUNT
};
extern const char *const check_kind_names[CHECK_KIND_COUNT];

/* CHECK_FAIL makes the verdict `fail`. CHECK_ERROR comes with a problem that is not allowed. */
struct check {
    const char *name; /* Unique, and the same on every run. */
    enum check_status status;
    enum check_kind kind;
    const char *message;
    /* For a rule; otherwise NULL. Any of the figures may be NUMBER_NONE. */
    const struct metric *metric;
    const char *sources, *subjects; /* The rule's scope, or NULL. */
    int64_t value, limit, warn, accepted;
    int64_t policy_line; /* Of the rule; 0 for an option. */
    bool is_minimum;     /* `limit` is the least value that passes. */
    bool is_increase;    /* `limit` comes from the baseline, so accepting the run moves it. */
    const struct subject *subject; /* If not NULL, the figures above are of this one, the worst. */
    /* If it judges subjects one by one: those that fail or warn, worst first. */
    const struct subject_figure *const *figures;
    size_t figure_count;
    /* Of an increase that failed: the entries for `accept:` in the policy that would let it pass.
     */
    struct names accept_entries;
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
    int64_t number;
    bool is_unproven; /* Its figures are only lower bounds. */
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
    struct cause_pool causes;
    VEC(struct source *) sources; /* Owned; by name once run_sort has run. */
    const char *label;            /* May be NULL. */
    const char *policy_path;      /* NULL without a file. */
    VEC(struct shard) shards;     /* Those whose sources it holds. */
    bool is_shard;                /* Of `check --shard`, which leaves some judgements to `merge`. */
    struct table_kinds loaded_kinds; /* Those that results files described. */
    VEC(const char *) changed_files; /* By the change under review, from the repository's root. */

    /* The gate sets the rest. */
    enum verdict verdict;
    enum baseline_use baseline_use;
    bool has_written_baseline; /* It changes only when it is written again. */
    int64_t number;            /* Counts the runs of a history, from 1. */
    /* A problem, a crash or an unchecked finding makes its figures mere lower bounds. */
    bool is_unproven;
    VEC(struct subject *) subjects;  /* By name; the cases of a process follow it. */
    VEC(const char *) gone_subjects; /* Those that the baseline had and this run lacks. */
    VEC(struct run_metric) metrics;  /* Those with a value, in the catalog's order. */
    VEC(struct check) checks;
    VEC(struct finding) findings; /* Failing ones first, then by severity and size. */
    VEC(struct problem) problems; /* The sources' and the gate's. */
    VEC(struct past_run) history; /* Oldest first, without this run. */
    VEC(struct series) series;    /* These end with this run. */
    struct accepted accepted;     /* What a later run compares with, if this is its baseline. */
    bool accepted_today;          /* That was made of this run, and not merely handed on. */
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
/* The label of this run or an earlier one, or else "run 12". */
void run_add_name(struct buf *out, const struct run *run, int64_t number);
/* Forgets all that the gate set. */
void run_clear_judgement(struct run *run);
void run_release(struct run *run);

#endif
