#include "analyzers/tizenrt/dumps.h"

#include <inttypes.h>

/* The blocks of one owner and PID. The sums are over failures. */
struct pair {
    size_t owner, pid; /* Holders. */
    int64_t count, bytes, stack_bytes;
    struct {
        int64_t count, bytes, stack_bytes;
    } at_hand; /* In the dump that is being read. */
    size_t order;
    const struct heap *heap;
};

struct heap {
    const char *name;
    bool is_in_boot;
    VEC(struct pair) pairs;
    struct map pair_index;
    struct growth owners, pids;
};

static const struct table_kind map_table = {
    "tizenrt.map", "TizenRT heap map",
    "The heap at a failure, in slices. Many partly used slices mean fragmentation.", CHART_MAP,
    COLUMNS({"Address", COLUMN_CODE, ROLE_LABEL}, {"In use", COLUMN_BYTES, ROLE_VALUE},
            {"Listed", COLUMN_BYTES, ROLE_HIGH})};

/* A heap is known by its first region. */
static struct heap *heap_at(struct dumps *dumps, uint64_t start, struct source *out)
{
    size_t index = map_intern(&dumps->heap_index, start, dumps->heaps.count);

    if (index == dumps->heaps.count) {
        vec_push(&dumps->heaps, alloc_zeroed(1, sizeof(struct heap)));
        dumps->heaps.items[index]->name =
            start ? source_format(out, "Heap at 0x%08" PRIx64, start) : "Heap";
    }

    struct heap *heap = dumps->heaps.items[index];
    if (!heap->is_in_boot)
        vec_push(&dumps->heaps_of_boot, heap);
    heap->is_in_boot = true;
    return heap;
}

bool dumps_has_region(const struct dumps *dumps, uint64_t start)
{
    for (size_t i = 0; i < dumps->region_count; i++) {
        if (dumps->region_starts[i] == start)
            return true;
    }
    return false;
}

void dumps_open_region(struct dumps *dumps, uint64_t start, uint64_t end, int64_t line,
                       struct source *out)
{
    dumps_close_region(dumps, false, out);
    if (!dumps->heap) {
        dumps->heap = heap_at(dumps, start, out);
        dumps->totals.line = line;
    }
    if (start && dumps->region_count < MOST_REGIONS)
        dumps->region_starts[dumps->region_count++] = start;
    dumps->region = (struct region){true, start, end > start ? end : 0, start};
}

static uint64_t slice_bytes(const struct region *region)
{
    return (region->end - region->start - 1) / MAP_SLICES + 1;
}

static void add_to_map(struct region *region, const struct block *block)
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

static void add_allocated(struct dumps *dumps, const struct block *block)
{
    struct heap *heap = dumps->heap;
    struct dump_totals *totals = &dumps->totals;
    uint64_t key = block->owner << PID_BITS | (uint64_t)block->pid;
    size_t index = map_intern(&heap->pair_index, key, heap->pairs.count);
    int64_t stack_bytes = block->is_stack ? block->bytes : 0;

    if (index == heap->pairs.count)
        vec_push(&heap->pairs,
                 (struct pair){growth_holder(&heap->owners, block->owner),
                               growth_holder(&heap->pids, (uint64_t)block->pid), .heap = heap});

    struct pair *pair = &heap->pairs.items[index];
    /* Without a branch, which no processor could predict. */
    vec_reserve(&dumps->present, 1);
    dumps->present.items[dumps->present.count] = index;
    dumps->present.count += !pair->at_hand.count++;
    pair->at_hand.bytes = number_add(pair->at_hand.bytes, block->bytes);
    pair->at_hand.stack_bytes = number_add(pair->at_hand.stack_bytes, stack_bytes);
    if (block->bytes > totals->largest.bytes)
        totals->largest = *block;
}

static void settle_pair(struct dumps *dumps, struct pair *it)
{
    struct dump_totals *totals = &dumps->totals;

    growth_add(&dumps->heap->owners, it->owner, it->at_hand.bytes);
    growth_add(&dumps->heap->pids, it->pid, it->at_hand.bytes);
    if (dumps->is_of_failure) {
        if (!it->count)
            it->order = dumps->pairs_in_failures++;
        it->count += it->at_hand.count;
        it->bytes = number_add(it->bytes, it->at_hand.bytes);
        it->stack_bytes = number_add(it->stack_bytes, it->at_hand.stack_bytes);
        totals->allocated_bytes = number_add(totals->allocated_bytes, it->at_hand.bytes);
        totals->stack_bytes = number_add(totals->stack_bytes, it->at_hand.stack_bytes);
    }
    memset(&it->at_hand, 0, sizeof it->at_hand);
}

void dumps_add(struct dumps *dumps, const struct block *block, int64_t line, struct source *out)
{
    struct region *region = &dumps->region;
    struct dump_totals *totals = &dumps->totals;

    if (!region->is_open)
        dumps_open_region(dumps, 0, 0, line, out);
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

static void add_map(const struct dumps *dumps, struct source *out)
{
    const struct region *region = &dumps->region;
    struct table *table = source_table(out, &map_table, dumps->map_caption);
    uint64_t width = slice_bytes(region);

    table->line = dumps->totals.line;
    for (size_t i = 0; i <= (region->end - region->start - 1) / width; i++)
        TABLE_ROW(table, cell_text(address_text(region->start + i * width, &out->arena)),
                  cell_whole(region->used[i]), cell_whole(region->listed[i]));
}

void dumps_close_region(struct dumps *dumps, bool has_ending, struct source *out)
{
    struct region *region = &dumps->region;

    if (!region->is_open)
        return;
    region->is_open = false;
    dumps->totals.lacks_rows |= region->end ? region->next_address < region->end : !has_ending;
    if (dumps->map_caption && region->end && region->next_address != region->start)
        add_map(dumps, out);
    if (dumps->region_count == MOST_REGIONS)
        dumps->map_caption = NULL;
}

struct dump_totals dumps_end(struct dumps *dumps, struct source *out)
{
    dumps_close_region(dumps, false, out);
    VEC_EACH (const size_t, index, &dumps->present)
        settle_pair(dumps, &dumps->heap->pairs.items[*index]);
    dumps->present.count = 0;

    struct dump_totals totals = dumps->totals;
    if (dumps->heap) {
        totals.top_pid = growth_end_dump(&dumps->heap->pids, !totals.lacks_rows, totals.line);
        totals.top_owner = growth_end_dump(&dumps->heap->owners, !totals.lacks_rows, totals.line);
    }
    dumps->totals = (struct dump_totals){0};
    dumps->heap = NULL;
    dumps->map_caption = NULL;
    dumps->is_of_failure = false;
    dumps->region_count = 0;
    return totals;
}

void dumps_end_boot(struct dumps *dumps, int64_t boot)
{
    VEC_EACH (struct heap *const, heap, &dumps->heaps_of_boot) {
        growth_end_boot(&(*heap)->owners, (*heap)->name, true, boot, &dumps->rises);
        growth_end_boot(&(*heap)->pids, (*heap)->name, false, boot, &dumps->rises);
        (*heap)->is_in_boot = false;
    }
    dumps->heaps_of_boot.count = 0;
}

static void add_pair(struct usage *usage, const struct pair *pair)
{
    uint64_t pid = pair->heap->pids.holders.items[pair->pid].id;
    uint64_t owner = pair->heap->owners.holders.items[pair->owner].id;
    struct share *share = shares_add(&usage->pids, pid, pair->count, pair->bytes);

    share->stack_bytes = number_add(share->stack_bytes, pair->stack_bytes);
    share = shares_add(&usage->owners, owner, pair->count, pair->bytes);
    vec_push(&share->pids, (int64_t)pid);
}

static void add_usage(const struct dumps *dumps, const struct board *board, struct source *out)
{
    const struct pair **in_order = alloc_zeroed(dumps->pairs_in_failures, sizeof *in_order);
    struct usage usage = {0};

    VEC_EACH (struct heap *const, heap, &dumps->heaps) {
        VEC_EACH (const struct pair, pair, &(*heap)->pairs) {
            if (pair->count)
                in_order[pair->order] = pair;
        }
    }
    for (size_t i = 0; i < dumps->pairs_in_failures; i++)
        add_pair(&usage, in_order[i]);
    usage_sort(&usage);
    usage_add_tables(&usage, board, out);
    usage_release(&usage);
    free((void *)in_order);
}

void dumps_finish(struct dumps *dumps, const struct board *board, struct source *out)
{
    add_usage(dumps, board, out);
    rises_add_tables(&dumps->rises, board, out);
    VEC_EACH (struct heap *const, heap, &dumps->heaps) {
        vec_release(&(*heap)->pairs);
        map_release(&(*heap)->pair_index);
        growth_release(&(*heap)->owners);
        growth_release(&(*heap)->pids);
        free(*heap);
    }
    vec_release(&dumps->heaps);
    vec_release(&dumps->present);
    vec_release(&dumps->heaps_of_boot);
    map_release(&dumps->heap_index);
}
