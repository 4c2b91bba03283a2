#include "analyzers/tizenrt/analyse/snapshots.h"

#include "analyzers/tizenrt/analyse/holdings.h"
#include "analyzers/tizenrt/metrics.h"

/* A board has a handful. More come only from garbled lines, and count as the last. */
enum { MOST_HEAPS = 32 };

/* A task's share comes from the list of living threads, or else from the table's PIDs. */
enum { BY_OWNER, BY_PID, BY_TASK, DIVISION_COUNT };

enum { FIRST, LAST, WORST_FIRST, WORST_LAST, FULLEST, KEPT_COUNT };

struct watched_heap {
    const char *name; /* Or NULL. */
    int64_t line, total_bytes;
    int64_t peak_bytes, least_largest_free_bytes, growth_bytes; /* Or NUMBER_NONE. */
    int64_t all_snapshots;
    /* Of the boot at hand. */
    int64_t boot, crashes, snapshot_count, first_used_bytes, last_used_bytes, last_peak_bytes;
    /* Of the boot at hand, of the one in which the heap grew most, and of the whole log. */
    struct holdings kept[DIVISION_COUNT][KEPT_COUNT];
    bool awaits_tasks;
    struct holdings tasks;
};

/* Flat builds name no heap, and a name's line can be lost; the size then tells them apart. */
static struct watched_heap *heap_of(struct heap_snapshots *snapshots,
                                    const struct heap_snapshot *snapshot, struct source *out)
{
    bool lacks_total = snapshot->total_bytes == NUMBER_NONE;

    VEC_EACH (struct watched_heap, heap, &snapshots->heaps) {
        if (snapshot->name.len ? str_eq(snapshot->name, str_of(heap->name))
                               : lacks_total || heap->total_bytes == snapshot->total_bytes)
            return heap;
    }
    if (snapshots->heaps.count < MOST_HEAPS)
        vec_push(&snapshots->heaps, (struct watched_heap){source_text(out, snapshot->name),
                                                          snapshot->line, snapshot->total_bytes,
                                                          NUMBER_NONE, NUMBER_NONE, NUMBER_NONE});
    return vec_last(&snapshots->heaps);
}

static void end_boot(struct watched_heap *heap)
{
    int64_t growth_bytes = MAX(heap->last_used_bytes - heap->first_used_bytes, 0);
    bool is_worst = heap->snapshot_count > 1 && growth_bytes > heap->growth_bytes;

    if (is_worst)
        heap->growth_bytes = growth_bytes;
    for (size_t division = 0; division < DIVISION_COUNT; division++) {
        struct holdings *kept = heap->kept[division];

        if (is_worst) {
            holdings_copy(&kept[WORST_FIRST], &kept[FIRST]);
            holdings_copy(&kept[WORST_LAST], &kept[LAST]);
        }
        kept[FIRST].list.count = kept[LAST].list.count = 0;
    }
    heap->snapshot_count = 0;
}

static void keep(struct watched_heap *heap, size_t division, struct holdings *holdings)
{
    struct holdings *kept = heap->kept[division];

    holdings->of_owners = division == BY_OWNER;
    holdings->boot = heap->boot;
    holdings->used_bytes = heap->last_used_bytes;
    holdings_copy(&kept[kept[FIRST].list.count ? LAST : FIRST], holdings);
    if (holdings->used_bytes > kept[FULLEST].used_bytes)
        holdings_copy(&kept[FULLEST], holdings);
}

static void keep_table(struct watched_heap *heap, size_t division,
                       const struct holder_growth *table)
{
    struct holdings holdings = {0};

    VEC_EACH (const size_t, index, &table->were_last) {
        const struct holder *holder = &table->holders.items[*index];

        vec_push(&holdings.list, (struct holding){holder->id, holder->last_bytes});
    }
    keep(heap, division, &holdings);
    vec_release(&holdings.list);
}

void snapshots_add(struct heap_snapshots *snapshots, const struct heap_snapshot *snapshot,
                   struct source *out)
{
    struct watched_heap *heap = heap_of(snapshots, snapshot, out);
    /* A watchdog may leave no word, but only a restart lowers the peak. One below the use is
     * garbled. */
    bool has_peak = snapshot->peak_bytes >= snapshot->used_bytes;
    bool has_fallen = has_peak && snapshot->peak_bytes < heap->last_peak_bytes;

    heap->peak_bytes = MAX(heap->peak_bytes, MAX(snapshot->peak_bytes, snapshot->used_bytes));
    heap->least_largest_free_bytes =
        metric_combine(&tizenrt_metrics[TIZENRT_MIN_LARGEST_FREE], heap->least_largest_free_bytes,
                       snapshot->largest_free_bytes);
    if (snapshot->used_bytes == NUMBER_NONE)
        return;
    /* An app's heap also starts anew when the app is loaded again, so the first heap tells. */
    if (has_fallen && heap == snapshots->heaps.items && snapshot->boot == heap->boot &&
        snapshot->crashes == heap->crashes)
        boots_count_restart(snapshots->boots, snapshot->line);
    if (snapshot->boot != heap->boot || has_fallen)
        end_boot(heap);
    if (!heap->snapshot_count++)
        heap->first_used_bytes = snapshot->used_bytes;
    heap->all_snapshots++;
    heap->boot = snapshot->boot;
    heap->crashes = snapshot->crashes;
    heap->last_used_bytes = snapshot->used_bytes;
    heap->last_peak_bytes = has_peak ? snapshot->peak_bytes : 0;
    if (snapshot->owners) {
        keep_table(heap, BY_OWNER, snapshot->owners);
        keep_table(heap, BY_PID, snapshot->pids);
    }
    heap->awaits_tasks = true;
    heap->tasks.list.count = 0;
    vec_push(&heap->tasks.list, (struct holding){ENDED_THREADS, MAX(snapshot->dead_bytes, 0)});
}

void snapshots_add_task(struct heap_snapshots *snapshots, str binary, int64_t pid, int64_t bytes)
{
    VEC_EACH (struct watched_heap, heap, &snapshots->heaps) {
        if (heap->awaits_tasks &&
            (!binary.len || !heap->name || str_eq(binary, str_of(heap->name))))
            vec_push(&heap->tasks.list, (struct holding){(uint64_t)pid, bytes});
    }
}

void snapshots_end_tasks(struct heap_snapshots *snapshots)
{
    VEC_EACH (struct watched_heap, heap, &snapshots->heaps) {
        if (heap->awaits_tasks && heap->tasks.list.count > 1)
            keep(heap, BY_TASK, &heap->tasks);
        heap->awaits_tasks = false;
    }
}

void snapshots_clear_peaks(struct heap_snapshots *snapshots)
{
    VEC_EACH (struct watched_heap, heap, &snapshots->heaps)
        heap->last_peak_bytes = 0;
}

static void measure(const struct watched_heap *heap, int metric_index, int64_t bytes,
                    struct observation *observation, struct board *board, struct source *out)
{
    const struct metric *metric = &tizenrt_metrics[metric_index];
    const size_t divisions[] = {BY_OWNER,
                                heap->kept[BY_TASK][FULLEST].list.count ? BY_TASK : BY_PID};

    observation_measure(observation, metric, bytes);
    for (size_t i = 0; bytes != NUMBER_NONE && i < COUNT_OF(divisions); i++) {
        const struct holdings *kept = heap->kept[divisions[i]];

        if (metric_index == TIZENRT_GROWTH)
            holdings_explain(&kept[WORST_LAST], &kept[WORST_FIRST], metric, observation, board,
                             out);
        else
            holdings_explain(&kept[FULLEST], NULL, metric, observation, board, out);
    }
}

/* Each heap is a `method`, so that the kernel's growth cannot hide behind an app's larger heap. */
static struct observation *observe(const struct watched_heap *heap, size_t number,
                                   const struct board *board, struct source *out)
{
    struct observation *observation = board->observation;

    if (number > 1) {
        observation = source_observe(out, board->tool, heap->line);
        observation->test = board->observation->test;
        /* An app that fails to load takes its heap with it. */
        observation->is_expected_again = heap->name != NULL;
    }
    if (heap->name)
        observation->method = source_format(out, "%s heap", heap->name);
    else if (number > 1)
        observation->method = source_format(out, "heap %zu", number);
    return observation;
}

void snapshots_finish(struct heap_snapshots *snapshots, struct board *board, struct source *out)
{
    size_t number = 0;

    VEC_EACH (struct watched_heap, heap, &snapshots->heaps) {
        struct observation *observation = observe(heap, ++number, board, out);

        end_boot(heap);
        observation->samples = heap->all_snapshots;
        measure(heap, TIZENRT_PEAK_HEAP, heap->peak_bytes, observation, board, out);
        measure(heap, TIZENRT_MIN_LARGEST_FREE, heap->least_largest_free_bytes, observation, board,
                out);
        measure(heap, TIZENRT_GROWTH, heap->growth_bytes, observation, board, out);
        observation_measure(observation, &tizenrt_metrics[TIZENRT_MIN_SNAPSHOTS],
                            heap->all_snapshots);
        for (size_t i = 0; i < (size_t)DIVISION_COUNT * KEPT_COUNT; i++)
            vec_release(&heap->kept[i / KEPT_COUNT][i % KEPT_COUNT].list);
        vec_release(&heap->tasks.list);
    }
    vec_release(&snapshots->heaps);
}
