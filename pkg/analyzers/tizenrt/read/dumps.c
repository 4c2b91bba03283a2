#include "analyzers/tizenrt/read/dumps.h"

#include <inttypes.h>

#include "analyzers/tizenrt/read/block_line.h"
#include "analyzers/tizenrt/show/tables.h"

/* The blocks of one owner and PID. */
struct owner_pid {
    size_t owner, pid; /* Holders. */
    struct block_sums in_failures, in_dump;
    size_t order;
    int64_t last_failed_boot;
    const struct dumped_heap *heap;
};

/* After a restart, a PID may be another task's and an address another function's. */
struct failed_pair {
    uint64_t owner, pid;
    int64_t boot;
};

struct dumped_heap {
    const char *name;
    bool is_in_boot;
    VEC(struct owner_pid) pairs;
    struct map pair_index;
    struct holder_growth owners, pids;
};

static const struct table_kind map_table = {
    "tizenrt.map", "TizenRT heap map",
    "The heap at a failure, in slices. Many partly used slices mean fragmentation.", CHART_MAP,
    COLUMNS({"Address", COLUMN_CODE, ROLE_LABEL}, {"In use", COLUMN_BYTES, ROLE_VALUE},
            {"Listed", COLUMN_BYTES, ROLE_HIGH}, {"Size", COLUMN_BYTES, ROLE_SIZE})};

/* A heap is known by its first region. */
static struct dumped_heap *heap_at(struct heap_dumps *dumps, uint64_t start, struct source *out)
{
    size_t index = map_intern(&dumps->heap_index, start, dumps->heaps.count);

    if (index == dumps->heaps.count) {
        vec_push(&dumps->heaps, alloc_zeroed(1, sizeof(struct dumped_heap)));
        dumps->heaps.items[index]->name =
            start ? source_format(out, "Heap at 0x%08" PRIx64, start) : "Heap";
    }

    struct dumped_heap *heap = dumps->heaps.items[index];
    if (!heap->is_in_boot)
        vec_push(&dumps->heaps_of_boot, heap);
    heap->is_in_boot = true;
    return heap;
}

bool dumps_has_region(const struct heap_dumps *dumps, uint64_t start)
{
    for (size_t i = 0; i < dumps->region_count; i++) {
        if (dumps->region_starts[i] == start)
            return true;
    }
    return false;
}

void dumps_open_region(struct heap_dumps *dumps, uint64_t start, uint64_t end, int64_t line,
                       struct source *out)
{
    dumps_close_region(dumps, false, out);
    if (!dumps->heap) {
        dumps->heap = heap_at(dumps, start, out);
        dumps->totals.line = line;
    }
    if (start && dumps->region_count < MOST_REGIONS)
        dumps->region_starts[dumps->region_count++] = start;
    dumps->region = (struct heap_region){true, start, end > start ? end : 0, start};
}

static uint64_t slice_bytes(const struct heap_region *region)
{
    return (region->end - region->start - 1) / MAP_SLICES + 1;
}

static __attribute__((noinline)) void add_to_map(struct heap_region *region,
                                                 const struct heap_block *block)
{
    if (block->address < region->start || block->address >= region->end)
        return;

    uint64_t width = slice_bytes(region), from = block->address - region->start;
    uint64_t left = MIN((uint64_t)block->bytes, region->end - block->address);
    while (left) {
        uint64_t part = MIN(left, width - from % width);
        size_t slice = from / width;

        region->listed[slice] = number_add(region->listed[slice], (int64_t)part);
        region->used[slice] = number_add(region->used[slice], block->is_free ? 0 : (int64_t)part);
        from += part;
        left -= part;
    }
}

static ALWAYS_INLINE void add_allocated(struct heap_dumps *dumps, const struct heap_block *block)
{
    struct dumped_heap *heap = dumps->heap;
    struct dump_totals *totals = &dumps->totals;
    uint64_t key = block->owner << PID_BITS | (uint64_t)block->pid;
    size_t index = map_intern(&heap->pair_index, key, heap->pairs.count);
    int64_t stack_bytes = block->is_stack ? block->bytes : 0;

    if (index == heap->pairs.count)
        vec_push(&heap->pairs, (struct owner_pid){growth_holder(&heap->owners, block->owner),
                                                  growth_holder(&heap->pids, (uint64_t)block->pid),
                                                  .heap = heap});

    struct owner_pid *pair = &heap->pairs.items[index];
    /* Without a branch, which no processor could predict. */
    vec_reserve(&dumps->present, 1);
    dumps->present.items[dumps->present.count] = index;
    dumps->present.count += !pair->in_dump.count;
    block_sums_add(&pair->in_dump, (struct block_sums){1, block->bytes, stack_bytes});
    if (block->bytes > totals->largest.bytes)
        totals->largest = *block;
}

static void settle_pair(struct heap_dumps *dumps, struct owner_pid *pair)
{
    struct dump_totals *totals = &dumps->totals;

    growth_add(&dumps->heap->owners, pair->owner, pair->in_dump.bytes);
    growth_add(&dumps->heap->pids, pair->pid, pair->in_dump.bytes);
    if (dumps->is_of_failure) {
        if (!pair->in_failures.count || pair->last_failed_boot != dumps->boot)
            vec_push(&dumps->failed,
                     (struct failed_pair){dumps->heap->owners.holders.items[pair->owner].id,
                                          dumps->heap->pids.holders.items[pair->pid].id,
                                          dumps->boot});
        pair->last_failed_boot = dumps->boot;
        if (!pair->in_failures.count)
            pair->order = dumps->pairs_in_failures++;
        block_sums_add(&pair->in_failures, pair->in_dump);
        totals->allocated_bytes = number_add(totals->allocated_bytes, pair->in_dump.bytes);
        totals->stack_bytes = number_add(totals->stack_bytes, pair->in_dump.stack_bytes);
    }
    pair->in_dump = (struct block_sums){0};
}

static ALWAYS_INLINE void add_to_region(struct heap_dumps *dumps, const struct heap_block *block)
{
    struct heap_region *region = &dumps->region;
    struct dump_totals *totals = &dumps->totals;

    /* Each block starts where the last one ends, so a lost row leaves a gap. */
    totals->lacks_rows |= region->next_address && block->address != region->next_address;
    region->next_address = block->address + (uint64_t)block->bytes;
    if (dumps->map_caption)
        add_to_map(region, block);
    if (block->is_free) {
        totals->free_bytes = number_add(totals->free_bytes, block->bytes);
        totals->largest_free_bytes = MAX(totals->largest_free_bytes, block->bytes);
    } else {
        add_allocated(dumps, block);
    }
}

void dumps_add(struct heap_dumps *dumps, const struct heap_block *block, int64_t line,
               struct source *out)
{
    if (!dumps->region.is_open)
        dumps_open_region(dumps, 0, 0, line, out);
    add_to_region(dumps, block);
}

__attribute__((flatten)) bool dumps_take_rows(struct heap_dumps *dumps, struct dense_text *dense)
{
    str text = dense->text;
    int64_t rows = 0;

    for (struct heap_block block = {0}; block_take_line(&text, &block); rows++)
        add_to_region(dumps, &block);
    *dense = (struct dense_text){text, dense->number + rows};
    return rows;
}

static void add_map(const struct heap_dumps *dumps, struct source *out)
{
    const struct heap_region *region = &dumps->region;
    struct table *table = source_table(out, &map_table, dumps->map_caption);
    uint64_t width = slice_bytes(region);

    table->line = dumps->totals.line;
    for (size_t i = 0; i <= (region->end - region->start - 1) / width; i++)
        TABLE_ROW(table, cell_text(address_text(region->start + i * width, &out->arena)),
                  cell_whole(region->used[i]), cell_whole(region->listed[i]),
                  cell_whole((int64_t)MIN(MIN(width, region->end - region->start - i * width),
                                          INT64_MAX)));
}

void dumps_close_region(struct heap_dumps *dumps, bool has_ending, struct source *out)
{
    struct heap_region *region = &dumps->region;

    if (!region->is_open)
        return;
    region->is_open = false;
    dumps->totals.lacks_rows |= region->end ? region->next_address < region->end : !has_ending;
    if (dumps->map_caption && region->end && region->next_address != region->start)
        add_map(dumps, out);
    if (dumps->region_count == MOST_REGIONS)
        dumps->map_caption = NULL;
}

struct dump_totals dumps_end(struct heap_dumps *dumps, struct source *out)
{
    dumps_close_region(dumps, false, out);
    VEC_EACH (const size_t, index, &dumps->present)
        settle_pair(dumps, &dumps->heap->pairs.items[*index]);
    dumps->present.count = 0;

    struct dump_totals totals = dumps->totals;
    if (dumps->heap) {
        totals.top_pid = growth_end_dump(&dumps->heap->pids, !totals.lacks_rows, totals.line);
        totals.top_owner = growth_end_dump(&dumps->heap->owners, !totals.lacks_rows, totals.line);
        totals.owners = totals.lacks_rows ? NULL : &dumps->heap->owners;
        totals.pids = totals.lacks_rows ? NULL : &dumps->heap->pids;
    }
    dumps->totals = (struct dump_totals){0};
    dumps->heap = NULL;
    dumps->map_caption = NULL;
    dumps->is_of_failure = false;
    dumps->region_count = 0;
    return totals;
}

void dumps_end_boot(struct heap_dumps *dumps, int64_t boot)
{
    VEC_EACH (struct dumped_heap *const, heap, &dumps->heaps_of_boot) {
        growth_end_boot(&(*heap)->owners, (*heap)->name, true, boot, &dumps->rises);
        growth_end_boot(&(*heap)->pids, (*heap)->name, false, boot, &dumps->rises);
        (*heap)->is_in_boot = false;
    }
    dumps->heaps_of_boot.count = 0;
    dumps->boot = boot + 1;
}

void dumps_note_owners(const struct heap_dumps *dumps, struct board *board)
{
    VEC_EACH (struct dumped_heap *const, heap, &dumps->heaps) {
        VEC_EACH (const struct holder, owner, &(*heap)->owners.holders)
            code_map_note_call(&board->code, owner->id, board->boot, false);
    }
}

static void add_pair(const struct owner_pid *pair, struct failure_usage *usage, struct table *table,
                     struct source *out)
{
    int64_t pid = (int64_t)pair->heap->pids.holders.items[pair->pid].id;
    uint64_t address = pair->heap->owners.holders.items[pair->owner].id;
    struct usage_share *share = usage_add(usage, address, pid, pair->in_failures);

    if (!share->owner)
        share->owner = address_text(address, &out->arena);
    TABLE_ROW(table, [OWNER_PID_OWNER] = cell_text(share->owner), [OWNER_PID_PID] = cell_whole(pid),
              [OWNER_PID_BLOCKS] = cell_whole(pair->in_failures.count),
              [OWNER_PID_BYTES] = cell_whole(pair->in_failures.bytes));
}

static void add_usage(const struct heap_dumps *dumps, struct board *board, struct source *out)
{
    const struct owner_pid **in_order = alloc_zeroed(dumps->pairs_in_failures, sizeof *in_order);
    struct table *pairs = source_table(out, &tizenrt_owner_pid_table, NULL);
    struct failure_usage usage = {0};

    VEC_EACH (struct dumped_heap *const, heap, &dumps->heaps) {
        VEC_EACH (const struct owner_pid, pair, &(*heap)->pairs) {
            if (pair->in_failures.count)
                in_order[pair->order] = pair;
        }
    }
    for (size_t i = 0; i < dumps->pairs_in_failures; i++)
        add_pair(in_order[i], &usage, pairs, out);
    VEC_EACH (const struct failed_pair, pair, &dumps->failed) {
        usage_name(&usage.pids, pair->pid, board_task(board, (int64_t)pair->pid, pair->boot));
        usage_name(&usage.owners, pair->owner,
                   code_map_site(&board->code, pair->owner, pair->boot, out).text);
    }
    usage_sort(&usage);
    usage_add_tables(&usage, out);
    source_move_table_last(out, pairs);
    pairs->repeat = true;
    usage_release(&usage);
    free((void *)in_order);
}

void dumps_finish(struct heap_dumps *dumps, struct board *board, struct source *out)
{
    if (dumps->pairs_in_failures)
        add_usage(dumps, board, out);
    rises_add_tables(&dumps->rises, board, out);
    VEC_EACH (struct dumped_heap *const, heap, &dumps->heaps) {
        vec_release(&(*heap)->pairs);
        map_release(&(*heap)->pair_index);
        growth_release(&(*heap)->owners);
        growth_release(&(*heap)->pids);
        free(*heap);
    }
    vec_release(&dumps->heaps);
    vec_release(&dumps->present);
    vec_release(&dumps->failed);
    vec_release(&dumps->heaps_of_boot);
    map_release(&dumps->heap_index);
}
