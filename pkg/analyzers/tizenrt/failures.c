#include "analyzers/tizenrt/failures.h"

#include <inttypes.h>

#include "analyzers/tizenrt/tizenrt.h"
#include "base/hash.h"
#include "base/pattern.h"

enum shortage { SHORT_UNKNOWN, SHORT_EXHAUSTION, SHORT_FRAGMENTATION, SHORTAGE_COUNT };

static const char *const heap_names[HEAP_KIND_COUNT] = {NULL, "user", "kernel"};

static const struct {
    const char *name, *advice;
} shortages[SHORTAGE_COUNT] = {
    [SHORT_UNKNOWN] = {NULL, "The log has no free sizes. Build with CONFIG_DEBUG_MM_HEAPINFO, and "
                             "capture the whole dump."},
    [SHORT_EXHAUSTION] = {"exhaustion", "The heap has less free memory than was asked for. Check "
                                        "the request, then the owners that hold or gain most."},
    [SHORT_FRAGMENTATION] = {"fragmentation",
                             "Enough memory is free, but not in one piece. Allocate large buffers "
                             "early and keep them, or ask for smaller ones."},
};

const struct table_kind tizenrt_failure_table = {
    "tizenrt.failures", "TizenRT failures",
    "Each failure. Fragmentation is 1 - largest free / total free.", CHART_SERIES,
    COLUMNS({"Failure", COLUMN_ID, ROLE_LABEL}, {"Line", COLUMN_ID}, {"Heap"}, {"Cause"},
            {"Requested", COLUMN_BYTES}, {"Alignment", COLUMN_BYTES},
            {"Largest free", COLUMN_BYTES}, {"Total free", COLUMN_BYTES},
            {"Fragmentation", COLUMN_PERCENT}, {"Allocated", COLUMN_BYTES, ROLE_VALUE},
            {"Stacks", COLUMN_BYTES}, {"Dead threads", COLUMN_BYTES}, {"Caller", COLUMN_CODE},
            {"Function", COLUMN_CODE}, {"Top PID", COLUMN_ID}, {"Top owner", COLUMN_CODE},
            {"Note"})};

const struct table_kind tizenrt_largest_table = {
    "tizenrt.largest", "TizenRT largest allocation",
    "The largest allocated block in the table of any failure.", CHART_NONE,
    COLUMNS({"Size", COLUMN_BYTES}, {"PID", COLUMN_ID}, {"Owner", COLUMN_CODE},
            {"Address", COLUMN_CODE}, {"Task"}, {"Function", COLUMN_CODE})};

struct failure *failures_add(struct failures *failures, enum heap_kind heap, int64_t line,
                             int64_t boot, struct source *out)
{
    if (!failures->table)
        failures->table = source_table(out, &tizenrt_failure_table, NULL);
    vec_push(&failures->list, (struct failure){heap, line, boot, NUMBER_NONE, NUMBER_NONE,
                                               NUMBER_NONE, NUMBER_NONE, NUMBER_NONE});
    return vec_last(&failures->list);
}

/* "mm_manage_alloc_fail:  - largest free size : 112064" */
bool failure_read_header(struct failure *failure, str text)
{
    bool has_any = false;

    while (str_cut(text, S("- "), NULL, &text))
        has_any |=
            pattern_take(&text, "requested size %g", &failure->requested_bytes) ||
            pattern_take(&text, "requested alignment %g", &failure->alignment) ||
            pattern_take(&text, "caller address = 0x%x", &failure->caller) ||
            pattern_take(&text, "largest free size : %g", &failure->largest_free_bytes) ||
            pattern_take(&text, "largest %w free size : %g", NULL, &failure->largest_free_bytes) ||
            pattern_take(&text, "total free size : %g", &failure->free_bytes);
    return has_any;
}

static enum shortage shortage_of(const struct failure *it)
{
    if (it->requested_bytes == NUMBER_NONE || it->free_bytes == NUMBER_NONE)
        return SHORT_UNKNOWN;
    /* Free sizes include the header of a block, so the last piece can be too small as it is. */
    return it->requested_bytes > it->free_bytes || it->largest_free_bytes == it->free_bytes
               ? SHORT_EXHAUSTION
               : SHORT_FRAGMENTATION;
}

const char *failures_claim_map(struct failures *failures, struct source *out)
{
    const struct failure *last = vec_last(&failures->list);
    unsigned bit = 1U << (last->heap * SHORTAGE_COUNT + shortage_of(last));

    if (failures->mapped & bit)
        return NULL;
    failures->mapped |= bit;
    return source_format(out, "Failure %zu", failures->list.count);
}

/* Until 2022 the header had no free sizes, but a whole table gives them. */
static void complete_from_table(struct failure *it)
{
    if (!it->dump.line || it->dump.lacks_rows)
        return;
    if (it->free_bytes == NUMBER_NONE)
        it->free_bytes = it->dump.free_bytes;
    if (it->largest_free_bytes == NUMBER_NONE)
        it->largest_free_bytes = it->dump.largest_free_bytes;
}

static struct cell fragmentation_of(const struct failure *it)
{
    if (it->largest_free_bytes == NUMBER_NONE || it->largest_free_bytes > it->free_bytes)
        return (struct cell){0};
    return cell_share(it->free_bytes - it->largest_free_bytes, it->free_bytes);
}

static void describe(struct buf *text, const struct failure *it, const struct board *board)
{
    struct cell fragmentation = fragmentation_of(it);
    const char *task = board_task(board, (int64_t)it->dump.top_pid.id, it->boot);

    buf_printf(text, "A request for %s",
               it->requested_bytes < 0 ? "an unknown size" : units_bytes(it->requested_bytes).text);
    if (it->alignment > 0)
        buf_printf(text, ", aligned to %s,", units_bytes(it->alignment).text);
    if (it->caller)
        buf_printf(text, " from 0x%08" PRIx64, it->caller);
    buf_add(text, S(" failed"));
    if (it->free_bytes != NUMBER_NONE)
        buf_printf(text, " with %s free", units_bytes(it->free_bytes).text);
    if (fragmentation.type == CELL_REAL)
        buf_printf(text, ", %s of it in one piece (%s fragmented)",
                   units_bytes(it->largest_free_bytes).text,
                   units_percent(fragmentation.real).text);
    buf_add_char(text, '.');
    if (it->dump.top_pid.bytes)
        buf_printf(text, " PID %" PRIu64 "%s%s%s held most, %s%s.", it->dump.top_pid.id,
                   task ? " (" : "", task ? task : "", task ? ")" : "",
                   it->dump.lacks_rows ? "at least " : "",
                   units_bytes(it->dump.top_pid.bytes).text);
}

static void add_finding(const struct failure *it, const struct board *board, struct source *out)
{
    const struct tool *tool = &tizenrt_analyzer.tool;
    enum shortage shortage = shortage_of(it);
    struct cause cause = {tool, KIND_OOM, hash_int(cause_seed(tool, KIND_OOM, 1), it->heap),
                          .advice = shortages[shortage].advice};
    int64_t requested = MAX(it->requested_bytes, 0);
    struct buf title = {0}, detail = {0};
    struct trace trace = {0};

    board_trace(board, it->caller, it->boot, &trace);

    const char *place = trace_attribute(&trace, NULL, &cause);
    struct stack stack = trace_stack(&trace, "Requested at");
    buf_add(&title, S("Allocation failure"));
    if (it->heap)
        buf_printf(&title, " in the %s heap", heap_names[it->heap]);
    if (place)
        buf_printf(&title, ", from %s", place);
    else if (shortage)
        buf_printf(&title, ", by %s", shortages[shortage].name);
    if (!place)
        cause.fingerprint = hash_int(cause.fingerprint, shortage);
    describe(&detail, it, board);
    cause.title = buf_cstr(&title);
    cause.detail = buf_cstr(&detail);
    cause.stacks = &stack;
    cause.stack_count = place != NULL;
    source_add(out,
               &(struct occurrence){
                   cause, it->line, .count = 1, .bytes = requested,
                   .adds = {{tizenrt_metric(TIZENRT_FAILURES), 1},
                            {tizenrt_metric(TIZENRT_REQUESTED), requested},
                            {tizenrt_metric(TIZENRT_MAX_REQUEST), requested},
                            {tizenrt_metric(TIZENRT_ALLOCATED), it->dump.allocated_bytes},
                            {tizenrt_metric(TIZENRT_PEAK_ALLOCATED), it->dump.allocated_bytes},
                            {tizenrt_metric(TIZENRT_LARGEST_ALLOCATION), it->dump.largest.bytes}}});
    buf_release(&title);
    buf_release(&detail);
    trace_release(&trace);
}

static void add_lower_bound_note(const struct failure *it, struct source *out)
{
    const struct tool *tool = &tizenrt_analyzer.tool;
    struct cause cause = {
        tool,
        KIND_NOTE,
        hash_str(cause_seed(tool, KIND_NOTE, 1), S("cut table")),
        .title = "The heap table of a failure was cut short",
        .detail = "Rows are missing, so that failure's totals are lower bounds.",
        .advice = "Capture the console without loss, and keep the watchdog from rebooting."};

    source_add(out, &(struct occurrence){cause, it->dump.line, .count = 1});
}

static void add_row(struct table *table, const struct failure *it, const struct board *board,
                    struct source *out)
{
    const struct dump_totals *dump = &it->dump;
    bool has_rows = dump->allocated_bytes;

    TABLE_ROW(table, cell_whole((int64_t)table_row_count(table) + 1), cell_whole(it->line),
              cell_text(heap_names[it->heap]), cell_text(shortages[shortage_of(it)].name),
              cell_whole(it->requested_bytes), cell_whole(it->alignment),
              cell_whole(it->largest_free_bytes), cell_whole(it->free_bytes), fragmentation_of(it),
              cell_whole(has_rows ? dump->allocated_bytes : NUMBER_NONE),
              cell_whole(has_rows ? dump->stack_bytes : NUMBER_NONE), cell_whole(it->dead_bytes),
              cell_text(it->caller ? address_text(it->caller, &out->arena) : NULL),
              cell_text(board_site(board, it->caller, it->boot, out)),
              cell_whole(has_rows ? (int64_t)dump->top_pid.id : NUMBER_NONE),
              cell_text(has_rows ? address_text(dump->top_owner.id, &out->arena) : NULL),
              cell_text(dump->lacks_rows ? "table cut short" : NULL));
}

static void add_largest(const struct failure *it, const struct board *board, struct source *out)
{
    const struct block *block = &it->dump.largest;

    if (block->bytes)
        TABLE_ROW(source_table(out, &tizenrt_largest_table, NULL), cell_whole(block->bytes),
                  cell_whole(block->pid), cell_text(address_text(block->owner, &out->arena)),
                  cell_text(source_format(out, "0x%" PRIx64, block->address)),
                  cell_text(board_task(board, block->pid, it->boot)),
                  cell_text(board_site(board, block->owner, it->boot, out)));
}

void failures_finish(struct failures *failures, const struct board *board, struct source *out)
{
    const struct failure *with_largest = failures->list.items;

    if (!with_largest)
        return;
    VEC_EACH (struct failure, it, &failures->list) {
        complete_from_table(it);
        add_finding(it, board, out);
        add_row(failures->table, it, board, out);
        if (it->dump.lacks_rows)
            add_lower_bound_note(it, out);
        if (it->dump.largest.bytes > with_largest->dump.largest.bytes)
            with_largest = it;
    }
    add_largest(with_largest, board, out);
    vec_release(&failures->list);
}
