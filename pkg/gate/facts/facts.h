/* The gate's first stage: what ran and what it showed, before any baseline. */
#ifndef MEMGATE_GATE_FACTS_FACTS_H
#define MEMGATE_GATE_FACTS_FACTS_H

#include "gate/terms.h"

/* Who told of an end, and what else they said. */
struct end_word {
    const struct source *source;
    int64_t line;
    const char *how;    /* "was killed by SIGTERM", or NULL. */
    const char *advice; /* How to get a log that tells more, or NULL. */
    bool is_expected;   /* By the runner. */
};

struct subject_facts {
    const char *name;
    struct subject_facts *process; /* Of a case; else NULL. */
    VEC(struct subject_facts *) cases;
    enum naming naming;
    struct command_name command;
    const char *rerun;
    int best_form;               /* Of the tries that a runner named. That one's `rerun` is kept. */
    const struct source *source; /* Where it first shows. */
    int64_t line;
    size_t index;   /* Among all subjects. Later stages keep arrays by it. */
    size_t order;   /* Among the processes, by name. */
    bool is_listed; /* In the reports. A runner's own files, and the like, are not. */

    /* The end and the output of its worst run, and the checks of all. */
    struct evidence evidence;
    struct end_word word;
    int64_t runs;         /* The jobs that ran a test, or the logs that have the name. */
    int64_t checked_runs; /* Those that came to a leak check, and did not die. */
    bool has_problem;     /* A reader found its log damaged, or wanting. */
    /* By a runner's record these checked it, but their reports are not among the logs. */
    uint32_t lost_reports;
    /* Of the programs that a test executed: those with and without a leak check. */
    struct names checked_programs, unchecked_programs;
    int64_t nameless_checks; /* The leak checks seen in processes that no tool names. */
    int64_t lone_totals;     /* Its programs that show nothing but a runner's last line. */
    struct extent extent;
    bool is_outside_span; /* A node whose logs have no line within --since and --until. */
};

/* An occurrence that counts, as no other log tells of the same event better. */
struct entry {
    const struct source *source;
    const struct stored_occurrence *occurrence;
    struct subject_facts *subject; /* Never a case. */
    struct subject_facts *in_case; /* Or NULL. */
    const struct suppression *suppression;
};

/* An observation that counts. */
struct counted_observation {
    const struct source *source;
    const struct observation *observation;
    struct subject_facts *subject;
    bool is_replaced; /* By a later try, so that it adds to no sum. */
};

struct stated_problem {
    const struct problem *problem;
    const struct subject_facts *subject; /* Or NULL. */
};

/* A source, with the subjects in it. */
struct log {
    const struct source *source;
    struct subject_facts *own; /* Of what stands outside all its tests. NULL if it is no log. */
    bool is_report_file;       /* A runner's record says that `own` is the test that wrote it. */
    struct subject_facts **test_subjects; /* For each of its tries. */
    bool *is_last_try;
    uint32_t quiet_checkers; /* By its runner's record, these checked its tests. */
    size_t first_entry, entry_count, first_observation, observation_count;
    /* Of a board's log: the name that all parts of its night have. Else NULL. */
    const char *board;
    struct log *next_part;
    bool is_later_part;
    const struct log *closing_part; /* The last with results, which tells of the end; or NULL. */
};

struct facts {
    const struct run *run; /* Only its sources and its catalog. */
    const struct gate_terms *terms;
    struct arena *kept; /* For what outlives the gate. */
    struct arena scratch;

    struct log *logs;
    size_t log_count;
    VEC(struct subject_facts *) subjects;  /* By index. */
    VEC(struct subject_facts *) processes; /* All but cases, by name. */
    VEC(struct entry) entries;             /* In the order of their logs, as are the next two. */
    VEC(struct counted_observation) observations;
    VEC(struct stated_problem) problems;
    const bool *is_suppression_used; /* For each of the policy's. */
    bool names_tests;                /* Some runner names a test or a case. */
    int64_t retries;                 /* The most in any one log. */
    uint32_t tools;                  /* A catalog_bit for each that was seen to run. */
    struct checkers checked_by;      /* Of all subjects together. */

    struct map subject_by_name, case_by_function, test_by_command; /* Into `subjects`. */
    struct map silent_logs;
    struct map longest_boots; /* By the source of a board's log: the most samples in one boot. */
};

/* The run must be sorted. Texts go into `kept`. */
struct facts facts_gather(const struct run *run, const struct gate_terms *terms,
                          struct arena *kept);
void facts_release(struct facts *facts);

/* A process's case, or with a NULL process any subject but a case; NULL if there is none. */
struct subject_facts *facts_find_subject(const struct facts *facts,
                                         const struct subject_facts *process, const char *name);

/* In a run with boards: a log without results that has this board's name; or NULL. */
const struct log *facts_find_silent_log(const struct facts *facts, const char *board);

static inline uint32_t facts_bit(const struct facts *facts, const struct tool *tool)
{
    return catalog_bit(facts->run->catalog, tool);
}

/* The named test whose process a try stands in, which may be the try itself; or NULL. */
static inline const struct test_try *outer_test(const struct test_try *test)
{
    while (test && (test->is_case || !test->name))
        test = test->process;
    return test;
}

/* Whether a case only repeats its process's name, as when each case is a test of its own. */
static inline bool case_is_whole_process(const struct subject_facts *in_case)
{
    return in_case->process && !strcmp(in_case->name, in_case->process->name);
}

static inline const char *instance_name(const struct counted_observation *counted)
{
    const char *name = counted->observation->instance;

    return name ? name : counted->source->short_name;
}

static inline bool subject_has_runner(const struct subject_facts *subject)
{
    return subject->naming == NAMED_BY_RUNNER || subject->cases.count;
}

/* It is only logs, which name no test. */
static inline bool subject_is_bare_log(const struct subject_facts *subject)
{
    return subject->naming == NAMED_BY_LOG && !subject->cases.count;
}

static inline bool subject_was_skipped(const struct subject_facts *subject)
{
    return subject->evidence.end == END_SKIPPED;
}

/* Whatever it lacks, the reason is told elsewhere. */
static inline bool subject_broke_off(const struct subject_facts *subject)
{
    return end_is_early(subject->evidence.end) || subject_was_skipped(subject) ||
           subject->has_problem;
}

static inline bool facts_have_any_break(const struct facts *facts)
{
    VEC_EACH (struct subject_facts *const, process, &facts->processes) {
        if (subject_broke_off(*process) && !subject_was_skipped(*process))
            return true;
    }
    return false;
}

static inline bool facts_have_leak_check(const struct facts *facts)
{
    return evidence_leak_checkers(&(struct evidence){.checked_by = facts->checked_by});
}

/* Either may be NULL. */
static inline bool scope_has(const struct scope *scope, const struct subject_facts *subject,
                             const struct subject_facts *in_case)
{
    return !scope->subjects ||
           ((subject || in_case) && scope_has_subject(scope, subject ? subject->name : NULL,
                                                      in_case ? in_case->name : NULL));
}

static inline bool scope_has_entry(const struct scope *scope, const struct entry *entry)
{
    return scope_has_source(scope, entry->source->name) &&
           scope_has(scope, entry->subject, entry->in_case);
}

#define LOG_EACH(log, facts)                                                                       \
    for (const struct log *log = (facts)->logs; log < (facts)->logs + (facts)->log_count; log++)

#endif
