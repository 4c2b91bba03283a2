#include "analyzers/memscope/analyse/marks.h"

#include <inttypes.h>

#include "analyzers/memscope/analyse/findings.h"
#include "analyzers/memscope/show/tables.h"

bool marks_find(uint32_t marks[MARK_COUNT], const struct dump_process *process, int32_t device,
                const struct memscope_setup *setup)
{
    int64_t skipped = setup->mark_index;
    size_t found = 0;

    VEC_EACH (const struct marker, marker, &process->markers) {
        if (marker->kind == ROW_MARK &&
            (marker->device == device || marker->device == ANY_DEVICE) && found < MARK_COUNT &&
            skipped-- <= 0)
            marks[found++] = marker->id;
    }
    return found == MARK_COUNT;
}

static void add_leak_row(struct mark_tables *tables, const struct change *malloc,
                         const struct pool_scope *scope)
{
    struct source *out = scope->out;

    if (!tables->leaks)
        tables->leaks = source_table(out, &memscope_hal_table, NULL);
    TABLE_ROW(tables->leaks, cell_whole(scope->process->pid), cell_whole(scope->pool->device),
              cell_text(scope->events->has_decimal_addresses
                            ? source_format(out, "%" PRIu64, malloc->address)
                            : source_format(out, "0x%016" PRIx64, malloc->address)),
              cell_whole(malloc->bytes), cell_whole(malloc->id));
}

bool marks_report(struct mark_tables *tables, const uint32_t marks[MARK_COUNT],
                  const struct pool_scope *scope)
{
    struct held_memory leak = {
        .fate = FATE_LEAK,
        .is_flagged = true,
        .count = 1,
        .detail = source_format(
            scope->out, "Allocated between the first two marks on %s, and not freed by the third.",
            scope->device_name),
        .advice = "Free the block before the next mark but one, or allocate it before the first.",
    };
    int64_t leaks = 0;

    if (!tables->devices)
        tables->devices = source_table(scope->out, &memscope_mark_table, NULL);
    VEC_EACH (const uint32_t, index, &scope->changes->order) {
        const struct change *change = scope_change(scope, *index);
        const struct lifetime *lifetime = &scope->lifetimes[*index];

        if (!lifetime->is_block || change->is_shadow || change->id < marks[FIRST_MARK] ||
            change->id > marks[SECOND_MARK] || !lifetime_lasts_past(lifetime, marks[THIRD_MARK]))
            continue;
        leak.handle = *index;
        leak.bytes = change->bytes;
        if (++leaks <= MOST_LISTED_BLOCKS)
            add_leak_row(tables, change, scope);
        source_supersede(scope->out,
                         pool_block_key(scope->pool->device, change->address, change->id));
        findings_add(&leak, scope);
    }
    TABLE_ROW(tables->devices, cell_whole(scope->process->pid), cell_whole(scope->pool->device),
              cell_whole(leaks), cell_whole(marks[FIRST_MARK]), cell_whole(marks[SECOND_MARK]),
              cell_whole(marks[THIRD_MARK]));
    return leaks;
}
