#include "analyzers/tizenrt/analyse/failures.h"

#include <inttypes.h>

#include "analyzers/tizenrt/metrics.h"
#include "analyzers/tizenrt/show/tables.h"
#include "base/hash.h"
#include "base/pattern.h"

enum heap_shortage { SHORT_UNKNOWN, SHORT_EXHAUSTION, SHORT_FRAGMENTATION, SHORTAGE_COUNT };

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

struct alloc_failure *failures_add(struct alloc_failures *failures, enum heap_kind heap,
                                   int64_t line, int64_t boot, struct source *out)
{
    if (!failures->table)
        failures->table = source_table(out, &tizenrt_failure_table, NULL);
    vec_push(&failures->list, (struct alloc_failure){heap, line, boot, NUMBER_NONE, NUMBER_NONE,
                                                     NUMBER_NONE, NUMBER_NONE, NUMBER_NONE});
    return vec_last(&failures->list);
}

/* "mm_manage_alloc_fail:  - largest free size : 112064" */
bool failure_read_header(struct alloc_failure *failure, str text)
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

static enum heap_shortage shortage_of(const struct alloc_failure *failure)
{
    if (failure->requested_bytes == NUMBER_NONE || failure->free_bytes == NUMBER_NONE)
        return SHORT_UNKNOWN;
    /* Free sizes include the header of a block, so the last piece can be too small as it is. */
    return failure->requested_bytes > failure->free_bytes ||
                   failure->largest_free_bytes == failure->free_bytes
               ? SHORT_EXHAUSTION
               : SHORT_FRAGMENTATION;
}

const char *failures_claim_map(struct alloc_failures *failures, struct source *out)
{
    const struct alloc_failure *last = vec_last(&failures->list);
    unsigned bit = 1U << (last->heap * SHORTAGE_COUNT + shortage_of(last));

    if (failures->mapped & bit)
        return NULL;
    failures->mapped |= bit;
    return source_format(out, "Failure %zu", failures->list.count);
}

/* Until 2022 the header had no free sizes, but a whole table gives them. */
static void complete_from_table(struct alloc_failure *failure)
{
    if (!failure->dump.line || failure->dump.lacks_rows)
        return;
    if (failure->free_bytes == NUMBER_NONE)
        failure->free_bytes = failure->dump.free_bytes;
    if (failure->largest_free_bytes == NUMBER_NONE)
        failure->largest_free_bytes = failure->dump.largest_free_bytes;
}

static struct cell fragmentation_of(const struct alloc_failure *failure)
{
    if (failure->largest_free_bytes == NUMBER_NONE ||
        failure->largest_free_bytes > failure->free_bytes)
        return (struct cell){0};
    return cell_share(failure->free_bytes - failure->largest_free_bytes, failure->free_bytes);
}

static void describe(struct buf *text, const struct alloc_failure *failure,
                     const struct board *board)
{
    struct cell fragmentation = fragmentation_of(failure);
    const char *task = board_task(board, (int64_t)failure->dump.top_pid.id, failure->boot);

    buf_printf(text, "A request for %s",
               failure->requested_bytes < 0 ? "an unknown size"
                                            : units_bytes(failure->requested_bytes).text);
    if (failure->alignment > 0)
        buf_printf(text, ", aligned to %s,", units_bytes(failure->alignment).text);
    if (failure->caller)
        buf_printf(text, " from 0x%08" PRIx64, failure->caller);
    buf_add(text, S(" failed"));
    if (failure->free_bytes != NUMBER_NONE)
        buf_printf(text, " with %s free", units_bytes(failure->free_bytes).text);
    if (fragmentation.type == CELL_REAL)
        buf_printf(text, ", %s of it in one piece (%s fragmented)",
                   units_bytes(failure->largest_free_bytes).text,
                   units_percent(fragmentation.real).text);
    buf_add_char(text, '.');
    if (failure->dump.lacks_rows)
        buf_add(text, S(" Its table lacks rows, so the log does not tell who had the memory."));
    else if (failure->dump.top_pid.bytes)
        buf_printf(text, " PID %" PRIu64 "%s%s%s held most, %s.", failure->dump.top_pid.id,
                   task ? " (" : "", task ? task : "", task ? ")" : "",
                   units_bytes(failure->dump.top_pid.bytes).text);
}

/* source_add joins like failures and keeps the first one's detail, so the others need none. */
static bool is_first_of_its_like(const struct alloc_failure *failure, const struct cause *cause,
                                 struct map *seen, const struct source *out)
{
    const uint64_t parts[] = {failure->caller,
                              shortage_of(failure),
                              failure->is_fatal,
                              failure->requested_bytes > 0,
                              failure->dump.allocated_bytes > 0,
                              (uint64_t)failure->boot,
                              (uintptr_t)source_test_at(out, failure->line)};

    return map_add(seen, hash_str(cause->fingerprint, (str){(const char *)parts, sizeof parts}));
}

static void add_finding(const struct alloc_failure *failure, struct map *described,
                        struct board *board, struct source *out)
{
    enum heap_shortage shortage = shortage_of(failure);
    struct cause cause = board_cause(board, KIND_OOM, NULL);
    int64_t requested = MAX(failure->requested_bytes, 0);
    struct buf title = {0}, detail = {0};
    struct trace trace = {0};

    cause.fingerprint = hash_int(cause.fingerprint, failure->heap);
    cause.advice = shortages[shortage].advice;
    code_map_trace(&board->code, failure->caller, failure->boot, &trace);

    const char *place = trace_attribute(&trace, NULL, &cause);
    struct stack stack = trace_stack(&trace, "Requested at");
    buf_add(&title, S("Allocation failure"));
    if (failure->heap)
        buf_printf(&title, " in the %s heap", heap_names[failure->heap]);
    if (shortage)
        buf_printf(&title, ", by %s", shortages[shortage].name);
    if (place)
        buf_printf(&title, ", from %s", place);
    else
        cause.fingerprint = hash_int(cause.fingerprint, shortage);
    if (is_first_of_its_like(failure, &cause, described, out))
        describe(&detail, failure, board);
    cause.title = buf_cstr(&title);
    cause.detail = buf_cstr(&detail);
    cause.stacks = &stack;
    cause.stack_count = place != NULL;
    board_add(
        board,
        (struct occurrence){
            cause, failure->line, .count = 1, .bytes = requested, .is_fatal = failure->is_fatal,
            .adds = {{&tizenrt_metrics[TIZENRT_FAILURES], 1},
                     {&tizenrt_metrics[TIZENRT_REQUESTED], requested},
                     {&tizenrt_metrics[TIZENRT_MAX_REQUEST], requested},
                     {&tizenrt_metrics[TIZENRT_ALLOCATED], failure->dump.allocated_bytes},
                     {&tizenrt_metrics[TIZENRT_PEAK_ALLOCATED], failure->dump.allocated_bytes},
                     {&tizenrt_metrics[TIZENRT_LARGEST_ALLOCATION], failure->dump.largest.bytes}}},
        out);
    buf_release(&title);
    buf_release(&detail);
    trace_release(&trace);
}

static void add_lower_bound_note(const struct alloc_failure *failure, struct board *board,
                                 struct source *out)
{
    struct cause cause = board_cause(board, KIND_NOTE, "cut table");

    cause.title = "The heap table of a failure was cut short";
    cause.detail = "Rows are missing, so that failure's totals are lower bounds.";
    cause.advice = "Capture the console without loss, and keep the watchdog from rebooting.";
    board_add(board, (struct occurrence){cause, failure->dump.line, .count = 1}, out);
}

static void add_row(struct table *table, const struct alloc_failure *failure, struct board *board,
                    struct source *out)
{
    const struct dump_totals *dump = &failure->dump;
    bool has_rows = dump->allocated_bytes, has_all = has_rows && !dump->lacks_rows;
    uint64_t caller = failure->caller;

    /* clang-format off */
    TABLE_ROW(table,
        [FAILURE_NUMBER] = cell_whole((int64_t)table_row_count(table) + 1),
        [FAILURE_LINE] = cell_whole(failure->line),
        [FAILURE_HEAP] = cell_text(heap_names[failure->heap]),
        [FAILURE_CAUSE] = cell_text(shortages[shortage_of(failure)].name),
        [FAILURE_REQUESTED] = cell_whole(failure->requested_bytes),
        [FAILURE_ALIGNMENT] = cell_whole(failure->alignment),
        [FAILURE_LARGEST_FREE] = cell_whole(failure->largest_free_bytes),
        [FAILURE_FREE] = cell_whole(failure->free_bytes),
        [FAILURE_FRAGMENTATION] = fragmentation_of(failure),
        [FAILURE_ALLOCATED] = cell_whole(has_rows ? dump->allocated_bytes : NUMBER_NONE),
        [FAILURE_STACKS] = cell_whole(has_rows ? dump->stack_bytes : NUMBER_NONE),
        [FAILURE_DEAD] = cell_whole(failure->dead_bytes),
        [FAILURE_CALLER] = cell_text(caller ? address_text(caller, &out->arena) : NULL),
        [FAILURE_FUNCTION] = cell_text(code_map_site(&board->code, caller, failure->boot, out).text),
        [FAILURE_TOP_PID] = cell_whole(has_all ? (int64_t)dump->top_pid.id : NUMBER_NONE),
        [FAILURE_TOP_OWNER] = cell_text(has_all ? address_text(dump->top_owner.id, &out->arena) : NULL),
        [FAILURE_NOTE] = cell_text(dump->lacks_rows ? "table cut short" : NULL));
    /* clang-format on */
}

static void add_largest(const struct alloc_failure *failure, struct board *board,
                        struct source *out)
{
    const struct heap_block *block = &failure->dump.largest;

    if (!block->bytes)
        return;

    struct code_site site = code_map_site(&board->code, block->owner, failure->boot, out);
    TABLE_ROW(source_table(out, &tizenrt_largest_table, NULL),
              [LARGEST_BYTES] = cell_whole(block->bytes), [LARGEST_PID] = cell_whole(block->pid),
              [LARGEST_OWNER] = cell_text(address_text(block->owner, &out->arena)),
              [LARGEST_ADDRESS] = cell_text(source_format(out, "0x%" PRIx64, block->address)),
              [LARGEST_TASK] = cell_text(board_task(board, block->pid, failure->boot)),
              [LARGEST_FUNCTION] = cell_text(site.text));
}

void failures_note_callers(const struct alloc_failures *failures, struct board *board)
{
    VEC_EACH (const struct alloc_failure, failure, &failures->list)
        code_map_note_call(&board->code, failure->caller, failure->boot, true);
}

void failures_finish(struct alloc_failures *failures, struct board *board, struct source *out)
{
    const struct alloc_failure *with_largest = failures->list.items;
    struct map described = {0};

    if (!with_largest)
        return;
    VEC_EACH (struct alloc_failure, failure, &failures->list) {
        complete_from_table(failure);
        add_finding(failure, &described, board, out);
        add_row(failures->table, failure, board, out);
        if (failure->dump.lacks_rows)
            add_lower_bound_note(failure, board, out);
        if (failure->dump.largest.bytes > with_largest->dump.largest.bytes)
            with_largest = failure;
    }
    add_largest(with_largest, board, out);
    map_release(&described);
    vec_release(&failures->list);
}
