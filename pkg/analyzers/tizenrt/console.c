/* Follows a board's console, and hands each line to the part that reads it. */
#include "analyzers/common/line_time.h"
#include "analyzers/common/mention.h"
#include "analyzers/tizenrt/metrics.h"
#include "analyzers/tizenrt/read/dump_reader.h"
#include "analyzers/tizenrt/read/errors.h"
#include "analyzers/tizenrt/read/mem_leak.h"
#include "analyzers/tizenrt/show/print.h"
#include "base/pattern.h"

extern const struct analyzer tizenrt_analyzer;

/* The triggers of boots.h come first. */
enum { BOOT_TRIGGERS = (1 << 5) - 1 };

struct board_console {
    struct board board;
    const struct time_span *span;
    int64_t lines_to_wait;
    int64_t last_ms; /* Of the lines with a trigger, or 0. */
    struct dump_reader dump;
    struct mem_leak_reader mem_leak;
    struct corruptions corruptions;
    struct double_frees double_frees;
    struct stack_overflows overflows;
};

/* How many lines of other tasks may come between two of ours. */
enum { LINES_TO_WAIT = 64, LINES_TO_WAIT_IN_A_TABLE = 10000 };

static void end_boot(struct board_console *console, struct source *out)
{
    dump_reader_end_boot(&console->dump, out);
    mem_leak_end_table(&console->mem_leak, out);
    board_end_crash(&console->board);
    console->corruptions.is_open = false;
}

/*
 * "Assertion failed CPU0 at file: mm_heap/mm_manage_allocfail.c line 209 task: hello pid: 29"
 * "Assertion failed at file:mm_heap/mm_manage_allocfail.c line: 209 task: hello"
 */
static bool read_assertion(struct board_console *console, const struct line *line,
                           struct source *out)
{
    str rest = line->text, file = {0}, task = {0};
    int64_t pid;

    if (!pattern_find(&rest, "Assertion failed%s line", &file) || mention_only(line->text, rest))
        return false;

    bool is_of_failure = str_ends(file, S("mm_manage_allocfail.c"));
    if (!str_cut(file, S(" at file:"), NULL, &file) && !is_of_failure)
        return false;
    board_begin_crash(&console->board, str_base_name(str_trim(file)), line->number, out);
    if (is_of_failure)
        dump_reader_assertion(&console->dump, line->number, out);
    if (pattern_find(&rest, "task: %s pid: %d", &task, &pid))
        board_name_task(&console->board, pid, task, out);
    else
        str_cut(rest, S("task: "), NULL, &task);
    overflows_name_task(&console->overflows, str_trim(task), &console->board, out);
    return true;
}

/* In the secure state, this is all that an assertion says of itself. */
static bool read_secret_assertion(struct board *board, const struct line *line, struct source *out)
{
    str text = line->text;

    str_take(&text, S("up_assert: "));
    if (!str_eq(str_trim(text), S("security level: 1")))
        return false;
    board_begin_crash(board, S("the secure state"), line->number, out);
    return true;
}

/* "TASH>>heapinfo -a". What tasks print after an idle prompt starts with "function:". */
static bool is_shell_command(str text)
{
    if (!str_cut(text, S("TASH>>"), NULL, &text))
        return false;

    str word = str_take_word(&text);
    return word.len && *word.ptr >= 'a' && *word.ptr <= 'z' && !str_ends(word, S(":"));
}

/* With some other options it prints no summary. */
static bool is_heapinfo_command(str text)
{
    return str_cut(text, S("TASH>>heapinfo"), NULL, &text) &&
           (!str_trim(text).len || str_eq(str_trim(text), S("-a")));
}

static void read_boot(struct board_console *console, const struct line *line, bool is_in_span,
                      struct source *out)
{
    struct board *board = &console->board;
    struct boot_sign sign = boots_read(&board->boots, line->text, line->number, is_in_span);

    if (sign.ends_boot) {
        end_boot(console, out);
        board->boot++;
    }
    if (sign.is_tizenrt)
        board_observe(board, line->number, out);
    if (sign.fault)
        board_add_reset(board, sign.fault, line->number, out);
}

static void read_boundary(struct board_console *console, const struct line *line, bool is_in_span,
                          struct source *out)
{
    str text = line->text;

    if (is_shell_command(text)) {
        dump_reader_end_dump(&console->dump, out);
        board_end_crash(&console->board);
        boots_note_command(&console->board.boots);
        console->dump.awaits_summary = is_heapinfo_command(text);
    }
    if (!line->triggers)
        return;
    if (line->triggers & BOOT_TRIGGERS)
        read_boot(console, line, is_in_span, out);
    if (str_contains(text, S(" HEAP INFORMATION")) || str_contains(text, S("] Allocation Info- ")))
        dump_reader_end_dump(&console->dump, out);
    if (str_contains(text, S("Peak allocated memory size is cleared")))
        snapshots_clear_peaks(&console->dump.summaries.snapshots);
}

/* What other tasks print after a dump has none of the marks of its lines. */
static bool is_foreign(const struct board_console *console, const struct line *line)
{
    const struct dump_reader *dump = &console->dump;

    return !line->triggers && !dump->summaries.listing && dump->dumps.heap &&
           !dump->dumps.region.is_open && !mem_leak_is_open(&console->mem_leak, line->number) &&
           !memchr(line->text.ptr, '|', line->text.len) &&
           !memchr(line->text.ptr, '#', line->text.len) &&
           !memchr(line->text.ptr, '*', line->text.len);
}

/* One report may be glued to another, so each reader gets the line. */
static bool read_errors(struct board_console *console, const struct line *line, struct source *out)
{
    struct board *board = &console->board;
    bool is_ours = overflows_read(&console->overflows, line, board, out);

    is_ours |= double_frees_read(&console->double_frees, line, board, out);
    is_ours |= corruptions_read(&console->corruptions, line, board, out);
    return is_ours;
}

static bool read_line(struct board_console *console, const struct line *line, struct source *out)
{
    struct board *board = &console->board;

    if (dump_reader_rows(&console->dump, line, out))
        return true;
    if (line->triggers)
        console->last_ms = MAX(console->last_ms, line_time(line).clock_ms);
    read_boundary(console, line, true, out);
    if (is_foreign(console, line))
        return false;

    bool is_ours = line->triggers && read_errors(console, line, out);
    if (line->triggers &&
        (dump_reader_notice(&console->dump, line, out) || read_assertion(console, line, out) ||
         read_secret_assertion(board, line, out) ||
         code_map_read(&board->code, line->text, board->boot, out)))
        return true;
    if (line->triggers || mem_leak_is_open(&console->mem_leak, line->number))
        is_ours |= mem_leak_read(&console->mem_leak, line, board, out);
    return dump_reader_table(&console->dump, line, out) || is_ours ||
           dump_reader_summary(&console->dump, line, out);
}

/* A table or a leak check that began within the span is read to its end. */
static bool is_outside_span(const struct board_console *console, const struct line *line)
{
    return !line_is_in_span(line, console->span) &&
           !(console->dump.dumps.region.is_open && !line->triggers) &&
           !console->mem_leak.needs_ending && !console->mem_leak.awaited_line;
}

/* Boots, and where the code lies, hold for what comes later. */
static void pass_over(struct board_console *console, const struct line *line, struct source *out)
{
    dump_reader_end_dump(&console->dump, out);
    read_boundary(console, line, false, out);
    boots_forget(&console->board.boots);
    code_map_read(&console->board.code, line->text, console->board.boot, out);
    console->mem_leak.lacks_start = true;
    console->dump.awaits_summary = false;
    console->lines_to_wait = 0;
}

static enum want on_line(void *state, const struct line *line, struct source *out)
{
    struct board_console *console = state;

    if (is_outside_span(console, line))
        pass_over(console, line, out);
    else if (read_line(console, line, out))
        console->lines_to_wait =
            console->dump.dumps.region.is_open || console->mem_leak.needs_ending
                ? LINES_TO_WAIT_IN_A_TABLE
                : LINES_TO_WAIT;
    if (console->lines_to_wait && --console->lines_to_wait)
        return WANT_NEXT_LINE;
    summaries_end_listing(&console->dump.summaries, out);
    return WANT_TRIGGER;
}

static void take_lines(void *state, struct dense_text *dense, struct source *out)
{
    struct board_console *console = state;

    if (dump_reader_take_rows(&console->dump, dense, out))
        console->lines_to_wait = LINES_TO_WAIT_IN_A_TABLE - 1;
}

static void add_restart_note(struct board *board, struct restarts restarts, struct source *out)
{
    struct cause cause = board_cause(board, KIND_NOTE, "restart");

    cause.title = "The board restarted without a crash dump or a reboot command";
    cause.detail = "A watchdog or a loss of power does that, and empties the heap.";
    cause.advice = "Build with CONFIG_SYSTEM_REBOOT_REASON, so that each boot says why.";
    board_add(board, (struct occurrence){cause, restarts.first_line, .count = restarts.count}, out);
}

static void describe_board(struct board_console *console, bool is_whole, struct source *out)
{
    const struct mem_leak_reader *mem_leak = &console->mem_leak;
    const struct heap_summaries *summaries = &console->dump.summaries;
    struct observation *observation = console->board.observation;
    struct restarts restarts =
        boots_restarts(&console->board.boots, snapshots_are_of_a_soak(&summaries->snapshots));

    observation->steps = mem_leak->whole_results;
    observation->restarts = restarts.count;
    if (observation->restarts)
        add_restart_note(&console->board, restarts, out);
    /* A command answers on every run, whereas a healthy board prints no failure. */
    observation->is_expected_again = observation->steps || summaries->snapshots.heaps.count ||
                                     summaries->alive || console->dump.has_snapshot_rows;
    /* Nothing else shows that the board came to an end. */
    is_whole &= observation->is_expected_again;
    board_set_end(&console->board, is_whole && !mem_leak->has_lost_result, out);
    if (observation->steps && observation->end == END_PASSED)
        observation->leak_check = LEAK_CHECK_SEEN;
    observation->last_us = console->last_ms * 1000;
    tizenrt_measure_silence(out);
}

static void finish(void *state, struct source *out)
{
    struct board_console *console = state;
    struct board *board = &console->board;
    bool ends_in_a_dump = console->dump.dumps.region.is_open || console->dump.awaits_summary;

    end_boot(console, out);
    failures_note_callers(&console->dump.failures, board);
    dumps_note_owners(&console->dump.dumps, board);

    bool fits_symbols = code_map_check_build(&board->code, out);
    corruptions_finish(&console->corruptions, board, out);
    double_frees_finish(&console->double_frees, board, out);
    overflows_finish(&console->overflows, board, out);
    dump_reader_finish(&console->dump, out);
    mem_leak_finish(&console->mem_leak, board, out);
    if (board->observation)
        describe_board(console, fits_symbols && !ends_in_a_dump, out);
    summaries_finish(&console->dump.summaries, board, out);
    board_release(board);
}

static void start(void *state, const struct analyzer_setup *setup)
{
    struct board_console *console = state;

    console->board.tool = &tizenrt_analyzer.tool;
    console->board.code.symbols = setup->symbols;
    console->dump.board = &console->board;
    console->dump.summaries.snapshots.boots = &console->board.boots;
    console->span = setup->span;
}

/* clang-format off */
static const char *const triggers[] = {
    /* BOOT_TRIGGERS */
    "ROM:[V1.1]", "[Reboot Reason] :", "System Information:", "Board will Reboot now", "TASH>>reboot",
    /* Failures */
    "Allocation failed", "- requested size ", "- total free size", "mm_allocnode, ", "mm_manage_allocfail",
    /* Tables and summaries */
    "REGION #0 Start=", "MemAddr |   Size", "MemAddr    Size", "MemAddr=0x", "Usages (Size in", "Summary of Total Heap",
    "Heap Alloation Summary", "Heap Allocation Summary", " heap memory usage", " HEAP INFORMATION",
    "] Allocation Info- ", " by Dead Threads ", "| CURR_HEAP |", " HEAP Curr ",
    "| STACK ALLOC ADDR |", "] Text Addr :",
    /* Checks */
    "Type   |    Addr", "LEAK   | 0", "LEAK   |  ", "BROKEN | 0x", "NO MEMORY LEAK.",
    "0 BROKENS.", "1 BROKENS.", "2 BROKENS.", "3 BROKENS.", "4 BROKENS.",
    "5 BROKENS.", "6 BROKENS.", "7 BROKENS.", "8 BROKENS.", "9 BROKENS.",
    "Heap start = 0x", " corruption detected", "Available buffer size (", "hash table memory alloc",
    "mem_leak_checker is", "Can't found heap", "MEMORY LEAK CHECKER", "TASH>>mem_leak", "cmd (mem_leak)",
    /* Errors */
    "Backward traversal of heap", "Corrupted free node ", " NODE: addr = 0x", "allocated by code at addr",
    "double freeing a pointer", "2nd free (double", "1st free: released", "Previous free by pid",
    "The node was allocated by", "STACK OVERFLOW at pid", "STACK OVERFLOW !!!", "STACK OVERFLOW!!",
    "CORRUPTION IN TCB", "FAULT TYPE: STKOF",
    /* Crashes, builds and commands */
    "Assertion failed at file:", "Assertion failed CPU", "security level: 1",
    "Commit Hash: ", "size is cleared", "TASH>>heapinfo",
    NULL};
/* clang-format on */

static const struct soak_terms soak_terms = {&tizenrt_metrics[TIZENRT_GROWTH],
                                             &tizenrt_metrics[TIZENRT_MIN_SNAPSHOTS],
                                             TIZENRT_ROUNDING_BYTES};
static const struct checker checker = {.to_see_check = "end the test with mem_leak"};

const struct analyzer tizenrt_analyzer = {
    .tool = {"tizenrt", "TizenRT",
             "allocation failures, heapinfo, mem_leak, heap errors and stack overflows",
             tizenrt_metrics, .checker = &checker, .soak = &soak_terms,
             .step_noun = "mem_leak result", .sample_noun = "heapinfo result",
             .instance_noun = "heap", .subject_noun = "board"},
    .triggers = triggers,
    .state_size = sizeof(struct board_console),
    .start = start,
    .line = on_line,
    .take_lines = take_lines,
    .finish = finish,
    .printer = &tizenrt_printer,
};
