/* Finds every analyzer's triggers in a block, without splitting it into lines. */
#ifndef MEMGATE_SCAN_FILTER_H
#define MEMGATE_SCAN_FILTER_H

#include "analyzers/analyzer.h"

/* In bytes. A shorter trigger costs every log a second pass, unless it ends in a tab. */
enum { TRIGGER_SHORTEST_FAST = 8 };

struct hit {
    uint32_t offset; /* Of a byte inside the trigger. */
    uint16_t analyzer, trigger;
};

struct hits {
    VEC(struct hit) list;
    bool has_envelope_mark; /* One of ENVELOPE_MARKS, which belong to no analyzer. */
};

struct filter;

/* Read-only once made, so that threads share it. */
struct filter *filter_create(const struct analyzer *const *analyzers, size_t count,
                             const struct settings *settings);
void filter_destroy(struct filter *filter);
/* Replaces `hits` with those of `text`, by rising offset. */
void filter_find(const struct filter *filter, str text, struct hits *hits);

#endif
