#include "analyzers/tizenrt/analyse/snapshots.h"

#include "analyzers/tizenrt/analyse/holdings.h"
#include "analyzers/tizenrt/metrics.h"
#include "base/trend.h"

/* A board has a handful. More come only from garbled lines, and count as the last. */
enum { MOST_HEAPS = 32 };

/* A task's share comes from the list of living threads, or else from the table's PIDs. */
enum { BY_OWNER, BY_PID, BY_TASK, DIVISION_COUNT };

struct heap_sample {
    int64_t clock_ms, largest_free_bytes;
};

struct division {
    struct holding_trends of_boot;
    struct holdings at_fullest, gained_in_worst_boot;
};

struct watched_heap {
    const char *name; /* Or NULL. */
    int64_t line, total_bytes;
    int64_t peak_bytes, least_largest_free_bytes, growth_bytes; /* Or NUMBER_NONE. */
    VEC(struct heap_sample) samples;
    VEC(int64_t) levels; /* The use of each sample, and NUMBER_NONE at each restart. */
    /* Of the boot at hand. */
    size_t first_level;
    int64_t boot, crashes, last_peak_bytes;
    int64_t first_peak_bytes; /* Of the log. */
    struct division divisions[DIVISION_COUNT];
    bool awaits_tasks;
    struct holdings tasks;
};

#define USE_TABLE(name, title, ...)                                                                \
    {                                                                                              \
        name, title, "What was in use at each heapinfo.", CHART_SERIES,                            \
            COLUMNS(__VA_ARGS__, {"In use", COLUMN_BYTES, ROLE_VALUE},                             \
                    {"Largest free", COLUMN_BYTES}, {"Note", COLUMN_TEXT, ROLE_MARK})              \
    }

static const struct table_kind use_table =
    USE_TABLE("tizenrt.use", "TizenRT heap use", {"Result", COLUMN_ID, ROLE_LABEL});
static const struct table_kind dated_use_table =
    USE_TABLE("tizenrt.dated_use", "TizenRT heap use over time", {"Time", COLUMN_TIME, ROLE_LABEL});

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
    size_t count = heap->levels.count - heap->first_level;
    int64_t growth_bytes =
        count > 1 ? trend_of(heap->levels.items + heap->first_level, count).rise : NUMBER_NONE;
    bool is_worst = growth_bytes > heap->growth_bytes;

    heap->growth_bytes = MAX(heap->growth_bytes, growth_bytes);
    for (size_t i = 0; i < DIVISION_COUNT; i++) {
        struct holdings *gains = &heap->divisions[i].gained_in_worst_boot;

        holding_trends_end(&heap->divisions[i].of_boot, is_worst && growth_bytes ? gains : NULL);
        gains->of_owners = i == BY_OWNER;
        gains->boot = is_worst ? heap->boot : gains->boot;
    }
}

static void note_restart(struct watched_heap *heap)
{
    end_boot(heap);
    vec_push(&heap->levels, NUMBER_NONE);
    heap->first_level = heap->levels.count;
}

static void keep(struct watched_heap *heap, size_t index, struct holdings *holdings)
{
    struct division *division = &heap->divisions[index];

    holdings->of_owners = index == BY_OWNER;
    holdings->boot = heap->boot;
    holdings->used_bytes = *vec_last(&heap->levels);
    holding_trends_add(&division->of_boot, holdings);
    if (holdings->used_bytes > division->at_fullest.used_bytes)
        holdings_copy(&division->at_fullest, holdings);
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
        note_restart(heap);
    vec_push(&heap->levels, snapshot->used_bytes);
    vec_push(&heap->samples,
             (struct heap_sample){snapshot->clock_ms, snapshot->largest_free_bytes});
    heap->boot = snapshot->boot;
    heap->crashes = snapshot->crashes;
    heap->last_peak_bytes = has_peak ? snapshot->peak_bytes : 0;
    if (heap->samples.count == 1 && !snapshots->were_peaks_cleared)
        heap->first_peak_bytes = heap->last_peak_bytes;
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
    snapshots->were_peaks_cleared = true;
    VEC_EACH (struct watched_heap, heap, &snapshots->heaps)
        heap->last_peak_bytes = 0;
}

bool snapshots_are_of_a_soak(const struct heap_snapshots *snapshots)
{
    return snapshots->heaps.count && snapshots->heaps.items->samples.count > 1;
}

/* Growth is explained by who gained the memory, and the others by who held it. */
static void measure(const struct watched_heap *heap, int metric_index, int64_t bytes,
                    struct observation *observation, struct board *board, struct source *out)
{
    const struct metric *metric = &tizenrt_metrics[metric_index];
    const size_t shown[] = {BY_OWNER,
                            heap->divisions[BY_TASK].at_fullest.list.count ? BY_TASK : BY_PID};

    observation_measure(observation, metric, bytes);
    for (size_t i = 0; bytes != NUMBER_NONE && i < COUNT_OF(shown); i++) {
        const struct division *division = &heap->divisions[shown[i]];

        holdings_explain(metric_index == TIZENRT_GROWTH ? &division->gained_in_worst_boot
                                                        : &division->at_fullest,
                         metric, observation, board, out);
    }
}

static bool has_rising_times(const struct watched_heap *heap)
{
    int64_t last_ms = 0;

    VEC_EACH (const struct heap_sample, sample, &heap->samples) {
        if (sample->clock_ms <= last_ms)
            return false;
        last_ms = sample->clock_ms;
    }
    return true;
}

static void add_use_table(const struct watched_heap *heap, const struct observation *observation,
                          struct source *out)
{
    bool is_dated = has_rising_times(heap);
    struct table *table =
        source_table(out, is_dated ? &dated_use_table : &use_table, observation->method);
    const struct heap_sample *sample = heap->samples.items;

    table->line = observation->line;
    VEC_EACH (const int64_t, level, &heap->levels) {
        int64_t before = sample - heap->samples.items;

        if (*level == NUMBER_NONE)
            continue;
        TABLE_ROW(table, cell_whole(is_dated ? sample->clock_ms : before + 1), cell_whole(*level),
                  cell_whole(sample->largest_free_bytes),
                  cell_text(before && level[-1] == NUMBER_NONE ? "Restarted" : NULL));
        sample++;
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

/* `soak` has the board's own figures, if this is its first heap. */
static const struct soak *soak_of(const struct watched_heap *heap, struct soak soak,
                                  struct source *out)
{
    if (heap) {
        soak.levels =
            arena_copy(&out->arena, heap->levels.items, heap->levels.count, sizeof *soak.levels);
        soak.level_count = heap->levels.count;
        soak.first_peak = heap->first_peak_bytes;
        soak.last_peak = heap->last_peak_bytes;
    }
    return arena_copy(&out->arena, &soak, 1, sizeof soak);
}

void snapshots_finish(struct heap_snapshots *snapshots, struct board *board, struct source *out)
{
    struct soak of_board = {.opening_boots =
                                boots_opening(&board->boots, snapshots_are_of_a_soak(snapshots)),
                            .last_boot = board->boot};
    size_t number = 0;

    /* Each summary is seen as the board's, so there is no heap without that. */
    if (!board->observation)
        return;
    board->observation->soak = soak_of(NULL, of_board, out);
    VEC_EACH (struct watched_heap, heap, &snapshots->heaps) {
        struct observation *observation = observe(heap, ++number, board, out);

        if (heap->boot != board->boot)
            note_restart(heap);
        end_boot(heap);
        observation->soak = soak_of(heap, number == 1 ? of_board : (struct soak){0}, out);
        observation->samples = (int64_t)heap->samples.count;
        measure(heap, TIZENRT_PEAK_HEAP, heap->peak_bytes, observation, board, out);
        measure(heap, TIZENRT_MIN_LARGEST_FREE, heap->least_largest_free_bytes, observation, board,
                out);
        measure(heap, TIZENRT_GROWTH, heap->growth_bytes, observation, board, out);
        observation_measure(observation, &tizenrt_metrics[TIZENRT_MIN_SNAPSHOTS],
                            observation->samples);
        if (heap->samples.count > 1)
            add_use_table(heap, observation, out);
        for (size_t i = 0; i < DIVISION_COUNT; i++) {
            vec_release(&heap->divisions[i].at_fullest.list);
            vec_release(&heap->divisions[i].gained_in_worst_boot.list);
        }
        vec_release(&heap->samples);
        vec_release(&heap->levels);
        vec_release(&heap->tasks.list);
    }
    vec_release(&snapshots->heaps);
}
