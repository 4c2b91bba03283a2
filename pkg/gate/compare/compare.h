/*
 * The gate's second stage: the facts beside the baseline.
 *
 *   match      one of today's subjects, with the baseline's
 *   candidate  one of today's findings: the entries of one fingerprint
 *   share      what one subject, or one of its cases, has of one finding
 *   fate       what became of one of the baseline's findings
 */
#ifndef MEMGATE_GATE_COMPARE_COMPARE_H
#define MEMGATE_GATE_COMPARE_COMPARE_H

#include "gate/facts/facts.h"
#include "gate/table.h"

/* One process's value of a figure. */
struct process_figure {
    struct measure measure;
    const char *method;
    const struct source *source;
    int64_t line;
};

struct match {
    const struct accepted_subject *before; /* Under this name or another; or NULL. */
    enum subject_change change;
    struct standing standing; /* With stand-ins, and without `has_failing_finding`. */
    const struct decision *decision;
    const char *lacking_check; /* "ran server without the leak check that ..."; or NULL. */
    bool lacks_cases;
    const struct instance *stale; /* One whose log is no newer than the baseline's; or NULL. */
    VEC(struct subject_figure) figures;         /* Without their subject. */
    VEC(struct process_figure) process_figures; /* Only if a rule is on some of the logs. */
};

struct seen_share {
    const struct subject_facts *subject;
    const char *case_name;
    struct amount amount;
    struct amount unexcused; /* The part that no budget judges. */
    uint32_t processes;
    int64_t all_per_step;               /* What its processes lose in each step together. */
    int64_t all_in_try;                 /* The most that those of one try have together. */
    const struct entry *const *entries; /* The candidate's, for this share. */
    size_t entry_count;
    bool is_in_new_test;
    bool is_on_new_path; /* So it is another bug, whatever its fingerprint. */
};

enum growth_kind {
    GROWTH_NONE,
    GROWTH_MORE,     /* A subject has more than it had. */
    GROWTH_SPREAD,   /* A subject that was clean has it. */
    GROWTH_OVER_ALL, /* A new test has more than any had. */
    GROWTH_NEW_PATH,
    GROWTH_MORE_PROCESSES,
    GROWTH_IN_OTHER_PROCESS, /* Not in the worst one, so the figures are sums. */
    GROWTH_IN_TRY,           /* Likewise, in the processes that one test started. */
    GROWTH_ON_MORE_PATHS,    /* Against a baseline that names no tests. */
};

struct growth {
    enum growth_kind kind;
    bool fails;                     /* It has grown in what no budget excuses. */
    const struct seen_share *share; /* Where it grew most, or else where it is largest. */
    struct amount now, before;
    const char *new_test; /* One that reaches the finding; or NULL. */
};

struct candidate {
    struct accepted_finding today; /* What accepting it would store, but for shares and paths. */
    struct amount total;
    const struct entry **entries; /* By share. Suppressed ones are here only if all are. */
    size_t entry_count;
    struct seen_share *shares; /* By subject. */
    size_t share_count;
    bool has_suppressed_part, has_unexcused_part;
    /* Under its own fingerprint, or the one it moved from; or NULL. */
    const struct accepted_finding *before;
    /* Without `before`: the accepted finding on whose path new tests have it; or NULL. */
    const struct accepted_finding *twin;
    bool has_moved;
    bool is_regrouped; /* Inlining split or joined accepted findings into this and others. */
    struct growth growth;
    enum finding_status status;
    bool fails;
    const struct fix *returns_after; /* Or NULL. */
};

struct fate {
    const struct candidate *candidate; /* NULL if it is not there today. */
    /* The part of it, from 0 to 1, that is in subjects which lack it today without any proof. */
    double unproven_part;
    bool is_newly_unproven; /* Not only in tests that a passing run has lacked before. */
    const char *doubt;      /* "load did not run", for one such subject. */
};

/* Where an entry went. */
struct entry_link {
    const struct rule *budget; /* The rule that judges it instead, or NULL. */
    size_t candidate;
    bool is_on_new_path;
    bool is_remnant; /* What is left of an accepted finding's record, so no finding itself. */
};

struct comparison {
    const struct facts *facts;
    const struct gate_terms *terms;
    const struct accepted *accepted; /* NULL without a baseline. */
    struct arena *kept;              /* As in struct facts. */
    struct arena *scratch;

    struct match *matches;                   /* By a subject's index. */
    const struct subject_facts **successors; /* For each of the baseline's subjects; or NULL. */
    struct entry_link *links;                /* For each entry. */
    VEC(struct candidate) candidates;        /* By fingerprint. */
    struct fate *fates;                      /* For each of the baseline's findings. */
    struct path_cache *paths;

    struct checkers checked_before; /* Of all the baseline's subjects together. */
    uint32_t stand_ins;             /* The checkers whose report stands in for other subjects. */
    uint32_t regrouped_tools;       /* Their instances are all there, but in other subjects. */
    bool has_newer_instance;        /* Some rank, board or node has a later time than it had. */
    struct map names_before;        /* Of the baseline's tests and cases. */
    struct map names_today;         /* Into the subjects, for tests and cases that ran. */
    int64_t tests_before, tests_added;
    /* A test that did not pass, or that the baseline has and this run lacks; or NULL. */
    const char *unproven_test;
    bool has_failed_test;
    VEC(const struct entry *) suppressed;
};

/* Release it before the facts. */
struct comparison compare_facts(const struct facts *facts, const struct accepted *accepted);
void comparison_release(struct comparison *comparison);

static inline const struct match *match_of(const struct comparison *comparison,
                                           const struct subject_facts *subject)
{
    return &comparison->matches[subject->index];
}

static inline size_t accepted_index(const struct comparison *comparison,
                                    const struct accepted_subject *subject)
{
    return (size_t)(subject - comparison->accepted->subjects.items);
}

static inline const struct fate *fate_of(const struct comparison *comparison,
                                         const struct accepted_finding *finding)
{
    return &comparison->fates[finding - comparison->accepted->findings.items];
}

static inline const struct entry_link *link_of(const struct comparison *comparison,
                                               const struct entry *entry)
{
    return &comparison->links[entry - comparison->facts->entries.items];
}

/* Nothing suggests an early end, so its figures are whole. */
static inline bool match_is_sample(const struct match *match)
{
    return match->decision->proof > PROVES_NOTHING;
}

/* Whether a case of that name ran today: in this process if it lists its cases, else anywhere. */
bool case_ran_today(const struct comparison *comparison, const struct subject_facts *process,
                    const char *name);
/* "timed out", "was killed by SIGTERM"; NULL if its end is unseen. */
const char *subject_ending(const struct subject_facts *subject);
/* NULL if the run proves that the share is gone, given that it is absent; else why it does not. */
const char *proof_doubt(const struct comparison *comparison, const struct cause *cause,
                        const struct accepted_share *share);
/*
 * Whether --accept must keep the share, since its subject ran and did not get to the check, or
 * failed on the way. NULL stands for a finding of format version 1, which any subject may have had.
 */
bool proof_is_left_open(const struct comparison *comparison, const struct cause *cause,
                        const struct accepted_share *share);

/* How many of the shares, from the first, are of one subject. */
size_t shares_of_one_subject(const struct seen_share *shares, size_t count);
/* `candidate` and `subject` may be NULL. */
bool candidate_is_in(const struct candidate *candidate, const struct subject_facts *subject);
/* The baseline's shares of the finding in what is now this subject; sets *count. */
const struct accepted_share *shares_before(const struct comparison *comparison,
                                           const struct subject_facts *subject,
                                           const struct accepted_finding *finding, size_t *count);
/*
 * Where one subject stands for many processes, a spread shows only in their number. This gives how
 * many may have the finding, or NUMBER_NONE where that number says nothing.
 */
int64_t growth_most_processes(const struct comparison *comparison, const struct cause *cause,
                              const struct subject_facts *subject,
                              const struct accepted_share *before, int64_t retries);

/* The baseline's figure, less what is suppressed now; or NUMBER_NONE. */
int64_t totals_in_baseline(const struct comparison *comparison, const struct metric *metric,
                           const struct scope *scope);
/* What rules compare with: also less what was not checked, which would be room to grow. */
int64_t totals_accepted(const struct comparison *comparison, const struct metric *metric,
                        const struct scope *scope);

#endif
