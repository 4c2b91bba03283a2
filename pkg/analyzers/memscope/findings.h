/* Flagged blocks become findings, grouped by where they come from. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_FINDINGS_H
#define MEMGATE_ANALYZERS_MEMSCOPE_FINDINGS_H

#include "analyzers/memscope/replay.h"

/* One pool of one device of one process, and where its results go. */
struct scope {
    const struct events *events;
    int64_t pid, device;
    enum memory_pool pool;
    struct source *out;
};

/* Blocks of one site, or of one operator where they have none. */
struct group {
    struct block first;
    int64_t count, bytes, last_step;
    const char *name; /* Clean. */
};

struct groups {
    VEC(struct group) list;
    struct map index;
};

const struct group *groups_add(struct groups *groups, const struct block *block,
                               const struct scope *scope);
void groups_release(struct groups *groups);
void findings_add(const struct groups *flagged, const struct scope *scope);
/* The title is also the fingerprint. */
void findings_add_note(const char *title, const char *detail, int64_t count, int64_t line,
                       struct source *out);

#endif
