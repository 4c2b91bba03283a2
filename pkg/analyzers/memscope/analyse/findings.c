#include "analyzers/memscope/analyse/findings.h"

#include "analyzers/memscope/metrics.h"

uint64_t origin_key(const struct pool_scope *scope, uint32_t malloc)
{
    uint64_t site = scope_change(scope, malloc)->site;
    const struct lifetime *lifetime = &scope->lifetimes[malloc];

    return site ? site << 1
                : (uint64_t)lifetime->launch << 2 | (lifetime->is_in_operator ? 3U : 1U);
}

void origin_find(struct block_origin *origin, const struct pool_scope *scope,
                 const struct held_memory *held)
{
    const struct memscope_setup *setup = &scope->events->setup;
    const struct sites *sites = &scope->events->sites;
    uint32_t malloc = held->handle;
    struct site site = sites_at(sites, malloc == NO_BLOCK ? 0 : scope_change(scope, malloc)->site);
    struct lifetime lifetime = malloc == NO_BLOCK ? (struct lifetime){0} : scope->lifetimes[malloc];
    uint64_t seed = hash_int(held_memory_seed(held, setup->tool), scope->pool->kind);

    *origin = (struct block_origin){.cause = {setup->tool, held_memory_kind(held), seed},
                                    .relation = " in "};
    origin->name = site_attribute(site, setup->wrappers, &origin->trace, &origin->cause);
    origin->stack = trace_stack(&origin->trace, "Allocated at");
    origin->cause.stacks = &origin->stack;
    origin->cause.stack_count = origin->stack.frame_count > 0;
    if (origin->name)
        return;

    const char *launch = sites_name(sites, lifetime.launch);
    origin->name = site.owner ? site.owner : launch ? launch : "";
    origin->relation = site.owner                ? " of "
                       : !launch                 ? ""
                       : lifetime.is_in_operator ? " in "
                                                 : " after ";
    origin->cause.fingerprint = hash_str(origin->cause.fingerprint, str_of(origin->name));
    origin->cause.advice = "Collect with --call-stack=python to see the line that allocates.";
}

void origin_release(struct block_origin *origin)
{
    trace_release(&origin->trace);
}

const char *origin_name(const struct pool_scope *scope, uint32_t malloc)
{
    struct block_origin origin;

    origin_find(&origin, scope, &(struct held_memory){malloc});

    const char *name = source_text(scope->out, str_of(origin.name));
    origin_release(&origin);
    return name;
}

void findings_add(const struct held_memory *held, const struct pool_scope *scope)
{
    int64_t line =
        held->handle == NO_BLOCK ? scope->pool->line : scope_change(scope, held->handle)->line;
    struct block_origin origin;
    struct cause *cause = &origin.cause;

    origin_find(&origin, scope, held);
    cause->title = text_format(&origin.trace.arena, "%s %s%s%s", scope_pool_name(scope),
                               held_memory_noun(held), origin.relation, origin.name);
    cause->detail = held->detail;
    cause->advice = held->advice && cause->advice ? cause->advice : held->advice;

    struct occurrence occurrence = {*cause,
                                    line,
                                    scope->process->pid,
                                    held->count,
                                    held->bytes,
                                    .observation = scope->observation,
                                    .bytes_per_step = held->rate.bytes_per_step,
                                    .rate_noise = held->rate.noise};
    if (held->is_flagged) {
        occurrence.adds[0] = (struct measure){&memscope_metrics[MEMSCOPE_LEAKED], held->bytes};
        occurrence.adds[1] =
            (struct measure){&memscope_metrics[MEMSCOPE_LEAKED_BLOCKS], held->count};
    }
    if (held->fate == FATE_LEAK)
        occurrence.adds[2] = (struct measure){&memscope_metrics[MEMSCOPE_UNFREED], held->bytes};
    source_add(scope->out, &occurrence);
    trace_check_depth(&origin.trace, scope->out, line);
    origin_release(&origin);
}

void findings_add_note(const char *title, const char *detail, int64_t count, int64_t line,
                       const struct pool_scope *scope)
{
    const struct tool *tool = scope->events->setup.tool;
    struct cause cause = {tool, KIND_NOTE, hash_str(cause_seed(tool, KIND_NOTE, 1), str_of(title)),
                          .title = title, .detail = detail};

    if (count)
        source_add(scope->out, &(struct occurrence){cause, line, .count = count,
                                                    .observation = scope->observation});
}
