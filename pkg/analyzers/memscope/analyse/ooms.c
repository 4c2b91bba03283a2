#include "analyzers/memscope/analyse/ooms.h"

#include <inttypes.h>

#include "analyzers/memscope/metrics.h"
#include "analyzers/memscope/read/file_name.h"
#include "analyzers/memscope/show/tables.h"

/* The collector writes a snapshot where it can call Python, and then a trigger if asked to. */
struct refusal {
    const struct oom_row *snapshot, *trigger; /* Either may be NULL. */
};

bool ooms_follow(const struct dump_process *process, uint32_t id)
{
    VEC_EACH (const struct oom_row, row, &process->ooms) {
        if (row->kind != ROW_OOM_BLOCK && row->id > id)
            return true;
    }
    return false;
}

/* That of the device's first pool, since the dump does not say which pool asked. */
static const struct observation *observation_of(const struct oom_scope *scope, int32_t device)
{
    const struct device_pool *pools = scope->process->pools.items;
    const struct observation *found = NULL;
    enum pool_kind kind = POOL_COUNT;

    for (size_t i = 0; i < scope->process->pools.count; i++) {
        if (scope->observations[i] && (pools[i].device == device || device == ANY_DEVICE) &&
            pools[i].kind < kind) {
            found = scope->observations[i];
            kind = pools[i].kind;
        }
    }
    return found;
}

static void describe(struct buf *detail, struct refusal refusal, const struct oom_scope *scope)
{
    const struct oom_row *snapshot = refusal.snapshot;

    buf_add(detail, S("A request"));
    if (refusal.trigger && refusal.trigger->bytes > 0)
        buf_printf(detail, " for %s", units_bytes(refusal.trigger->bytes).text);
    buf_printf(detail, " failed in process %" PRId64, scope->process->pid);
    if (snapshot && snapshot->free != NUMBER_NONE && snapshot->total > 0)
        buf_printf(detail, ", with %s of the device's %s free", units_bytes(snapshot->free).text,
                   units_bytes(snapshot->total).text);
    buf_add_char(detail, '.');
}

static void add_oom(struct refusal refusal, const struct oom_scope *scope)
{
    const struct memscope_setup *setup = &scope->events->setup;
    const struct sites *sites = &scope->events->sites;
    const struct oom_row *row = refusal.trigger ? refusal.trigger : refusal.snapshot;
    unsigned site = row->site || !refusal.snapshot ? row->site : refusal.snapshot->site;
    struct cause cause = {setup->tool, KIND_OOM, cause_seed(setup->tool, KIND_OOM, 1),
                          .advice = STEPS_OOM_ADVICE};
    struct trace trace = {0};
    struct buf detail = {0};
    const char *place = site_attribute(sites_at(sites, site), setup->wrappers, &trace, &cause);
    struct stack stack = trace_stack(&trace, "Requested at");
    str name = str_of(place ? place : sites_name(sites, row->name));
    int64_t pid = scope->process->pid, bytes = MAX(row->bytes, 0);

    if (!place)
        cause.fingerprint = hash_str(cause.fingerprint, name);
    describe(&detail, refusal, scope);
    cause.title =
        text_format(&trace.arena, "NPU out of memory%s%.*s", name.len ? " in " : "", STR_ARG(name));
    cause.detail = buf_cstr(&detail);
    cause.stacks = &stack;
    cause.stack_count = stack.frame_count > 0;
    /* A row without a device is copied into every file of its process. Nodes repeat PIDs. */
    uint64_t identity = hash_str(hash_int(hash_int((uint64_t)pid, row->id), (uint64_t)bytes),
                                 file_name_job_folder(scope->out->name));
    source_add(scope->out,
               &(struct occurrence){cause, row->line, pid, 1, bytes,
                                    .adds = {{&memscope_metrics[MEMSCOPE_OOMS], 1}},
                                    .identity = row->device == ANY_DEVICE ? identity : 0,
                                    .observation = observation_of(scope, row->device),
                                    .is_fatal = row->id > scope->last_step_end});
    trace_check_depth(&trace, scope->out, row->line);
    trace_release(&trace);
    buf_release(&detail);
}

static void add_block_row(struct table *table, const struct oom_row *row,
                          const struct oom_scope *scope)
{
    const struct sites *sites = &scope->events->sites;
    struct trace trace = {0};
    const char *place = site_attribute(sites_at(sites, row->site), scope->events->setup.wrappers,
                                       &trace, &(struct cause){0});

    TABLE_ROW(table, cell_text(place ? source_text(scope->out, str_of(place)) : "(unknown)"),
              cell_text(source_text(scope->out, str_of(sites_name(sites, row->name)))),
              cell_text(source_format(scope->out, "0x%" PRIx64, row->address)),
              cell_whole(row->bytes));
    trace_release(&trace);
}

/* The other row of the same refusal. Devices that run out together write theirs in turns. */
static const struct oom_row *partner_of(const struct oom_row *row, const struct oom_row *end)
{
    for (const struct oom_row *next = row + 1; next < end && next - row <= MOST_DEVICES; next++) {
        if (next->kind != ROW_OOM_BLOCK &&
            (next->device == row->device || next->device == ANY_DEVICE ||
             row->device == ANY_DEVICE))
            return next->kind != row->kind ? next : NULL;
    }
    return NULL;
}

void ooms_report(const struct oom_scope *scope)
{
    const struct dump_process *process = scope->process;
    struct map partners = {0};
    struct table *table = NULL;
    size_t tables = 0;

    VEC_EACH (const struct oom_row, row, &process->ooms) {
        if (row->kind == ROW_OOM_BLOCK) {
            if (!table) {
                table = source_table(scope->out, &memscope_oom_table,
                                     source_format(scope->out, "Process %" PRId64, process->pid));
                table->line = row->line;
                table->repeat = tables++ > 0;
            }
            add_block_row(table, row, scope);
        } else if (map_add(&partners, row->id)) {
            const struct oom_row *partner = partner_of(row, vec_last(&process->ooms) + 1);

            partner = partner && map_add(&partners, partner->id) ? partner : NULL;
            add_oom(row->kind == ROW_OOM_TRIGGER ? (struct refusal){partner, row}
                                                 : (struct refusal){row, partner},
                    scope);
            table = NULL;
        }
    }
    map_release(&partners);
}
