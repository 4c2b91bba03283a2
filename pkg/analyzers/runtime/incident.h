/* One failure, as one or more lines tell of it, and the finding that it makes. */
#ifndef MEMGATE_ANALYZERS_RUNTIME_INCIDENT_H
#define MEMGATE_ANALYZERS_RUNTIME_INCIDENT_H

#include "analyzers/common/record.h"
#include "analyzers/runtime/matcher.h"
#include "analyzers/runtime/torch.h"

/* The order of the analyzer's metrics. */
enum { RUNTIME_OOMS, RUNTIME_ERRORS, RUNTIME_LEAKED };

/* The JVM names an error before it dumps its heap, and in each exception that wraps it. */
enum sequel { SEQUEL_NONE, SEQUEL_THROWN, SEQUEL_CAUSE };

/* Zero is none. */
struct incident {
    const struct family *family;
    enum form_role role;
    struct record record;
    struct buf reason, site;
    int64_t bytes; /* Or NUMBER_NONE. */
    int64_t count; /* 1, but for a total. */
    struct torch_figures torch;
    struct kill_report kill; /* If its family is of something killed. */
    uint64_t writer, identity, superseded_by;
    const struct test_try *test;
    /*
     * Who says it: a writer, with a form and a logger. The allocator's log, the exception and a
     * test runner may tell of one failure, but a teller that comes again tells of another.
     */
    uint64_t teller;
    struct map other_tellers;
    int64_t last_line;
    enum sequel sequel; /* What is still to come of the same failure. */
    const char *excuse; /* Why it is only a note, as the start of its title; or NULL. */
    bool is_cause, is_fatal, is_outermost_first;
    bool is_in_span; /* Of --since and --until; the caller sets it. */
};

/* What the findings of one log share. Start from {tool, wrappers}. */
struct incident_reporter {
    const struct tool *tool;
    const char *const *wrappers;
    struct table *torch_table;
};

/* `number` is that of the match's form. The caller then adds any frames to the record. */
struct incident incident_of(const struct form_match *match, size_t number, const struct line *line,
                            const struct source *source);
/* Adds its finding, unless it is none or outside the span, and releases it. */
void incident_report(struct incident *incident, struct incident_reporter *reporter,
                     struct source *out);
void incident_release(struct incident *incident);

#endif
