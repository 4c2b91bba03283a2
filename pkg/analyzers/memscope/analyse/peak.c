#include "analyzers/memscope/analyse/peak.h"

#include <inttypes.h>

#include "analyzers/memscope/analyse/findings.h"
#include "analyzers/memscope/metrics.h"
#include "analyzers/memscope/show/tables.h"

enum { MOST_TABLE_ROWS = 50 };

/* The blocks at the peak that have one site and one operator. */
struct peak_holder {
    uint32_t malloc;
    int64_t count, bytes;
};

struct peak_holders {
    VEC(struct peak_holder) list;
    struct map index;
};

struct division {
    VEC(struct part) parts;
    VEC(int64_t) counts;
    struct map index;
};

struct peak_divisions {
    struct division owners, functions, kernels, table_rows;
    struct arena arena;
};

/* A new part has no name yet. */
static struct part *add_to_part(struct division *division, uint64_t key, struct peak_holder holder)
{
    size_t index = map_intern(&division->index, key, division->parts.count);

    if (index == division->parts.count) {
        vec_push(&division->parts, (struct part){key});
        vec_push(&division->counts, 0);
    }

    struct part *part = &division->parts.items[index];
    part->bytes = number_add(part->bytes, holder.bytes);
    division->counts.items[index] += holder.count;
    return part;
}

static void add_to_named(struct division *division, const char *name, struct peak_holder holder)
{
    if (name)
        add_to_part(division, hash_str(0, str_of(name)), holder)->name = name;
}

static void division_release(struct division *division)
{
    vec_release(&division->parts);
    vec_release(&division->counts);
    map_release(&division->index);
}

static void add_to_function(struct peak_divisions *divisions, const struct block_origin *origin,
                            struct peak_holder holder, const struct pool_scope *scope)
{
    const struct frame *blame = &origin->cause.blame;
    str file = str_base_name(str_of(blame->file));
    struct part *part = add_to_part(&divisions->functions,
                                    hash_str(hash_str(0, str_of(origin->name)), file), holder);

    if (part->name)
        return;
    part->name = file.len ? text_format(&divisions->arena, "%s (%.*s:%" PRId64 ")", origin->name,
                                        STR_ARG(file), blame->line)
                          : text_clean(&divisions->arena, str_of(origin->name));
    part->stack = cause_pool_keep_stack(scope->out->causes, origin->stack);
}

static void divide(struct peak_divisions *divisions, struct peak_holder holder,
                   const struct pool_scope *scope)
{
    const struct sites *sites = &scope->events->sites;
    const char *owner = sites_at(sites, scope_change(scope, holder.malloc)->site).owner;
    struct block_origin origin;

    origin_find(&origin, scope, &(struct held_memory){holder.malloc});
    add_to_named(&divisions->owners, owner, holder);
    add_to_named(&divisions->kernels, sites_name(sites, scope->lifetimes[holder.malloc].launch),
                 holder);
    if (origin.cause.blame.function || origin.cause.blame.module)
        add_to_function(divisions, &origin, holder, scope);
    add_to_named(&divisions->table_rows,
                 owner          ? owner
                 : *origin.name ? text_clean(&divisions->arena, str_of(origin.name))
                                : "(unknown)",
                 holder);
    origin_release(&origin);
}

static void add_breakdown(const struct division *division, int metric, const char *by,
                          enum breakdown_use use, const struct pool_scope *scope)
{
    if (division->parts.count)
        observation_add_breakdown(scope->observation,
                                  (struct breakdown){&memscope_metrics[metric], by, use, 0,
                                                     division->parts.items, division->parts.count},
                                  scope->out);
}

static int largest_first(const void *left, const void *right)
{
    const struct part *a = left, *b = right;

    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : strcmp(a->name, b->name);
}

static void add_table(struct division *rows, int64_t peak_bytes, const struct pool_scope *scope)
{
    struct table *table = rows->parts.count ? scope_table(scope, &memscope_peak_table) : NULL;

    vec_sort(&rows->parts, largest_first);
    for (size_t i = 0; i < MIN(rows->parts.count, MOST_TABLE_ROWS); i++) {
        const struct part *row = &rows->parts.items[i];

        TABLE_ROW(table, cell_text(source_text(scope->out, str_of(row->name))),
                  cell_whole(rows->counts.items[map_get(&rows->index, row->key)]),
                  cell_whole(row->bytes), cell_share(row->bytes, peak_bytes));
    }
}

static void report_holders(const struct peak_holders *holders, int64_t peak_bytes,
                           const struct pool_scope *scope)
{
    struct peak_divisions divisions = {0};

    VEC_EACH (const struct peak_holder, holder, &holders->list)
        divide(&divisions, *holder, scope);
    add_table(&divisions.table_rows, peak_bytes, scope);
    add_breakdown(&divisions.owners, MEMSCOPE_PEAK_USED, "owner", BREAKDOWN_EXPLAINS, scope);
    add_breakdown(&divisions.functions, MEMSCOPE_PEAK_USED, "function", BREAKDOWN_EXPLAINS, scope);
    /* By default a dump has no stacks, and then only the operators can say what grew. */
    add_breakdown(&divisions.kernels, MEMSCOPE_PEAK_USED, "kernel",
                  divisions.functions.parts.count ? BREAKDOWN_DIFF : BREAKDOWN_EXPLAINS, scope);
    division_release(&divisions.owners);
    division_release(&divisions.functions);
    division_release(&divisions.kernels);
    division_release(&divisions.table_rows);
    arena_release(&divisions.arena);
}

/* All that a pool allocated, by the numbers of the dump's names and of its sites. */
struct allocated_bytes {
    int64_t *by_launch, *by_site;
};

/* An operator or owner that needs more than it did shows here, even if the peak is as it was. */
static void report_allocated(struct allocated_bytes allocated, const struct pool_scope *scope)
{
    const struct sites *sites = &scope->events->sites;
    struct division kernels = {0}, owners = {0};
    int64_t sum = 0;

    for (unsigned name = 0; name <= sites->names.texts.count; name++) {
        sum = number_add(sum, allocated.by_launch[name]);
        if (allocated.by_launch[name])
            add_to_named(&kernels, sites_name(sites, name),
                         (struct peak_holder){.bytes = allocated.by_launch[name]});
    }
    for (unsigned site = 0; site <= sites->list.count; site++) {
        if (allocated.by_site[site])
            add_to_named(&owners, sites_at(sites, site).owner,
                         (struct peak_holder){.bytes = allocated.by_site[site]});
    }
    observation_measure(scope->observation, &memscope_metrics[MEMSCOPE_ALLOCATED], sum);
    add_breakdown(&owners, MEMSCOPE_ALLOCATED, "owner", BREAKDOWN_DIFF, scope);
    add_breakdown(&kernels, MEMSCOPE_ALLOCATED, "kernel", BREAKDOWN_DIFF, scope);
    division_release(&kernels);
    division_release(&owners);
}

void pool_peak_report(int64_t peak_bytes, uint32_t peak_id, const struct pool_scope *scope)
{
    const struct sites *sites = &scope->events->sites;
    int64_t *by_launch = alloc_zeroed(sites->names.texts.count + 1, sizeof *by_launch);
    int64_t *by_site = alloc_zeroed(sites->list.count + 1, sizeof *by_site);
    struct peak_holders holders = {0};

    VEC_EACH (const uint32_t, index, &scope->changes->order) {
        const struct lifetime *lifetime = &scope->lifetimes[*index];
        const struct change *change = scope_next_change(scope, index);

        if (!lifetime->is_block)
            continue;
        by_launch[lifetime->launch] = number_add(by_launch[lifetime->launch], change->bytes);
        by_site[change->site] = number_add(by_site[change->site], change->bytes);
        if (change->id > peak_id || !lifetime_lasts_past(lifetime, peak_id))
            continue;

        uint64_t key = (uint64_t)change->site << SITE_BITS | lifetime->launch;
        size_t at = map_intern(&holders.index, key, holders.list.count);
        if (at == holders.list.count)
            vec_push(&holders.list, (struct peak_holder){*index});
        holders.list.items[at].count++;
        holders.list.items[at].bytes = number_add(holders.list.items[at].bytes, change->bytes);
    }
    report_holders(&holders, peak_bytes, scope);
    report_allocated((struct allocated_bytes){by_launch, by_site}, scope);
    free(by_site);
    free(by_launch);
    vec_release(&holders.list);
    map_release(&holders.index);
}
