/*
 * A checker's summary counts only for what its records, in the same test or log, do not show. One
 * that began must come to its end. What it states of its checks is its observation there.
 */
#ifndef MEMGATE_ANALYZERS_RUNTIME_TOTALS_H
#define MEMGATE_ANALYZERS_RUNTIME_TOTALS_H

#include "analyzers/runtime/incident.h"

/* Zero is empty. */
struct totals {
    VEC(struct total) list;
    struct map index; /* By family and test. */
    VEC(struct observation *) observations;
    struct map observation_index; /* By tool and test. */
};

/* Sees each incident, be it a summary or a record. */
void totals_add(struct totals *totals, const struct incident *incident, struct source *out);
/* Reports what no record showed, and releases the totals. */
void totals_finish(struct totals *totals, struct incident_reporter *reporter, struct source *out);

#endif
