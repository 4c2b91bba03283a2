#include "analyzers/tizenrt/read/summaries.h"

#include <stdio.h>

#include "analyzers/common/line_time.h"
#include "base/hash.h"
#include "base/pattern.h"

enum { LINE, NAME, TOTAL, ALLOCATED, PEAK, FREE, LARGEST_FREE, FREE_BLOCKS, STACKS, HEAP, DEAD };

static const struct table_kind figure_table = {
    "tizenrt.summaries", "TizenRT heap summaries",
    "The figures that each failure and each heapinfo command printed for a heap.", CHART_NONE,
    COLUMNS([LINE] = {"Line", COLUMN_ID}, [NAME] = {"Heap"}, [TOTAL] = {"Total", COLUMN_BYTES},
            [ALLOCATED] = {"Allocated", COLUMN_BYTES}, [PEAK] = {"Peak", COLUMN_BYTES},
            [FREE] = {"Free", COLUMN_BYTES}, [LARGEST_FREE] = {"Largest free", COLUMN_BYTES},
            [FREE_BLOCKS] = {"Free blocks", COLUMN_COUNT}, [STACKS] = {"Stacks", COLUMN_BYTES},
            [HEAP] = {"Living threads", COLUMN_BYTES}, [DEAD] = {"Dead threads", COLUMN_BYTES})};

enum { DEAD_PID, DEAD_BYTES, DEAD_LINE };

static const struct table_kind dead_table = {
    "tizenrt.dead_threads", "TizenRT dead threads",
    "What threads that have ended still held when last listed; it was handed on, or it leaked.",
    CHART_NONE,
    COLUMNS([DEAD_PID] = {"PID", COLUMN_ID}, [DEAD_BYTES] = {"Held", COLUMN_BYTES},
            [DEAD_LINE] = {"Line", COLUMN_ID})};

static const struct table_kind alive_table = {
    "tizenrt.tasks", "TizenRT tasks", "The living threads in the last list that heapinfo printed.",
    CHART_NONE,
    COLUMNS({"PID", COLUMN_ID}, {"Task"}, {"Stack", COLUMN_BYTES}, {"Heap", COLUMN_BYTES},
            {"Peak heap", COLUMN_BYTES})};

static struct cell *last_figures(const struct heap_summaries *summaries)
{
    return summaries->figures->cells.items + summaries->figures->cells.count -
           figure_table.column_count;
}

static int64_t figure_in(const struct cell *row, size_t column)
{
    return row[column].type == CELL_WHOLE ? row[column].whole : NUMBER_NONE;
}

static void end_figures(struct heap_summaries *summaries, struct source *out)
{
    enum { MOST_HEADER_BYTES = 256 };
    const struct cell *row = last_figures(summaries);
    struct heap_snapshot snapshot = {
        .name = str_of(row[NAME].text),
        .line = summaries->line,
        .clock_ms = summaries->clock_ms,
        .boot = summaries->boot,
        .crashes = summaries->crashes,
        .total_bytes = figure_in(row, TOTAL),
        .used_bytes = figure_in(row, ALLOCATED),
        .peak_bytes = figure_in(row, PEAK),
        .largest_free_bytes = figure_in(row, LARGEST_FREE),
        .dead_bytes = figure_in(row, DEAD),
        .owners = summaries->table_owners,
        .pids = summaries->table_pids,
    };

    /* A failure sums up each heap once. Where no command is echoed, nothing else ends it. */
    if (summaries->is_of_failure &&
        map_add(&summaries->heaps_of_failure,
                hash_str((uint64_t)snapshot.total_bytes, snapshot.name)))
        return;
    /* A last line may have lost digits, and `heapinfo -p` counts other tasks' blocks as free. */
    if (summaries->last_figure == LARGEST_FREE ||
        (snapshot.total_bytes != NUMBER_NONE &&
         number_add(snapshot.used_bytes, figure_in(row, FREE)) >
             number_add(snapshot.total_bytes, MOST_HEADER_BYTES)))
        snapshot.largest_free_bytes = NUMBER_NONE;
    snapshots_add(&summaries->snapshots, &snapshot, out);
}

void summaries_end_listing(struct heap_summaries *summaries, struct source *out)
{
    if (summaries->last_figure)
        end_figures(summaries, out);
    if (summaries->listing == LISTING_ALIVE && summaries->tasks.present.count)
        growth_end_dump(&summaries->tasks, true, summaries->line);
    if (summaries->listing == LISTING_ALIVE)
        snapshots_end_tasks(&summaries->snapshots);
    summaries->listing = LISTING_NONE;
    summaries->last_figure = 0;
    summaries->table_owners = summaries->table_pids = NULL;
}

static struct table *table_for(struct table **table, const struct table_kind *kind,
                               struct source *out)
{
    if (!*table)
        *table = source_table(out, kind, NULL);
    return *table;
}

/* Columns are parted by bars or, in 2017, by blanks. */
static str take_column(str *row, bool has_bars)
{
    return has_bars ? str_trim(str_take_field(row, '|')) : str_take_word(row);
}

/* "PID |  PPID | STACK | CURR_HEAP | PEAK_HEAP |   BIN    | NAME" */
static bool read_alive_header(struct heap_summaries *summaries, str text)
{
    if (!str_cut(text, S("PID "), NULL, &text) || !str_ends(str_trim(text), S(" NAME")) ||
        !(str_contains(text, S("CURR_HEAP")) || str_contains(text, S("HEAP Curr"))))
        return false;
    summaries->stack_column = 1 + str_contains(text, S("PPID"));
    summaries->heap_column = summaries->stack_column + 1;
    summaries->name_column = summaries->heap_column + 2 + str_contains(text, S("BIN"));
    return true;
}

static bool read_banner(struct heap_summaries *summaries, str text)
{
    str name;

    if (str_cut(text, S(" HEAP INFORMATION"), &name, NULL))
        str_cut_last(name, S(" "), NULL, &name);
    else if (!pattern_find(&text, "Summary of current app (%s)", &name) &&
             !pattern_find(&text, "Summary of %w heap memory usage", &name))
        return false;
    snprintf(summaries->heap, sizeof summaries->heap, "%.*s",
             STR_ARG(str_eq_nocase(name, S("kernel")) ? S("kernel") : str_head(name, 31)));
    return true;
}

static enum summary_list listing_of(struct heap_summaries *summaries, str text)
{
    static const str titles[] = {
        S_INIT("Summary of Heap Usages (Size in Bytes)"), S_INIT("Summary of Total Heap Usages"),
        S_INIT("Heap Allocation Summary"), S_INIT("Heap Alloation Summary")};

    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        if (str_contains(text, titles[i]))
            return LISTING_FIGURES;
    }
    if (str_contains(text, S("< by Dead Threads >")))
        return LISTING_DEAD;
    if (str_contains(text, S("| STACK ALLOC ADDR |")))
        return LISTING_ASSERT;
    return read_alive_header(summaries, text) ? LISTING_ALIVE : LISTING_NONE;
}

bool summaries_read_heading(struct heap_summaries *summaries, const struct line *line,
                            struct board *board, struct source *out)
{
    if (read_banner(summaries, line->text)) {
        summaries_end_listing(summaries, out);
        return true;
    }

    enum summary_list listing = listing_of(summaries, line->text);
    if (!listing || str_contains(line->text, S("\"")))
        return false;
    summaries_end_listing(summaries, out);
    summaries->listing = listing;
    summaries->line = line->number;
    summaries->clock_ms = line_time(line).clock_ms;
    summaries->boot = board->boot;
    summaries->crashes = board->crash_count;
    if (listing == LISTING_ALIVE) {
        board_saw(board, line->number, out);
        table_for(&summaries->alive, &alive_table, out)->cells.count = 0;
    }
    return true;
}

static size_t figure_column(str label)
{
    static const struct {
        str label;
        size_t column;
    } labels[] = {
        {S_INIT("Total"), TOTAL},
        {S_INIT("Heap Size"), TOTAL},
        {S_INIT("Allocated (Current / Peak)"), ALLOCATED},
        {S_INIT("Current Allocated Node Size"), ALLOCATED},
        {S_INIT("Peak Allocated Node Size"), PEAK},
        {S_INIT("Free (Current)"), FREE},
        {S_INIT("Free Size"), FREE},
        {S_INIT("Largest Free Node Size"), LARGEST_FREE},
        {S_INIT("Largest Free Chunk Size"), LARGEST_FREE},
        {S_INIT("Number of Free Node"), FREE_BLOCKS},
        {S_INIT("Allocated not used(free)Chunks"), FREE_BLOCKS},
        {S_INIT("\"STACK\"(**) (2)"), STACKS},
        {S_INIT("Stack Resources"), STACKS},
        {S_INIT("\"CURR_HEAP\" (3)"), HEAP},
        {S_INIT("by Dead Threads (*) (1)"), DEAD},
        {S_INIT("Non Scheduled Task Resources"), DEAD},
    };

    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (str_ends(label, labels[i].label))
            return labels[i].column;
    }
    return 0;
}

/* "  - Allocated (Current / Peak)  : 44256 (4%) / 48624 (5%)" */
static bool read_figure(struct heap_summaries *summaries, str text, int64_t *dead_bytes,
                        struct source *out)
{
    str label;
    int64_t value;

    if (!str_cut_last(text, S(":"), &label, &text) || !pattern_take(&text, " %g", &value))
        return false;

    size_t column = figure_column(str_trim(label));
    if (!column)
        return false;

    if (!summaries->last_figure) {
        TABLE_ROW(table_for(&summaries->figures, &figure_table, out),
                  [LINE] = cell_whole(summaries->line),
                  [NAME] = cell_text(source_text(out, str_of(summaries->heap))));
        summaries->heap[0] = '\0';
    }

    struct cell *row = last_figures(summaries);
    summaries->last_figure = column;
    row[column] = cell_whole(value);
    if (column == DEAD)
        *dead_bytes = value;
    if (column == ALLOCATED && pattern_find(&text, "/ %g", &value))
        row[PEAK] = cell_whole(value);
    return true;
}

/* "  15 |  2272" */
static bool read_dead(struct heap_summaries *summaries, const struct line *line, struct source *out)
{
    str text = line->text;
    int64_t pid, bytes;

    if (!pattern_take(&text, " %g | %g%$", &pid, &bytes) &&
        !pattern_take(&text, " %g %g%$", &pid, &bytes))
        return false;

    struct table *table = table_for(&summaries->dead, &dead_table, out);
    size_t row = map_intern(&summaries->dead_rows, (uint64_t)pid, table_row_count(table));
    if (row == table_row_count(table))
        TABLE_ROW(table, [DEAD_PID] = cell_whole(pid));
    table->cells.items[row * dead_table.column_count + DEAD_BYTES] = cell_whole(bytes);
    table->cells.items[row * dead_table.column_count + DEAD_LINE] = cell_whole(line->number);
    return true;
}

/* "  4 |     0 |  4068 |       160 |       160 |   kernel | LWIP_TCP/IP()" */
static bool read_alive(struct heap_summaries *summaries, str row, struct board *board,
                       struct source *out)
{
    bool has_bars = str_contains(row, S("|"));
    int64_t values[6] = {0};
    str binary = {0};

    for (size_t i = 0; i < summaries->name_column; i++) {
        str column = take_column(&row, has_bars);

        if (!pattern_take(&column, "%d%$", &values[i]) && i <= summaries->heap_column + 1)
            return false;
        values[i] = values[i] < 0 ? NUMBER_NONE : values[i];
        if (i > summaries->heap_column + 1)
            binary = column;
    }

    const int64_t *heap = &values[summaries->heap_column];
    board_name_task(board, values[0], str_trim(str_take_field(&row, '(')), out);
    TABLE_ROW(summaries->alive, cell_whole(values[0]),
              cell_text(board_task(board, values[0], board->boot)),
              cell_whole(values[summaries->stack_column]), cell_whole(heap[0]),
              cell_whole(heap[1]));
    growth_add(&summaries->tasks, growth_holder(&summaries->tasks, (uint64_t)values[0]),
               MAX(heap[0], 0));
    snapshots_add_task(&summaries->snapshots, binary, values[0],
                       number_add(MAX(heap[0], 0), MAX(values[summaries->stack_column], 0)));
    return true;
}

/* "       hello |    29 |  100 |    2396 /    8176 |       0x63a91fa0 | 0x601ddc30 |     4" */
static bool read_asserted(str row, struct board *board, struct source *out)
{
    str name;
    int64_t pid;

    if (!pattern_take(&row, "%s| %g | %g | %g /", &name, &pid, NULL, NULL))
        return false;
    str_cut_last(name, S(":  "), NULL, &name);
    board_name_task(board, pid, str_trim(name), out);
    return true;
}

bool summaries_read(struct heap_summaries *summaries, const struct line *line, struct board *board,
                    int64_t *dead_bytes, struct source *out)
{
    if (summaries->listing == LISTING_ALIVE)
        return read_alive(summaries, line->text, board, out);
    if (summaries->listing == LISTING_ASSERT)
        return read_asserted(line->text, board, out);

    bool is_ours = (summaries->listing == LISTING_FIGURES &&
                    read_figure(summaries, line->text, dead_bytes, out)) ||
                   (summaries->listing && read_dead(summaries, line, out));
    if (is_ours)
        board_saw(board, line->number, out);
    return is_ours;
}

void summaries_finish(struct heap_summaries *summaries, struct board *board, struct source *out)
{
    snapshots_finish(&summaries->snapshots, board, out);
    source_move_table_last(out, summaries->figures);
    source_move_table_last(out, summaries->alive);
    source_move_table_last(out, summaries->dead);
    growth_release(&summaries->tasks);
    map_release(&summaries->dead_rows);
    map_release(&summaries->heaps_of_failure);
}
