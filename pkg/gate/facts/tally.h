/* What the entries, observations and logs of a scope add up to. */
#ifndef MEMGATE_GATE_FACTS_TALLY_H
#define MEMGATE_GATE_FACTS_TALLY_H

#include "gate/contributors.h"
#include "gate/facts/facts.h"

struct measurement {
    int64_t value; /* NUMBER_NONE without evidence. */
    int64_t logs;  /* In scope. */
    struct contributors sources;
};

struct measurement tally_measure(const struct facts *facts, const struct metric *metric,
                                 const struct scope *scope);
struct contributors tally_findings(const struct facts *facts, const struct metric *metric,
                                   const struct scope *scope);
/* A suppressed occurrence adds 0, since it still shows that the tool ran. */
int64_t tally_entry(const struct entry *entry, const struct metric *metric);
/* Whether a healthy run prints nothing of it. */
bool tally_is_zero_when_silent(const struct catalog *catalog, const struct metric *metric);

#endif
