/* What a later run is compared with. It changes only on purpose, or for the better. */
#ifndef MEMGATE_MODEL_ACCEPTED_H
#define MEMGATE_MODEL_ACCEPTED_H

#include "model/subject.h"

struct names {
    const char *const *items; /* Sorted. */
    size_t count;
};

struct amount {
    int64_t count, bytes;
    int64_t bytes_per_step; /* Of a leak that recurs in each step; else 0. */
    int64_t rate_noise;     /* How much higher that can be by chance. */
    int64_t later_runs; /* In a baseline: how many runs after the accepted one are in that rate. */
};

static inline void amount_add(struct amount *sum, struct amount more)
{
    *sum = (struct amount){number_add(sum->count, more.count), number_add(sum->bytes, more.bytes),
                           number_add(sum->bytes_per_step, more.bytes_per_step),
                           number_add(sum->rate_noise, more.rate_noise)};
}

static inline bool amount_equals(struct amount a, struct amount b)
{
    return a.count == b.count && a.bytes == b.bytes && a.bytes_per_step == b.bytes_per_step &&
           a.rate_noise == b.rate_noise && a.later_runs == b.later_runs;
}

static inline struct amount amount_max(struct amount a, struct amount b)
{
    return (struct amount){MAX(a.count, b.count), MAX(a.bytes, b.bytes),
                           MAX(a.bytes_per_step, b.bytes_per_step),
                           MAX(a.rate_noise, b.rate_noise)};
}

/* What a finding of this kind grows in. */
static inline int64_t amount_size(enum finding_kind kind, struct amount amount)
{
    return kind == KIND_LEAK && amount.bytes ? amount.bytes : amount.count;
}

/* What one subject has of a finding, in its worst process. */
struct accepted_share {
    uint32_t subject;      /* Among the accepted subjects. */
    uint32_t processes;    /* How many of the subject's processes had it. */
    const char *case_name; /* Or NULL. */
    struct amount amount;
    int64_t all_per_step; /* What those processes lose in each step together. */
    int64_t all_in_try;   /* The amount_size of those of one try together; 0 if not stored. */
};

/* Where the sum is not stored, this is the most that it can have been. */
static inline int64_t share_all_in_try(const struct accepted_share *share, enum finding_kind kind)
{
    return share->processes > 1 && share->all_in_try
               ? share->all_in_try
               : number_multiply(amount_size(kind, share->amount), share->processes);
}

struct accepted_finding {
    const struct cause *cause; /* Its details and stacks are not stored. */
    struct names paths;        /* See gate/compare/paths.h. */
    struct amount judged;      /* The most that any subject had; of an OOM, the total. */
    bool is_intermittent;      /* It came back once, so a run without it does not fix it. */
    /* If a scoped budget excused some of it: `judged` for the rest. */
    bool has_unexcused;
    struct amount unexcused;
    /* What it added to the metrics, which their accepted figures lose when it is fixed. */
    const struct measure *adds;
    size_t add_count;
    /* By subject. A note has none, nor has a finding of format version 1. */
    const struct accepted_share *shares;
    size_t share_count;
};

/* A figure of a whole run, or of the scope of the rule that asked for it. */
struct accepted_figure {
    const struct metric *metric;
    const char *sources, *subjects; /* Or NULL. */
    int64_t value;
};

struct accepted_subject_figure {
    const struct metric *metric;
    const char *method;
    int64_t value;
    const struct breakdown *breakdowns;
    size_t breakdown_count;
    bool shows_end; /* As in struct subject_figure. */
};

/* A rank, board or node, with the figures of its observation. */
struct instance {
    const char *name;
    int64_t steps, samples, restarts, last_us;
    const struct source *source; /* NULL in a baseline that was read. */
};

/* The ranks, boards or nodes of a subject. A later run may not have fewer, or shorter ones. */
struct extent {
    const struct tool *tool; /* NULL if it has none. */
    int64_t instances;
    const struct instance *list; /* By name; several may have one. */
    int64_t steps;               /* Without instances: the most that any process had. */
};

struct accepted_subject {
    const char *name;
    enum naming naming;
    struct command_name command;
    struct evidence evidence; /* Without `died_of`, and without any stand-in. */
    /* No accepted run of it came to its end, so its figures are only lower bounds. */
    bool never_finished;
    struct names checked_programs; /* Those that a test executed, and whose leak check was seen. */
    int64_t nameless_checks;       /* How many more were seen, in processes that no tool names. */
    int64_t lone_totals;           /* Its programs that showed nothing but a runner's last line. */
    int64_t runs;        /* How many logs have its name; of a test, how many jobs ran it. */
    int64_t absent_runs; /* How many passing runs in a row have lacked it. */
    struct extent extent;
    struct names cases, absent_cases;
    /* Not those that findings make up, which their shares give. */
    const struct accepted_subject_figure *figures;
    size_t figure_count;
};

/* Remembered, to say so if the finding comes back. */
struct fix {
    uint64_t fingerprint;
    const char *subject; /* NULL if it was fixed in all. */
    const char *run_name;
};

/* Owns only its arrays. */
struct accepted {
    bool exists; /* Not after a run that proved nothing and had no baseline. */
    VEC(const struct tool *) tools;
    VEC(struct accepted_figure) figures;
    VEC(struct accepted_finding) findings; /* By fingerprint. */
    VEC(struct accepted_subject) subjects; /* By name. */
    VEC(struct fix) fixes;                 /* Oldest first. */
    /* Only from a results.json of format version 1: how many of its logs had each figure. */
    struct map logs_by_metric; /* By the metric's address. */
};

/* Of one metric and scope. */
bool accepted_is_same_figure(struct accepted_figure a, struct accepted_figure b);
/* NUMBER_NONE if there is none. */
int64_t accepted_value(const struct accepted *accepted, struct accepted_figure key);
/* These return NULL if there is none. */
const struct accepted_finding *accepted_find(const struct accepted *accepted, uint64_t fingerprint);
const struct accepted_subject *accepted_find_subject(const struct accepted *accepted,
                                                     const char *name);
const struct accepted_subject_figure *
accepted_subject_figure(const struct accepted_subject *subject, const struct metric *metric,
                        const char *method);
/* The first of the finding's shares that are this subject's; sets *count. */
const struct accepted_share *accepted_shares_of(const struct accepted_finding *finding,
                                                size_t subject, size_t *count);
void accepted_sort_findings(struct accepted *accepted);
void shares_sort(struct accepted_share *shares, size_t count);
/* For qsort and bsearch. */
int instance_by_name(const void *left, const void *right);
/* Sorts the items in place, and drops repeats. */
struct names names_of(const char **items, size_t count);
bool names_has(struct names names, const char *name);
void accepted_release(struct accepted *accepted);

#endif
