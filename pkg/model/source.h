/*
 * All that one log holds, before any policy. A run is its sources and nothing more, which is why
 * shards merge exactly. One thread builds a source; afterwards it is only read.
 *
 * Every `const char *` in the model is clean (base/text.h), and static or in an arena of the model.
 */
#ifndef MEMGATE_MODEL_SOURCE_H
#define MEMGATE_MODEL_SOURCE_H

#include "base/map.h"
#include "base/text.h"
#include "model/kill_report.h"
#include "model/observation.h"
#include "model/table.h"

enum problem_kind {
    PROBLEM_UNREADABLE,
    PROBLEM_TRUNCATED,
    PROBLEM_LIMIT,
    PROBLEM_INCONCLUSIVE,
    PROBLEM_MISSING,
    PROBLEM_KIND_COUNT
};
extern const char *const problem_kind_names[PROBLEM_KIND_COUNT];

struct problem {
    enum problem_kind kind;
    const char *source;
    int64_t line;                /* Or 0. */
    const char *message;         /* What happened, then what to do. */
    bool allowed;                /* Set by the gate. */
    const char *subject;         /* Set by the gate, if the problem is of one subject. */
    const struct test_try *test; /* In whose output it is, or NULL. */
};

enum { OCCURRENCE_MEASURES = 6 };

/* A cause as one process of one log shows it, in the form that analyzers give to source_add. */
struct occurrence {
    struct cause cause;
    int64_t line;
    int64_t process; /* Any number that tells this log's processes apart. */
    int64_t count;   /* Blocks of a leak, else events. */
    int64_t bytes;   /* Leaked or requested; 0 if unknown. */
    /* What it adds to the metrics, and what suppressing it takes out. Unused ones are zero. */
    struct measure adds[OCCURRENCE_MEASURES];
    /* If not 0: of all the occurrences with this identity, only the highest `rank` counts. */
    uint64_t identity;
    int64_t rank;
    /* If not 0: this does not count when any log gives this key to source_supersede. */
    uint64_t superseded_by;
    /* What it is of. With NULL it is of the test at its line, or else of the log. */
    const struct observation *observation;
    int64_t bytes_per_step; /* Of a leak that recurs in each step, which grows by this rate. */
    int64_t rate_noise;     /* How much higher that rate can be in another run by chance. */
    /* It ended its process, so it explains a crash, and no leak check ran after it. */
    bool is_fatal;
    const struct kill_report *kill; /* If another log may tell of the same kill. */
    int64_t clock_ms; /* As in struct log_time, or 0. Its finding gives the first and the last. */
};

/* What most occurrences lack. It is kept apart, since a run may have millions of them. */
struct occurrence_extras {
    int64_t bytes_per_step, rate_noise, rank;
    int64_t first_ms, last_ms;
    uint64_t identity, superseded_by;
    const struct kill_report *kill;
};

extern const struct occurrence_extras no_extras;
/* A copy in the arena, or &no_extras if they are all zero. */
const struct occurrence_extras *extras_keep(struct arena *arena, struct occurrence_extras extras);

/* An occurrence as a source keeps it. */
struct stored_occurrence {
    const struct cause *cause;
    int64_t line, process, count, bytes;
    const struct occurrence_extras *extras; /* Never NULL. */
    const struct observation *observation;
    const struct test_try *test; /* In whose output it is, or NULL. */
    struct measure *adds;
    uint32_t add_count;
    bool is_fatal;
};

/* Of two times, either of which may be 0 for none. */
static inline int64_t earlier_ms(int64_t a, int64_t b)
{
    return a && b ? MIN(a, b) : MAX(a, b);
}

struct source {
    struct arena arena;
    struct cause_pool *causes;
    const char *name;
    /* The end of `name`, without the folder or archive that was typed. Subjects are named by it. */
    const char *short_name;
    uint64_t order; /* Breaks ties between equal names, whatever the threads did. */
    /* Why this is no log ("executable", "archive"), or NULL. Such a source may have problems. */
    const char *skipped;
    int64_t bytes;
    /* A sentence, if this is the record of a command that failed. That fails the run. */
    const char *failure;
    /* What its checker cannot see, as a clause after "were checked for leaks; ". May be NULL. */
    const char *blind_spot;
    bool is_of_version_1; /* Read from such results, so it has no tests and no observations. */
    VEC(const struct tool *) tools; /* Those whose output it holds. */
    VEC(struct measure) measures; /* Its figures, less those of its occurrences and observations. */
    VEC(struct stored_occurrence) occurrences;
    VEC(struct observation *) observations;
    VEC(struct test_try *) tests;
    VEC(uint64_t) supersedes;
    VEC(struct table *) tables;
    VEC(struct problem) problems;
    /* Only while the source is built. */
    struct map alike, retracted;
    size_t count_after_retracting;
    struct test_lines test_lines;
};

/* `causes` outlives the source. It may be NULL for one that gets only tables and problems. */
struct source *source_create(str name, struct cause_pool *causes);
/* Ends the building, and reports figures that overflowed. */
void source_seal(struct source *source);
/* The same without that report, for a source that was sealed before it was stored. */
void source_end_building(struct source *source);
void source_destroy(struct source *source);

/* Notes that the log holds this tool's output. Adding an occurrence does so too. */
void source_saw(struct source *source, const struct tool *tool);
bool source_has(const struct source *source, const struct tool *tool);
/*
 * Combines `value` into a figure of this log. A metric that is neither measured nor added to has no
 * evidence, so measure 0 where a check ran and was clean. Metrics with a `total` get all but that 0
 * from occurrences, or a leak could go unjudged.
 */
void source_measure(struct source *source, const struct metric *metric, int64_t value);
/*
 * Copies the occurrence and cleans its text, so all that it points to may be temporary. Without an
 * `identity`, `superseded_by` or `kill`, it joins an earlier one with the same process, test,
 * fingerprint, title, frames and metrics; the first one's line and detail stay.
 */
void source_add(struct source *source, const struct occurrence *occurrence);
/* Takes back the tool's occurrences with this `process`, as when a later check replaces them. */
void source_retract(struct source *source, const struct tool *tool, int64_t process);
/* Says that this log tells better of the occurrences that are `superseded_by` the key. */
void source_supersede(struct source *source, uint64_t key);
/* Keeps the first few of each kind, so that a damaged log cannot flood the reports. */
PRINTF_LIKE(4)
void source_problem(struct source *source, enum problem_kind kind, int64_t line, const char *format,
                    ...);
/* The source owns the table. `caption` is clean text, or NULL. */
struct table *source_table(struct source *source, const struct table_kind *kind,
                           const char *caption);

/* Puts the table, if it is not NULL, after all others. */
void source_move_table_last(struct source *source, struct table *table);

/* The test whose output holds the line; NULL outside every test. */
const struct test_try *source_test_at(const struct source *source, int64_t line);

/* Clean copies that live as long as the source. Empty text gives NULL. */
const char *source_text(struct source *source, str text);
#define source_format(source, ...) text_format(&(source)->arena, __VA_ARGS__)

#endif
