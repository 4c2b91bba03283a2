#include "analyzers/tizenrt/read/errors.h"

#include <inttypes.h>

#include "analyzers/common/mention.h"
#include "analyzers/tizenrt/metrics.h"
#include "base/hash.h"
#include "base/pattern.h"

enum overflow_form { OVERFLOW_OF_TASK, OVERFLOW_OF_INTERRUPT, OVERFLOW_DAMAGED_TCB };

struct stack_overflow {
    enum overflow_form form;
    int64_t line, boot, crash; /* `crash` numbers the one that it caused. */
    int64_t pid;               /* Or NUMBER_NONE. */
    const char *task;          /* Or NULL. */
    uint64_t instruction;      /* Or 0. */
};

/* "###############    STACK OVERFLOW at pid 9 (mqtt) ###################", or the processor's. */
static bool read_before_crash(struct stack_overflow *overflow, const struct line *line,
                              struct source *out)
{
    str rest = line->text, task;

    if (pattern_find(&rest, "MEMORY CORRUPTION IN TCB at pid %d", &overflow->pid)) {
        overflow->form = OVERFLOW_DAMAGED_TCB;
    } else if (pattern_find(&rest, "FAULT TYPE: STKOF")) {
        str before = line->previous(line);

        pattern_find(&before, "Usagefault at instruction: 0x%x", &overflow->instruction);
    } else if (!pattern_find(&rest, "STACK OVERFLOW at pid %d", &overflow->pid)) {
        return false;
    }
    if (overflow->pid != NUMBER_NONE && pattern_take(&(str){rest.ptr, rest.len}, " (%s) #", &task))
        overflow->task = source_text(out, task);
    return !mention_only(line->text, rest);
}

/* "  !!! PID (9) STACK OVERFLOW !!! " under that task's row, or an assertion's own message. */
static bool read_within_crash(struct stack_overflow *overflow, const struct line *line,
                              const struct board *board)
{
    str rest = line->text;

    if (pattern_find(&rest, "!!! PID (%d) STACK OVERFLOW !!!", &overflow->pid)) {
        overflow->task = board_task(board, overflow->pid, board->boot);
        return !mention_only(line->text, rest);
    }
    overflow->form = OVERFLOW_OF_INTERRUPT;
    return board->crash.line && str_ends(str_trim(rest), S("STACK OVERFLOW!!"));
}

/* An assertion's list of tasks tells again of the overflow that caused it. */
static bool is_told(const struct stack_overflows *overflows, const struct stack_overflow *overflow)
{
    enum { MOST_OF_ONE_CRASH = 64 };

    for (size_t i = 1; i <= MIN(overflows->list.count, MOST_OF_ONE_CRASH); i++) {
        const struct stack_overflow *earlier = &overflows->list.items[overflows->list.count - i];
        bool is_same_task = earlier->pid != NUMBER_NONE
                                ? earlier->pid == overflow->pid
                                : str_eq(str_of(earlier->task), str_of(overflow->task));

        if (earlier->crash == overflow->crash && earlier->boot == overflow->boot && is_same_task)
            return true;
    }
    return false;
}

bool overflows_read(struct stack_overflows *overflows, const struct line *line, struct board *board,
                    struct source *out)
{
    struct stack_overflow overflow = {OVERFLOW_OF_TASK, line->number, board->boot,
                                      board->crash_count, NUMBER_NONE};

    if (read_before_crash(&overflow, line, out)) {
        board_end_crash(board);
        overflow.crash++;
        vec_push(&overflows->list, overflow);
    } else if (!read_within_crash(&overflow, line, board)) {
        return false;
    } else if (!is_told(overflows, &overflow)) {
        vec_push(&overflows->list, overflow);
    }
    board_explain_crash(board);
    return true;
}

void overflows_name_task(struct stack_overflows *overflows, str task, const struct board *board,
                         struct source *out)
{
    struct stack_overflow *last = overflows->list.count ? vec_last(&overflows->list) : NULL;

    if (last && last->crash == board->crash_count && last->pid == NUMBER_NONE)
        last->task = source_text(out, task);
}

/* Where an overflow is noticed is chance, so it is known by its task. */
static void add_finding(const struct stack_overflow *overflow, struct board *board,
                        struct source *out)
{
    static const struct {
        const char *title, *detail, *advice;
        int metric;
    } forms[] = {
        [OVERFLOW_OF_TASK] = {"Stack overflow", "The task used more stack than it was given.",
                              "Give the task a larger stack, or move its large local variables "
                              "and deep recursion off it.",
                              TIZENRT_STACK_OVERFLOWS},
        [OVERFLOW_OF_INTERRUPT] = {"Stack overflow in an interrupt",
                                   "Interrupt handlers used up their stack.",
                                   "Raise CONFIG_ARCH_INTERRUPTSTACK, or do less in the handlers.",
                                   TIZENRT_STACK_OVERFLOWS},
        [OVERFLOW_DAMAGED_TCB] = {"Corrupt task control block",
                                  "The pointer to the task's stack was overwritten.",
                                  "Look for a write past the kernel heap's block that lies before "
                                  "this task's control block.",
                                  TIZENRT_CORRUPTIONS},
    };
    const char *title = forms[overflow->form].title, *detail = forms[overflow->form].detail;
    struct cause cause = board_cause(board, KIND_ERROR, title);
    struct trace trace = {0};

    /* A trace starts from a return address, which lies after its instruction. */
    if (overflow->instruction)
        code_map_trace(&board->code, overflow->instruction + 2, overflow->boot, &trace);

    struct stack stack = trace_stack(&trace, "Overflowed at");
    cause.fingerprint = hash_str(cause.fingerprint, str_of(overflow->task));
    cause.title =
        overflow->task ? text_format(&trace.arena, "%s in task %s", title, overflow->task) : title;
    cause.detail =
        overflow->pid == NUMBER_NONE
            ? detail
            : text_format(&trace.arena, "%s Its PID was %" PRId64 ".", detail, overflow->pid);
    cause.advice = forms[overflow->form].advice;
    cause.stacks = &stack;
    cause.stack_count = stack.frame_count > 0;
    if (stack.frame_count)
        cause.blame = *stack.frames;
    board_add(board,
              (struct occurrence){cause, overflow->line, overflow->boot, 1,
                                  .adds = {{&tizenrt_metrics[forms[overflow->form].metric], 1}},
                                  .is_fatal = true},
              out);
    trace_release(&trace);
}

void overflows_finish(struct stack_overflows *overflows, struct board *board, struct source *out)
{
    VEC_EACH (const struct stack_overflow, overflow, &overflows->list)
        add_finding(overflow, board, out);
    vec_release(&overflows->list);
}
