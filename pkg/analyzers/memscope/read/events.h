/* A dump's rows as compact records. They must all be kept, because a dump is not in time order. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_READ_EVENTS_H
#define MEMGATE_ANALYZERS_MEMSCOPE_READ_EVENTS_H

#include "analyzers/common/steps/steps.h"
#include "analyzers/memscope/read/row.h"
#include "analyzers/memscope/read/sites.h"

struct memscope_setup {
    const struct tool *tool;
    struct step_rule rule;
    int64_t mark_index;
    const char *mark; /* Or NULL. */
    const char *const *wrappers;
};

enum { MOST_DEVICES = 200, POOL_BITS = 10, POOL_MASK = (1 << POOL_BITS) - 1 };

/* One pool of one device. */
struct device_pool {
    int32_t device;
    enum pool_kind kind;
    int64_t line;
    int64_t peak_reserved, peak_process, peak_device; /* Each may be NUMBER_NONE. */
};

/* A MALLOC or a FREE. */
struct change {
    uint32_t id;
    uint32_t allocation; /* Its allocation_id plus one, or 0. */
    uint32_t line;
    unsigned site : SITE_BITS;
    unsigned pool : POOL_BITS; /* An index into its process's pools. */
    unsigned is_free : 1, is_shadow : 1;
    uint64_t address;
    int64_t bytes, used; /* `used` may be NUMBER_NONE. */
};

/* At exit every live block gets a shadow FREE, which would double the memory if kept whole. */
struct shadow_free {
    uint32_t id, line, malloc; /* `malloc` is an index into the changes. */
};

struct block_traits {
    uint32_t malloc, traits;
};

/* These come by the million, and only name the place of a change. */
struct kernel_launch {
    uint32_t id;
    unsigned kind : 4, name : SITE_BITS; /* A row_kind, and a name of the sites. */
};

/* A step, a range or a mark. */
struct marker {
    uint32_t id;
    int32_t device;
    enum row_kind kind;
    int64_t number; /* As in its row. */
};

/* An OOM's snapshot, its trigger or one of its largest blocks. */
struct oom_row {
    uint32_t id;
    int32_t device;
    enum row_kind kind;
    unsigned site, name; /* The name is a trigger's function, or a block's pool. */
    uint64_t address;
    int64_t line, bytes, free, total; /* Sizes may be NUMBER_NONE. */
};

struct device {
    int32_t number;
    int64_t capacity; /* Or NUMBER_NONE. */
};

struct dump_process {
    int64_t pid;
    VEC(struct device) devices; /* ANY_DEVICE and HOST_DEVICE may be among them. */
    VEC(struct device_pool) pools;
    VEC(struct change) changes;
    VEC(struct shadow_free) shadow_frees;
    VEC(struct block_traits) traits;
    VEC(struct kernel_launch) launches;
    VEC(struct marker) markers;
    VEC(struct oom_row) ooms;
    uint32_t last_trace_start; /* A shadow FREE before it really happened. */
    uint32_t last_id;
    int64_t last_ns; /* Of its latest marker, since 1970; or 0. */
    size_t last_pool;
};

/* Zero is empty, once `setup` is set. */
struct events {
    struct memscope_setup setup;
    VEC(struct dump_process) processes;
    struct map process_index;
    size_t last_process;
    struct sites sites;
    bool has_decimal_addresses;
    bool has_too_many_devices; /* The rows of the further ones were dropped. */
};

void events_add(struct events *events, const struct event_row *row);
/* Gives each device a HAL pool, since marks also judge a device that allocated nothing from it. */
void events_add_hal_pools(struct dump_process *process);
/* Whether --events lacked "free": there is none, yet a pool allocated more than it ever used. */
bool events_lack_frees(const struct dump_process *process);
void events_release(struct events *events);

#endif
