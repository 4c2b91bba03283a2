#include "analyzers/tizenrt/read/mem_leak.h"

#include <inttypes.h>

#include "analyzers/common/mention.h"
#include "analyzers/tizenrt/metrics.h"
#include "base/hash.h"
#include "base/pattern.h"

struct leaked_block {
    const char *heap; /* Or NULL. */
    uint64_t address, owner;
    int64_t bytes, pid, line, boot;
    int64_t least_bytes; /* Of the blocks of its request. */
};

static const struct table_kind leak_table = {
    "tizenrt.leaks", "TizenRT leaks",
    "The blocks that mem_leak found no pointer to, each once in a boot.", CHART_NONE,
    COLUMNS({"Heap"}, {"Address", COLUMN_CODE}, {"Size", COLUMN_BYTES}, {"Owner", COLUMN_CODE},
            {"Function", COLUMN_CODE}, {"PID", COLUMN_ID}, {"Task"}, {"Line", COLUMN_ID})};

static void note_check_ran(struct board *board, int64_t line, struct source *out)
{
    board_saw(board, line, out);
    source_measure(out, &tizenrt_metrics[TIZENRT_LEAKED], 0);
}

static void add_broken(int64_t count, int64_t line, struct board *board, struct source *out)
{
    struct cause cause = board_cause(board, KIND_ERROR, "Broken heap block");

    cause.title = "Broken heap block";
    cause.detail = "mem_leak found a block whose header is damaged.";
    cause.advice = "Something wrote past its block. Run heapinfo before mem_leak: it prints the "
                   "owner of the block before this one.";
    board_add(board,
              (struct occurrence){cause, line, board->boot, count,
                                  .adds = {{&tizenrt_metrics[TIZENRT_CORRUPTIONS], count}}},
              out);
}

void mem_leak_end_table(struct mem_leak_reader *reader, struct source *out)
{
    bool is_cut = reader->needs_ending || reader->awaited_line;

    reader->has_lost_result |= is_cut;
    /* The first version printed no totals. */
    reader->whole_results += !is_cut && reader->table_line;
    if (is_cut)
        source_problem(out, PROBLEM_TRUNCATED,
                       reader->needs_ending ? reader->table_line : reader->awaited_line,
                       "a mem_leak report ends before its totals, so leaks may be missing; capture "
                       "the console until the command has finished, and join logs that split it");
    reader->awaited_line = reader->table_line = reader->leak_rows = reader->broken_rows = 0;
    reader->needs_ending = false;
    reader->heap = NULL;
}

bool mem_leak_is_open(const struct mem_leak_reader *reader, int64_t line)
{
    enum { LINES_BEFORE_A_NAME = 4 };

    return reader->table_line || reader->leak_rows || reader->broken_rows ||
           (reader->last_line && line - reader->last_line <= LINES_BEFORE_A_NAME);
}

/* "app1 :", also after the name of the function that prints it. Or NULL. */
static const char *heap_named(str text, struct source *out)
{
    str name = str_trim(text), before = {0};

    if (!str_take_suffix(&name, S(" :")))
        return NULL;
    str_cut_last(name, S(" "), &before, &name);
    if (before.len && !str_ends(before, S(":")))
        return NULL;
    return str_eq(name, S("Kernel")) ? "kernel" : source_text(out, name);
}

/* The command, or the name of the next heap: either promises a result. */
static bool read_promise(struct mem_leak_reader *reader, const struct line *line,
                         struct source *out)
{
    str rest = line->text;
    const char *heap = NULL;

    if (pattern_find(&rest, "TASH>>mem_leak")) {
        if (mention_only(line->text, rest) || str_contains(rest, S("-")) ||
            str_starts(rest, S("_")))
            return false;
        mem_leak_end_table(reader, out);
    } else if (reader->table_line || !mem_leak_is_open(reader, line->number) ||
               !(heap = heap_named(rest, out))) {
        return false;
    }
    reader->heap = heap;
    reader->awaited_line = reader->last_line = line->number;
    return true;
}

/* "Type   |    Addr    | Size(byte) |    Owner   | PID" */
static bool read_heading(struct mem_leak_reader *reader, const struct line *line,
                         struct source *out)
{
    const char *heap = reader->awaited_line ? reader->heap : NULL;
    str rest = line->text;

    if (!pattern_find(&rest, "Type   |%sSize%sOwner", NULL, NULL) || mention_only(line->text, rest))
        return false;
    reader->awaited_line = 0;
    mem_leak_end_table(reader, out);
    reader->table_line = line->number;
    reader->lacks_start = false;
    /* The first version had no PIDs and no totals. */
    reader->needs_ending = str_contains(rest, S("PID")) || str_contains(line->text, S("(byte)"));
    reader->heap = heap ? heap : heap_named(line->previous(line), out);
    return true;
}

/* "LEAK   | 0x6014c670 |        80  |  0xe04b10f | 4" */
static bool read_leaks(struct mem_leak_reader *reader, const struct line *line, struct board *board,
                       struct source *out)
{
    struct leaked_block leak = {reader->heap, .line = line->number, .boot = board->boot};
    bool has_any = false;

    for (str rest = line->text; str_cut(rest, S("LEAK   |"), NULL, &rest);) {
        if (!pattern_take(&rest, " 0x%x | %g |", &leak.address, &leak.bytes) ||
            (!has_any && mention_only(line->text, rest)))
            continue;
        leak.owner = 0;
        leak.pid = NUMBER_NONE;
        pattern_take(&rest, " 0x%x | %d", &leak.owner, &leak.pid);
        has_any = true;
        reader->leak_rows++;
        note_check_ran(board, line->number, out);
        if (map_add(&reader->seen,
                    hash_int(hash_int((uint64_t)board->boot, leak.address), (uint64_t)leak.bytes)))
            vec_push(&reader->leaks, leak);
        code_map_note_call(&board->code, leak.owner, board->boot, true);
    }
    return has_any;
}

/* "BROKEN | 0x6014c660" */
static bool read_broken(struct mem_leak_reader *reader, const struct line *line,
                        struct board *board, struct source *out)
{
    str rest = line->text;
    uint64_t address;

    if (!pattern_find(&rest, "BROKEN | 0x%x", &address) || mention_only(line->text, rest))
        return false;
    reader->broken_rows++;
    if (map_add(&reader->seen, hash_int((uint64_t)board->boot, address)))
        add_broken(1, line->number, board, out);
    return true;
}

/* "*** 2 LEAKS, 0 BROKENS." */
static bool read_totals(struct mem_leak_reader *reader, const struct line *line,
                        struct board *board, struct source *out)
{
    str rest = line->text;
    int64_t leaks = 0, broken = 0;

    if (!(pattern_find(&rest, "*** NO MEMORY LEAK.") ||
          pattern_find(&rest, "*** %g LEAKS, %g BROKENS", &leaks, &broken)) ||
        mention_only(line->text, rest))
        return false;
    note_check_ran(board, line->number, out);
    if (leaks > reader->leak_rows && !reader->lacks_start)
        source_problem(out, PROBLEM_UNREADABLE, line->number,
                       "mem_leak counts %" PRId64 " leaks, but only %" PRId64
                       " of their rows can be read; capture the console without loss",
                       leaks, reader->leak_rows);
    if (broken > reader->broken_rows)
        add_broken(broken - reader->broken_rows, line->number, board, out);
    reader->awaited_line = 0;
    reader->last_line = line->number;
    /* A clean heap has no table, so this line ends none. */
    reader->needs_ending &= !leaks && !broken && reader->leak_rows;
    reader->has_lost_result |= leaks > reader->leak_rows;
    reader->whole_results += leaks <= reader->leak_rows;
    if (!reader->needs_ending)
        reader->table_line = 0;
    reader->lacks_start = false;
    mem_leak_end_table(reader, out);
    return true;
}

static bool read_refusal(struct mem_leak_reader *reader, const struct line *line,
                         struct board *board, struct source *out)
{
    static const struct {
        const char *pattern, *remedy;
    } refusals[] = {
        {"Available buffer size (%d) is small.", "raise CONFIG_MEM_LEAK_CHECKER_MAX_ALLOC_COUNT"},
        {"hash table memory alloc is failed.", "leave the checker more free memory"},
        {"mem_leak_checker is already running.", "let one check finish before the next"},
        {"Can't found heap, bin name:", "see that the binary is loaded"},
        {"TASH: cmd (mem_leak) not registered", "build with CONFIG_MEM_LEAK_CHECKER"},
        {"Fail to launch MEMORY LEAK CHECKER.", "leave the checker more free memory"},
    };

    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        str rest = line->text;

        if (pattern_find(&rest, refusals[i].pattern, NULL) && !mention_only(line->text, rest)) {
            reader->awaited_line = 0;
            reader->has_lost_result = true;
            board_saw(board, line->number, out);
            source_problem(out, PROBLEM_INCONCLUSIVE, line->number,
                           "the mem_leak check did not run; %s", refusals[i].remedy);
            return true;
        }
    }
    return false;
}

bool mem_leak_read(struct mem_leak_reader *reader, const struct line *line, struct board *board,
                   struct source *out)
{
    bool has_leaks = read_leaks(reader, line, board, out);

    return read_totals(reader, line, board, out) || has_leaks || read_heading(reader, line, out) ||
           read_broken(reader, line, board, out) || read_refusal(reader, line, board, out) ||
           read_promise(reader, line, out);
}

static uint64_t request_key(const struct leaked_block *leak, int64_t bytes)
{
    return hash_int(hash_str(leak->owner, str_of(leak->heap)), (uint64_t)bytes);
}

static int smallest_first(const void *left, const void *right)
{
    return COMPARE((*(struct leaked_block *const *)left)->bytes,
                   (*(struct leaked_block *const *)right)->bytes);
}

/* A block is of the same request as a smaller one of its owner, if rounding explains the rest. */
static void find_requests(struct mem_leak_reader *reader)
{
    VEC(struct leaked_block *) sorted = {0};
    struct map requests = {0};

    VEC_EACH (struct leaked_block, leak, &reader->leaks)
        vec_push(&sorted, leak);
    vec_sort(&sorted, smallest_first);
    VEC_EACH (struct leaked_block *const, each, &sorted) {
        struct leaked_block *leak = *each;
        int64_t smaller = leak->bytes - TIZENRT_ROUNDING_BYTES;

        leak->least_bytes =
            map_get(&requests, request_key(leak, smaller)) == MAP_ABSENT ? leak->bytes : smaller;
        map_add(&requests, request_key(leak, leak->least_bytes));
    }
    vec_release(&sorted);
    map_release(&requests);
}

static void add_finding(const struct leaked_block *leak, struct board *board, struct source *out)
{
    struct cause cause = board_cause(board, KIND_LEAK, NULL);
    struct trace trace = {0};

    code_map_trace(&board->code, leak->owner, leak->boot, &trace);

    const char *place = trace_attribute(&trace, NULL, &cause);
    struct stack stack = trace_stack(&trace, "Allocated at");
    if (place) {
        cause.title = text_format(&trace.arena, "Leak in %s", place);
        cause.stacks = &stack;
        cause.stack_count = 1;
        cause.advice = "Free the block on every path that drops its last pointer.";
    } else {
        cause.sort = hash_str(cause.fingerprint, str_of(leak->heap));
        cause.fingerprint = hash_int(cause.sort, (uint64_t)leak->least_bytes);
        cause.title =
            text_format(&trace.arena, "Leak of %" PRId64 "-byte blocks in the %s%sheap",
                        leak->least_bytes, leak->heap ? leak->heap : "", leak->heap ? " " : "");
        cause.advice = code_map_advice(&board->code);
    }
    cause.detail = text_format(&trace.arena,
                               "mem_leak found no pointer to the block at 0x%" PRIx64
                               ", which 0x%08" PRIx64 " allocated.",
                               leak->address, leak->owner);
    board_add(board,
              (struct occurrence){cause, leak->line, leak->boot, 1, leak->bytes,
                                  .adds = {{&tizenrt_metrics[TIZENRT_LEAKED], leak->bytes}}},
              out);
    trace_release(&trace);
}

void mem_leak_finish(struct mem_leak_reader *reader, struct board *board, struct source *out)
{
    struct table *table = reader->leaks.count ? source_table(out, &leak_table, NULL) : NULL;

    find_requests(reader);
    VEC_EACH (const struct leaked_block, leak, &reader->leaks) {
        add_finding(leak, board, out);
        TABLE_ROW(table, cell_text(leak->heap), cell_text(address_text(leak->address, &out->arena)),
                  cell_whole(leak->bytes), cell_text(address_text(leak->owner, &out->arena)),
                  cell_text(code_map_site(&board->code, leak->owner, leak->boot, out).text),
                  cell_whole(leak->pid), cell_text(board_task(board, leak->pid, leak->boot)),
                  cell_whole(leak->line));
    }
    vec_release(&reader->leaks);
    map_release(&reader->seen);
}
