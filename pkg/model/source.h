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
#include "model/table.h"
#include "model/tool.h"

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
    int64_t line;        /* Or 0. */
    const char *message; /* What happened, then what to do. */
    bool allowed;        /* Set by the gate. */
};

/* Any part may be NULL or 0. */
struct frame {
    const char *function, *file, *module;
    int64_t line;
};

struct stack {
    const char *title;          /* "Allocated at", "Freed at". */
    const struct frame *frames; /* Innermost first. */
    size_t frame_count;
};

/* What went wrong, apart from how often and where in the logs. */
struct cause {
    const struct tool *tool;
    enum finding_kind kind;
    uint64_t fingerprint; /* Starts from cause_seed. */
    /*
     * A hash of the kind and the responsible function, or 0 without a code site. A new finding with
     * the site of a fixed one has moved.
     */
    uint64_t site;
    /* The fingerprint lacks a code site that symbols would give, so it may cover other causes. */
    bool is_coarse;
    const char *title;  /* "Leak in parse_header". Holds no size, address, PID or line. */
    const char *detail; /* A sentence or two with this occurrence's figures. May be NULL. */
    const char *advice; /* What to do, such as a flag to change. May be NULL. */
    struct frame blame; /* The responsible frame, for annotations. */
    const struct stack *stacks;
    size_t stack_count;
};

struct measure {
    const struct metric *metric;
    int64_t value;
};

enum { OCCURRENCE_MEASURES = 6 };

/* A cause as one process of one log shows it. */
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
    /* If not 0: this does not count when any log overrules this key. */
    uint64_t hearsay;
};

struct source {
    struct arena arena;
    const char *name;
    uint64_t order; /* Breaks ties between equal names, whatever the threads did. */
    /* Why this is no log ("executable", "archive"), or NULL. Such a source may have problems. */
    const char *skipped;
    int64_t bytes;
    VEC(const struct tool *) tools; /* Those whose output it holds. */
    VEC(struct measure) measures;   /* Its figures, less what its occurrences add. */
    VEC(struct occurrence) occurrences;
    VEC(uint64_t) overrules;
    VEC(struct table *) tables;
    VEC(struct problem) problems;
    /* Only while the source is built. */
    struct map alike, retracted;
    VEC(const char *) names; /* Texts that many occurrences share, each kept once. */
    struct map name_index;
    VEC(struct frame) frames; /* Of the occurrence that is being added. */
};

struct source *source_create(str name);
/* Ends the building, and reports figures that overflowed. */
void source_seal(struct source *source);
void source_destroy(struct source *source);

/* The start of a fingerprint. Raise `recipe` when the parts that are hashed onto it change. */
uint64_t cause_seed(const struct tool *tool, enum finding_kind kind, int recipe);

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
 * identity or hearsay, it joins an earlier one with the same process, fingerprint, title, frames
 * and metrics; the first one's line and detail stay.
 */
void source_add(struct source *source, const struct occurrence *occurrence);
/* Takes back the tool's occurrences with this `process`, as when a later check replaces them. */
void source_retract(struct source *source, const struct tool *tool, int64_t process);
void source_overrule(struct source *source, uint64_t hearsay);
/* Keeps the first few of each kind, so that a damaged log cannot flood the reports. */
PRINTF_LIKE(4)
void source_problem(struct source *source, enum problem_kind kind, int64_t line, const char *format,
                    ...);
/* The source owns the table. `caption` is clean text, or NULL. */
struct table *source_table(struct source *source, const struct table_kind *kind,
                           const char *caption);

/* Puts the table, if it is not NULL, after all others. */
void source_move_table_last(struct source *source, struct table *table);

/* Clean copies that live as long as the source. Empty text gives NULL. */
const char *source_text(struct source *source, str text);
#define source_format(source, ...) text_format(&(source)->arena, __VA_ARGS__)

#endif
