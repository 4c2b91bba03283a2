#include "analyzers/tizenrt/read/errors.h"

#include <inttypes.h>

#include "analyzers/common/mention.h"
#include "analyzers/tizenrt/metrics.h"
#include "base/hash.h"
#include "base/pattern.h"

enum { SECOND_FREE, FIRST_FREE, ALLOCATION, CALL_COUNT };

/* Its address is 0 if the log does not give the call. */
struct heap_call {
    uint64_t address;
    int64_t pid;
    bool has_task; /* The line names the PID's task. */
};

struct double_free {
    int64_t line, boot;
    struct heap_call calls[CALL_COUNT];
};

/* "mqtt (9) at addr 0x0e001031" since May 2026, and "pid 9 at address 0x0e001031" before. */
static struct heap_call read_call(str text, struct board *board, struct source *out)
{
    struct heap_call call = {0};
    str task, pid;

    if (pattern_take(&text, "pid %d at address 0x%x", &call.pid, &call.address) ||
        !str_cut(text, S(") at addr 0x"), &task, &text) ||
        !str_cut_last(task, S(" ("), &task, &pid) || !pattern_take(&pid, "%d%$", &call.pid) ||
        !pattern_take(&text, "%x", &call.address))
        return call;
    call.has_task = !str_eq(task, S("UNKNOWN"));
    if (call.has_task)
        board_name_task(board, call.pid, task, out);
    return call;
}

/* The report that a call belongs to. One whose first line was lost starts here. */
static struct double_free *report_for(struct double_frees *frees, size_t call, int64_t line,
                                      int64_t boot)
{
    enum { LINES_OF_A_REPORT = 64 };
    struct double_free *last = frees->list.count ? vec_last(&frees->list) : NULL;

    if (last && call < CALL_COUNT && !last->calls[call].address &&
        line - last->line <= LINES_OF_A_REPORT)
        return last;
    vec_push(&frees->list, (struct double_free){line, boot});
    return vec_last(&frees->list);
}

bool double_frees_read(struct double_frees *frees, const struct line *line, struct board *board,
                       struct source *out)
{
    static const struct {
        str words;
        size_t call;
        bool is_first_line;
    } forms[] = {
        {S_INIT("Attempt for double freeing a pointer or releasing an unallocated pointer"),
         SECOND_FREE, true},
        {S_INIT("2nd free (double free): now try to release"), SECOND_FREE},
        {S_INIT("1st free: released"), FIRST_FREE},
        {S_INIT("Previous free"), FIRST_FREE},
        {S_INIT("The node was allocated"), ALLOCATION},
    };
    bool has_any = false;

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct heap_call call = {0};
        str rest;

        if (!str_cut(line->text, forms[i].words, NULL, &rest) || mention_only(line->text, rest))
            continue;
        if (str_take(&rest, S(" by ")))
            call = read_call(rest, board, out);
        if (!call.address && !forms[i].is_first_line)
            continue;
        report_for(frees, forms[i].is_first_line ? CALL_COUNT : forms[i].call, line->number,
                   board->boot)
            ->calls[forms[i].call] = call;
        /* The other two come from the node's header, which may have been reused. */
        if (forms[i].call == SECOND_FREE)
            code_map_note_call(&board->code, call.address, board->boot, true);
        has_any = true;
    }
    return has_any;
}

static void describe(struct buf *text, const struct double_free *report, const struct board *board)
{
    static const char *const verbs[CALL_COUNT] = {"freed again", "first freed", "allocated"};

    buf_add(text, S("mm_free was given a block that is not allocated."));
    for (size_t i = 0; i < CALL_COUNT; i++) {
        const struct heap_call *call = &report->calls[i];
        const char *task = board_task(board, call->pid, report->boot);

        if (call->address)
            buf_printf(text, " It was %s at 0x%08" PRIx64 " by PID %" PRId64 "%s%s%s.", verbs[i],
                       call->address, call->pid, task ? " (" : "", task ? task : "",
                       task ? ")" : "");
    }
}

/* mm_free names its own caller, which is free() or kmm_free() unless that call became a jump. */
static bool is_telling(const struct trace *trace)
{
    str function = str_of(trace->frames.count ? trace->frames.items->function : NULL);

    return function.len && !str_eq(function, S("free")) && !str_eq(function, S("kmm_free"));
}

/* Returns the title, which borrows from the traces. */
static const char *attribute(const struct double_free *report, struct trace traces[CALL_COUNT],
                             const struct board *board, struct cause *cause)
{
    const struct heap_call *second = &report->calls[SECOND_FREE];
    const char *task = second->has_task ? board_task(board, second->pid, report->boot) : NULL;
    struct arena *arena = &traces[SECOND_FREE].arena;
    const char *place;

    if (is_telling(&traces[SECOND_FREE])) {
        /* One helper may free many kinds of block. */
        if (traces[ALLOCATION].frames.count)
            cause->fingerprint =
                hash_str(cause->fingerprint, str_of(traces[ALLOCATION].frames.items->function));
        if ((place = trace_attribute(&traces[SECOND_FREE], NULL, cause)))
            return text_format(arena, "Double free in %s", place);
    }
    if ((place = trace_attribute(&traces[ALLOCATION], NULL, cause)))
        return text_format(arena, "Double free of a block of %s", place);
    cause->is_coarse = second->address != 0;
    cause->fingerprint = hash_str(cause->fingerprint, str_of(task));
    if (cause->is_coarse)
        cause->advice = text_format(arena, "%s %s", cause->advice, code_map_advice(&board->code));
    return task ? text_format(arena, "Double free in task %s", task) : "Double free";
}

static void add_finding(const struct double_free *report, struct board *board, struct source *out)
{
    static const char *const titles[CALL_COUNT] = {"Freed again at", "First freed at",
                                                   "Allocated at"};
    struct cause cause = board_cause(board, KIND_ERROR, "double free");
    struct trace traces[CALL_COUNT] = {0};
    struct stack stacks[CALL_COUNT];
    struct buf detail = {0};

    for (size_t i = 0; i < CALL_COUNT; i++) {
        code_map_trace(&board->code, report->calls[i].address, report->boot, &traces[i]);
        if (traces[i].frames.count)
            stacks[cause.stack_count++] = trace_stack(&traces[i], titles[i]);
    }
    describe(&detail, report, board);
    cause.stacks = stacks;
    cause.detail = buf_cstr(&detail);
    cause.advice = "Give the block one owner, and clear the pointer where it is first freed.";
    cause.title = attribute(report, traces, board, &cause);
    board_add(board,
              (struct occurrence){cause, report->line, report->boot, 1,
                                  .adds = {{&tizenrt_metrics[TIZENRT_DOUBLE_FREES], 1}}},
              out);
    buf_release(&detail);
    for (size_t i = 0; i < CALL_COUNT; i++)
        trace_release(&traces[i]);
}

void double_frees_finish(struct double_frees *frees, struct board *board, struct source *out)
{
    VEC_EACH (const struct double_free, report, &frees->list)
        add_finding(report, board, out);
    vec_release(&frees->list);
}
