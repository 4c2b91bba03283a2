/* Gives the lines of one log to the analyzers that want them. */
#ifndef MEMGATE_SCAN_DISPATCH_H
#define MEMGATE_SCAN_DISPATCH_H

#include "analyzers/registry.h"
#include "scan/filter.h"
#include "scan/scrub.h"

/* What every log of a run shares. */
struct scan_setup {
    const struct analyzer *const *analyzers;
    size_t count;
    const struct filter *filter;
    struct analyzer_setup analyzer_setup;
};

/* What was found in a block that holds the text, and that needs no scrubbing. */
struct preview {
    const char *start;
    struct survey survey;
    size_t hit_count;
    struct hit hits[];
};

struct decoded_text {
    struct decoded_sink sink;
    struct buf without_nuls, without_escapes, opened;
    struct hits hits;
};

/* Start from {.setup, .source}, call dispatch_text for each piece, and end with dispatch_finish. */
struct dispatch {
    struct decoded_text decoded; /* First, so that its sink's callback finds the rest. */
    const struct scan_setup *setup;
    struct analyzer_setup analyzer_setup; /* With this log's sink. */
    struct source *source;
    void *states[MOST_ANALYZERS];
    uint32_t awake, runners; /* A bit for each analyzer. */
    int64_t line_feeds;
    int64_t early_returns;              /* Number the lines of a log that has no line feed. */
    struct buf last_line;               /* Of earlier texts. */
    struct buf opened, opened_previous; /* Hold the text of stray records. */
    struct hits hits;
    VEC(uint32_t) found;
};

/* `text` is whole lines, scrubbed; `survey` is its own. */
void dispatch_text(struct dispatch *dispatch, str text, struct survey survey,
                   const struct preview *preview);
/* The analyzer's state for this log, started on first use. */
void *dispatch_state(struct dispatch *dispatch, size_t index);
/* Finishes the analyzers that woke, and frees all. */
void dispatch_finish(struct dispatch *dispatch);

#endif
