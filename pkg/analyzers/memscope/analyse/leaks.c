#include "analyzers/memscope/analyse/leaks.h"

#include <inttypes.h>

#include "analyzers/memscope/analyse/findings.h"
#include "analyzers/memscope/show/tables.h"

/* For blocks in order: how many kernels were launched before each. */
struct kernel_counter {
    size_t next_launch;
    int64_t count;
};

static int64_t kernels_before(struct kernel_counter *counter, const struct dump_process *process,
                              uint32_t id)
{
    for (; counter->next_launch < process->launches.count &&
           process->launches.items[counter->next_launch].id < id;
         counter->next_launch++)
        counter->count += process->launches.items[counter->next_launch].kind == ROW_KERNEL;
    return counter->count;
}

struct flagged_list {
    struct table *table;
    struct kernel_counter kernels;
    struct map origins; /* The row that first named each. */
    int64_t leaks, others, unlisted_blocks, unlisted_bytes;
};

static struct cell origin_cell(struct flagged_list *list, const struct step_block *block,
                               const struct pool_scope *scope)
{
    size_t rows = table_row_count(list->table),
           row = map_intern(&list->origins, block->origin, rows);

    return row < rows ? table_row(list->table, row)[FLAGGED_ORIGIN]
                      : cell_text(origin_name(scope, block->handle));
}

static void list_block(struct flagged_list *list, const struct lasting_block *lasting,
                       const struct pool_scope *scope)
{
    static const char *const states[] = {[FATE_FREED_LATE] = "freed late",
                                         [FATE_NOT_DUE] = "not yet due",
                                         [FATE_ALLOCATED_ONCE] = "allocated once",
                                         [FATE_LEAK] = "never freed"};
    const struct change *malloc = scope_change(scope, lasting->block.handle);

    source_supersede(scope->out,
                     pool_block_key(scope->pool->device, malloc->address, lasting->birth->step));
    if ((lasting->fate == FATE_LEAK ? ++list->leaks : ++list->others) > MOST_LISTED_BLOCKS) {
        list->unlisted_blocks++;
        list->unlisted_bytes = number_add(list->unlisted_bytes, malloc->bytes);
        return;
    }
    if (!list->table)
        list->table = scope_table(scope, &memscope_flagged_table);
    TABLE_ROW(list->table, cell_whole(scope->process->pid), cell_whole(scope->pool->device),
              cell_text(scope_pool_name(scope)),
              cell_text(source_format(scope->out, "0x%" PRIx64, malloc->address)),
              cell_whole(malloc->bytes),
              cell_whole(kernels_before(&list->kernels, scope->process, malloc->id)),
              cell_whole(lasting->birth->step), cell_text(states[lasting->fate]),
              origin_cell(list, &lasting->block, scope));
}

static void list_flagged(const struct leak_search *search, const struct pool_scope *scope)
{
    struct flagged_list list = {0};

    VEC_EACH (const struct lasting_block, lasting, &search->blocks) {
        if (lasting->fate != FATE_UNFLAGGED)
            list_block(&list, lasting, scope);
    }
    if (list.unlisted_blocks)
        TABLE_ROW(scope_table(scope, &memscope_unlisted_table), cell_whole(scope->process->pid),
                  cell_whole(scope->pool->device), cell_text(scope_pool_name(scope)),
                  cell_whole(list.unlisted_blocks), cell_whole(list.unlisted_bytes));
    map_release(&list.origins);
}

static void add_blocks(struct leak_search *search, bool spares_segments,
                       const struct pool_scope *scope)
{
    VEC_EACH (const uint32_t, index, &scope->changes->order) {
        const struct lifetime *lifetime = &scope->lifetimes[*index];

        if (!lifetime->is_block || (lifetime->is_brief && scope->steps->rule.duration_steps))
            continue;

        const struct change *malloc = scope_change(scope, *index);
        leak_search_add(
            search, (struct step_block){
                        *index,
                        malloc->id,
                        lifetime->is_freed ? lifetime->free_id : NEVER_FREED,
                        .may_flag = pool_is_of_framework(scope->pool->kind) && !malloc->is_shadow,
                        .is_explained = spares_segments && lifetime->is_segment,
                        .bytes = malloc->bytes,
                        .origin = origin_key(scope, *index),
                        .stack = sites_at(&scope->events->sites, malloc->site).stack_hash,
                    });
    }
}

int64_t pool_leaks_report(struct use_meter *meter, bool spares_segments,
                          const struct pool_scope *scope)
{
    struct leak_search search = {scope->steps, meter, scope->device_name};

    add_blocks(&search, spares_segments, scope);
    leak_search_finish(&search);
    list_flagged(&search, scope);
    VEC_EACH (struct held_memory, held, &search.held) {
        if (!pool_is_of_framework(scope->pool->kind))
            held->advice = "Create this once and reuse it, or release it in each step.";
        findings_add(held, scope);
    }
    leak_search_release(&search);
    return search.growth_step;
}
