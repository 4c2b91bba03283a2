/* The figures that a later run is compared with. They change only on purpose, or for the better. */
#ifndef MEMGATE_MODEL_ACCEPTED_H
#define MEMGATE_MODEL_ACCEPTED_H

#include "model/source.h"

struct amount {
    int64_t count, bytes;
};

static inline void amount_add(struct amount *sum, struct amount more)
{
    *sum = (struct amount){number_add(sum->count, more.count), number_add(sum->bytes, more.bytes)};
}

struct accepted_finding {
    const struct cause *cause; /* Only its tool, kind, fingerprint, site and title are stored. */
    struct amount judged;
    /* If a budget scoped by `sources` excused some of it: the same figure for the rest. */
    bool has_unexcused;
    struct amount unexcused;
    /* What it added to the metrics, which their accepted figures lose when it is fixed. */
    const struct measure *adds;
    size_t add_count;
};

struct accepted_figure {
    const struct metric *metric;
    const char *sources; /* The scope of the rule that asked for it, or NULL. */
    int64_t value;
};

/* Owns only its arrays. */
struct accepted {
    bool exists; /* Not after an incomplete run or a shard that had no baseline. */
    VEC(const struct tool *) tools;
    VEC(struct accepted_figure) figures;
    VEC(struct accepted_finding) findings; /* By fingerprint. */
};

/* NUMBER_NONE if there is none. */
int64_t accepted_value(const struct accepted *accepted, const struct metric *metric,
                       const char *sources);
/* NULL if there is none. */
const struct accepted_finding *accepted_find(const struct accepted *accepted,
                                             const struct cause *cause);
void accepted_sort(struct accepted *accepted);
void accepted_release(struct accepted *accepted);

#endif
