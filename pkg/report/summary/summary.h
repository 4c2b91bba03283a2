/*
 * What the reports say about a judged run, and in which order. summary_build decides that once, and
 * each reporter only renders it, with the functions of item.h.
 */
#ifndef MEMGATE_REPORT_SUMMARY_SUMMARY_H
#define MEMGATE_REPORT_SUMMARY_SUMMARY_H

#include "report/summary/checkout.h"

enum { MOST_NAMED_CAUSES = 5 };

/* The places of a finding that have one title, such as those that failed by fragmentation. */
struct listed_cause {
    const struct place *first;
    const char *name; /* What its title has and the finding's has not. The first few have one. */
    struct amount amount;
};

struct listed_finding {
    const struct finding *finding;
    const char *title; /* Its cause's, with the caller or subject if that does not tell it apart. */
    /*
     * The same fault as another tool reports it, or a leak that this one holds; or NULL. A twin is
     * not listed itself.
     */
    struct listed_finding *twin;
    bool is_held;                      /* A twin of the second sort. */
    bool is_over_budget;               /* A rule judges it, and that rule failed. */
    size_t subject_count;              /* Of the distinct subjects among its places. */
    const struct listed_cause *causes; /* The largest first. None unless there are several. */
    size_t cause_count;
};

enum { FINDINGS_OF_A_SUBJECT = 3 };

struct listed_subject {
    const struct subject *subject;
    size_t place;        /* Among the run's subjects. */
    int64_t grown_bytes; /* The most that one of its peaks clearly grew; see change.h. */
    size_t finding_count, failing_count;
    const struct listed_finding *findings[FINDINGS_OF_A_SUBJECT]; /* The first of them. */
};

/* In the order in which every summary shows them. */
enum item_kind {
    ITEM_NOTICE,   /* A check: the change under review edits the gate. */
    ITEM_LIMIT,    /* A rule that failed or, without a metric, the recorded command. */
    ITEM_FINDING,  /* A finding that fails, or that is new or grown and over its budget. */
    ITEM_PROBLEM,  /* A problem that is not allowed. */
    ITEM_WARNING,  /* A check that warns. */
    ITEM_BASELINE, /* A check: what was accepted, moved, added or gone. */
    ITEM_NOTE,     /* What was not checked and why, or a fault that only `fail_on` would fail. */
    ITEM_GROWTH,   /* A subject's figure that got clearly worse, and breaks no rule. */
    ITEM_ALLOWED,  /* A problem that is allowed. */
    ITEM_KIND_COUNT
};

/* One thing that the reader must know. Only the pointer that its kind names is set. */
struct item {
    enum item_kind kind;
    const struct check *check;
    const struct listed_finding *listed;
    const struct problem *problem;
    const struct subject_figure *figure;
};

/* A metric that every summary shows: a total of findings, or one that a rule names. */
struct key_metric {
    const struct run_metric *figures;
    bool has_rule;
    int64_t limit; /* Of the strictest rule on the whole run, or NUMBER_NONE. */
    bool is_minimum, is_always_zero;
};

struct summary {
    const struct run *run;
    struct arena arena;
    struct checkout *checkout;
    /* Tables over all logs, or NULL. Analyzers make them, so the caller sets this. Owned. */
    struct source *overview;
    /*
     * Where nobody types options, the caller may say how to accept. Each is a clause or NULL, and a
     * fingerprint or a metric follows the second.
     */
    const char *accept_all, *accept_only;
    const char *baseline_file; /* Set by the caller if it knows which file to write again. */
    /* Set by the caller, or NULL. Only the console repeats it, since it may hold secrets. */
    const char *command_line;
    const char *headline;    /* "2 leaks and 1 memory error fail the gate." */
    const char *changes;     /* "Against the baseline: 2 new, 14 known.", or why there are none. */
    const char *input;       /* "Read 8 logs (33 KiB)." */
    const char *leak_checks; /* "11 of 12 tests were checked for leaks."; NULL if none was. */
    const char *endings;     /* "12 tests finished."; or NULL. */
    const char *outcomes;    /* The last two together; or NULL. */
    VEC(struct item) items[ITEM_KIND_COUNT];
    VEC(struct listed_finding) findings; /* Failing ones, then those over a budget, then others. */
    VEC(struct listed_subject) subjects; /* Those that need a look first, by their growth. */
    VEC(struct key_metric) metrics;
    VEC(struct key_metric) trends; /* Those and the peaks, unless always zero; with a rule first. */
    int64_t found[KIND_COUNT], failing[KIND_COUNT]; /* Listed findings that are in the logs. */
};

void summary_build(struct summary *summary, const struct run *run);
void summary_release(struct summary *summary);

#endif
