#include "analyzers/memscope/findings.h"

#include <inttypes.h>

struct origin {
    struct trace trace;
    struct cause cause;
    const char *relation, *name; /* Both are empty if nothing is known. */
};

/* By the stack, else the owner, else the enclosing operator or the last kernel. */
static void find_origin(struct origin *it, const struct block *block, const struct scope *scope)
{
    const struct tool *tool = &memscope_analyzer.tool;
    enum finding_kind kind = block->is_leak ? KIND_LEAK : KIND_NOTE;
    struct site site = sites_at(&scope->events->sites, block->malloc->site);
    str launch = sites_at(&scope->events->sites, block->launch).owner;

    *it = (struct origin){.cause = {tool, kind, hash_int(cause_seed(tool, kind, 1), scope->pool)}};
    it->relation = " in ";
    it->name = site_attribute(site, scope->events->settings.wrappers, &it->trace, &it->cause);
    if (it->name)
        return;
    it->name = text_clean(&it->trace.arena, site.owner.len ? site.owner : launch);
    it->relation = site.owner.len          ? " of "
                   : !launch.len           ? ""
                   : block->is_in_operator ? " in "
                                           : " after ";
    it->cause.fingerprint = hash_str(it->cause.fingerprint, str_of(it->name));
    it->cause.advice = "Collect with --call-stack=python to see the line that allocates.";
}

const struct group *groups_add(struct groups *groups, const struct block *block,
                               const struct scope *scope)
{
    uint64_t site = block->malloc->site;
    uint64_t place =
        site ? site << 1 : (uint64_t)block->launch << 2 | (block->is_in_operator ? 3U : 1U);
    size_t index = map_intern(&groups->index, place << 1 | block->is_leak, groups->list.count);

    if (index == groups->list.count) {
        struct origin origin;

        find_origin(&origin, block, scope);
        vec_push(&groups->list,
                 (struct group){*block, .name = source_text(scope->out, str_of(origin.name))});
        trace_release(&origin.trace);
    }

    struct group *group = &groups->list.items[index];
    group->count++;
    group->bytes = number_add(group->bytes, block->malloc->bytes);
    group->last_step = MAX(group->last_step, block->step);
    return group;
}

void groups_release(struct groups *groups)
{
    vec_release(&groups->list);
    map_release(&groups->index);
}

static const char *detail_of(const struct group *it, const struct scope *scope, struct arena *arena)
{
    if (scope->pool == POOL_HAL)
        return text_format(arena,
                           "Allocated between the first two marks on device %" PRId64
                           ", and not freed by the third.",
                           scope->device);
    return text_format(
        arena, "Allocated on device %" PRId64 " in steps %" PRId64 " to %" PRId64 ", and %s.",
        scope->device, it->first.step, it->last_step,
        it->first.is_leak ? "still live when the last step ended"
                          : "freed in a later step, or younger than like blocks that were");
}

void findings_add(const struct groups *flagged, const struct scope *scope)
{
    VEC_EACH (const struct group, it, &flagged->list) {
        bool is_leak = it->first.is_leak;
        int64_t line = it->first.malloc->line;
        struct origin origin;

        find_origin(&origin, &it->first, scope);

        struct stack stack = trace_stack(&origin.trace, "Allocated at");
        struct cause *cause = &origin.cause;
        cause->title =
            text_format(&origin.trace.arena, "%s %s%s%s", pool_names[scope->pool].in_dump,
                        is_leak ? "leak" : "blocks freed late", origin.relation, origin.name);
        cause->detail = detail_of(it, scope, &origin.trace.arena);
        cause->stacks = &stack;
        cause->stack_count = stack.frame_count > 0;
        if (!is_leak)
            cause->advice = NULL;
        source_add(scope->out,
                   &(struct occurrence){
                       *cause, line, scope->pid, it->count, it->bytes,
                       .adds = {{memscope_metric(MEMSCOPE_LEAKED), it->bytes},
                                {memscope_metric(MEMSCOPE_LEAKED_BLOCKS), it->count},
                                {is_leak ? memscope_metric(MEMSCOPE_UNFREED) : NULL, it->bytes}}});
        trace_check_depth(&origin.trace, scope->out, line);
        trace_release(&origin.trace);
    }
}

void findings_add_note(const char *title, const char *detail, int64_t count, int64_t line,
                       struct source *out)
{
    const struct tool *tool = &memscope_analyzer.tool;
    struct cause cause = {tool, KIND_NOTE, hash_str(cause_seed(tool, KIND_NOTE, 1), str_of(title)),
                          .title = title, .detail = detail};

    if (count)
        source_add(out, &(struct occurrence){cause, line, .count = count});
}
