/* One pool of one device of one process, as each analysis gets it, and where its results go. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_SCOPE_H
#define MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_SCOPE_H

#include "analyzers/common/steps/steps.h"
#include "analyzers/memscope/analyse/pairing.h"

struct pool_scope {
    const struct events *events;
    const struct dump_process *process;
    const struct lifetime *lifetimes;
    const struct device_pool *pool;
    const struct pool_changes *changes;
    const struct steps *steps;
    const char *device_name; /* "device 0" or "the host". */
    const char *caption;     /* For its own tables. */
    bool is_repeat;          /* So many pools came before that the page leaves its tables out. */
    struct observation *observation;
    struct source *out;
};

static inline const struct change *scope_change(const struct pool_scope *scope, uint32_t index)
{
    return &scope->process->changes.items[index];
}

/* For a pass over `changes->order`, which jumps about in memory: `index` points into it. */
static inline const struct change *scope_next_change(const struct pool_scope *scope,
                                                     const uint32_t *index)
{
    enum { PREFETCH_DISTANCE = 48 };

    if (vec_last(&scope->changes->order) - index >= PREFETCH_DISTANCE)
        __builtin_prefetch(scope_change(scope, index[PREFETCH_DISTANCE]));
    return scope_change(scope, *index);
}

static inline const char *scope_pool_name(const struct pool_scope *scope)
{
    return pool_names[scope->pool->kind].in_dump;
}

static inline struct table *scope_table(const struct pool_scope *scope,
                                        const struct table_kind *kind)
{
    struct table *table = source_table(scope->out, kind, scope->caption);

    table->repeat = scope->is_repeat;
    return table;
}

#endif
