/* All that a run is judged by. */
#ifndef MEMGATE_GATE_TERMS_H
#define MEMGATE_GATE_TERMS_H

#include "model/results.h"
#include "policy/policy.h"

/* A metric, or else a fingerprint. */
struct acceptance {
    const struct metric *metric;
    uint64_t fingerprint;
};

struct gate_terms {
    const struct policy *policy;
    const struct baseline *baseline; /* With `accepted.exists`; or NULL. */
    bool baseline_is_absent;         /* It was named, is optional, and is not there. */
    const struct baseline *history;  /* For trends and noise. NULL takes the baseline's. */
    const char *today;               /* "2027-01-01", for suppressions that expire. */
    const char *baseline_path;       /* To see whether the change under review edits it. */

    bool writes_baseline; /* Hands on all of today, but judges by the baseline. */
    bool accepts_all;     /* Hands on all of today, and judges by that. */
    const struct acceptance *accepts_only;
    size_t accepts_only_count;
    /* Hands on all, whole and whatever its problems, for another run to be compared with. */
    bool is_diff;
    bool is_at_desk; /* No baseline was asked for, so an increase rule only warns. */
};

/* Whether --accept or --accept-only takes this metric. */
static inline bool terms_accept_metric(const struct gate_terms *terms, const struct metric *metric)
{
    bool is_named = terms->accepts_all;

    for (size_t i = 0; i < terms->accepts_only_count; i++)
        is_named |= terms->accepts_only[i].metric == metric;
    return is_named;
}

/* The earlier runs, for trends and noise; or NULL. */
static inline const struct baseline *terms_history(const struct gate_terms *terms)
{
    return terms->history ? terms->history : terms->baseline;
}

static inline bool terms_has_expired(const struct gate_terms *terms,
                                     const struct suppression *suppression)
{
    return suppression->until && terms->today && strcmp(suppression->until, terms->today) < 0;
}

#endif
