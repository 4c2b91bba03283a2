/* A dump's rows as compact records. They must all be kept, because a dump is not in time order. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_EVENTS_H
#define MEMGATE_ANALYZERS_MEMSCOPE_EVENTS_H

#include "analyzers/memscope/memscope.h"
#include "analyzers/memscope/row.h"
#include "analyzers/memscope/sites.h"

/* A process's devices are numbered as they appear. Rows with device N/A have ANY_DEVICE. */
enum { ANY_DEVICE = 255, MOST_DEVICES = ANY_DEVICE };

/* A MALLOC or a FREE. */
struct change {
    uint32_t id; /* First, as in a marker. */
    uint32_t allocation /* Or 0. */, line;
    unsigned site : SITE_BITS, device : 8, pool : 2, is_free : 1, is_shadow : 1;
    uint64_t address;
    int64_t bytes, used; /* `used` may be NUMBER_NONE. */
};

/* These come by the million, and only name the place of a change. */
enum launch_kind { LAUNCH_KERNEL, LAUNCH_OPERATOR, LAUNCH_OPERATOR_END };

struct launch {
    uint32_t id;
    unsigned kind : 2, name : SITE_BITS;
};

enum marker_kind { MARKER_STEP, MARKER_STEP_RANGE, MARKER_RANGE, MARKER_RANGE_END, MARKER_MARK };

struct marker {
    uint32_t id;
    uint16_t kind, device;
    int64_t number; /* Of a step, or of the range that ends; else 0. */
};

struct pool_facts {
    bool is_used;
    int64_t peak_used, total;
    uint32_t peak_id, total_id;
};

struct device {
    int64_t number;
    struct pool_facts pools[STEP_POOLS];
};

struct process {
    int64_t pid;
    VEC(struct device) devices;
    VEC(struct change) changes;
    VEC(struct launch) launches;
    VEC(struct marker) markers;
    uint32_t last_trace_start; /* A shadow FREE before it really happened. */
};

/* Zero is empty, once `settings` is set. */
struct events {
    struct memscope_settings settings;
    VEC(struct process) processes;
    struct map process_index;
    size_t last_process;
    struct sites sites;
    bool has_decimal_addresses;
};

/* Returns NULL, or what is wrong with the row, in words that follow "a row of the dump". */
const char *events_add(struct events *events, const struct row *row, struct source *out);
void events_release(struct events *events);

static inline bool change_is_real(const struct change *change, const struct process *process)
{
    return !change->is_free || !change->is_shadow || change->id < process->last_trace_start;
}

#endif
