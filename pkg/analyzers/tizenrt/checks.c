#include "analyzers/tizenrt/checks.h"

#include <inttypes.h>

#include "analyzers/common/mention.h"
#include "analyzers/tizenrt/tizenrt.h"
#include "analyzers/tizenrt/usage.h"
#include "base/hash.h"
#include "base/pattern.h"

struct leak {
    const char *heap; /* Or NULL. */
    uint64_t address, owner;
    int64_t bytes, pid, line, boot;
};

static const struct table_kind leak_table = {
    "tizenrt.leaks", "TizenRT leaks",
    "The blocks that mem_leak found no pointer to, each once in a boot.", CHART_NONE,
    COLUMNS({"Heap"}, {"Address", COLUMN_CODE}, {"Size", COLUMN_BYTES}, {"Owner", COLUMN_CODE},
            {"Function", COLUMN_CODE}, {"PID", COLUMN_ID}, {"Task"}, {"Line", COLUMN_ID})};

static void note_check_ran(struct source *out)
{
    source_saw(out, &tizenrt_analyzer.tool);
    source_measure(out, tizenrt_metric(TIZENRT_LEAKED), 0);
}

static void add_corruption(const char *title, const char *detail, int64_t count, int64_t line,
                           int64_t boot, struct source *out)
{
    const struct tool *tool = &tizenrt_analyzer.tool;
    struct cause cause = {
        tool,
        KIND_ERROR,
        hash_str(cause_seed(tool, KIND_ERROR, 1), str_of(title)),
        .is_coarse = true,
        .title = title,
        .detail = detail,
        .advice =
            "Something wrote past its block; suspect the owner of the block before this one."};

    source_add(out, &(struct occurrence){cause, line, boot, count,
                                         .adds = {{tizenrt_metric(TIZENRT_CORRUPTIONS), count}}});
}

static void add_broken(int64_t count, int64_t line, int64_t boot, struct source *out)
{
    add_corruption("Broken heap block", "mem_leak found a block whose header is damaged.", count,
                   line, boot, out);
}

void checks_end_table(struct checks *checks, struct source *out)
{
    if (checks->needs_ending || checks->awaited_line)
        source_problem(out, PROBLEM_TRUNCATED,
                       checks->needs_ending ? checks->table_line : checks->awaited_line,
                       "a mem_leak report ends before its totals, so leaks may be missing; capture "
                       "the console until the command has finished");
    checks->awaited_line = checks->table_line = checks->leak_rows = checks->broken_rows = 0;
    checks->needs_ending = false;
    checks->heap = NULL;
}

bool checks_are_open(const struct checks *checks, int64_t line)
{
    enum { LINES_BEFORE_A_NAME = 4 };

    return checks->table_line || checks->leak_rows || checks->broken_rows ||
           (checks->last_line && line - checks->last_line <= LINES_BEFORE_A_NAME);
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
static bool read_promise(struct checks *checks, const struct line *line, struct source *out)
{
    str rest = line->text;
    const char *heap = NULL;

    if (pattern_find(&rest, "TASH>>mem_leak")) {
        if (mention_only(line->text, rest) || str_contains(rest, S("-")) ||
            str_starts(rest, S("_")))
            return false;
        checks_end_table(checks, out);
    } else if (checks->table_line || !checks_are_open(checks, line->number) ||
               !(heap = heap_named(rest, out))) {
        return false;
    }
    checks->heap = heap;
    checks->awaited_line = checks->last_line = line->number;
    return true;
}

/* "Type   |    Addr    | Size(byte) |    Owner   | PID" */
static bool read_heading(struct checks *checks, const struct line *line, struct source *out)
{
    const char *heap = checks->awaited_line ? checks->heap : NULL;
    str rest = line->text;

    if (!pattern_find(&rest, "Type   |%sSize%sOwner", NULL, NULL) || mention_only(line->text, rest))
        return false;
    checks->awaited_line = 0;
    checks_end_table(checks, out);
    checks->table_line = line->number;
    /* The first version had no PIDs and no totals. */
    checks->needs_ending = str_contains(rest, S("PID")) || str_contains(line->text, S("(byte)"));
    checks->heap = heap ? heap : heap_named(line->previous(line), out);
    return true;
}

/* "LEAK   | 0x6014c670 |        80  |  0xe04b10f | 4" */
static bool read_leaks(struct checks *checks, const struct line *line, int64_t boot,
                       struct source *out)
{
    struct leak leak = {checks->heap, .line = line->number, .boot = boot};
    bool has_any = false;

    for (str rest = line->text; str_cut(rest, S("LEAK   |"), NULL, &rest);) {
        if (!pattern_take(&rest, " 0x%x | %g |", &leak.address, &leak.bytes) ||
            (!has_any && mention_only(line->text, rest)))
            continue;
        leak.owner = 0;
        leak.pid = NUMBER_NONE;
        pattern_take(&rest, " 0x%x | %d", &leak.owner, &leak.pid);
        has_any = true;
        checks->leak_rows++;
        note_check_ran(out);
        if (map_add(&checks->seen,
                    hash_int(hash_int((uint64_t)boot, leak.address), (uint64_t)leak.bytes)))
            vec_push(&checks->leaks, leak);
    }
    return has_any;
}

/* "BROKEN | 0x6014c660" */
static bool read_broken(struct checks *checks, const struct line *line, int64_t boot,
                        struct source *out)
{
    str rest = line->text;
    uint64_t address;

    if (!pattern_find(&rest, "BROKEN | 0x%x", &address) || mention_only(line->text, rest))
        return false;
    checks->broken_rows++;
    if (map_add(&checks->seen, hash_int((uint64_t)boot, address)))
        add_broken(1, line->number, boot, out);
    return true;
}

/* "*** 2 LEAKS, 0 BROKENS." */
static bool read_totals(struct checks *checks, const struct line *line, int64_t boot,
                        struct source *out)
{
    str rest = line->text;
    int64_t leaks = 0, broken = 0;

    if (!(pattern_find(&rest, "*** NO MEMORY LEAK.") ||
          pattern_find(&rest, "*** %g LEAKS, %g BROKENS", &leaks, &broken)) ||
        mention_only(line->text, rest))
        return false;
    note_check_ran(out);
    if (leaks > checks->leak_rows)
        source_problem(out, PROBLEM_UNREADABLE, line->number,
                       "mem_leak counts %" PRId64 " leaks, but only %" PRId64
                       " of their rows can be read; capture the console without loss",
                       leaks, checks->leak_rows);
    if (broken > checks->broken_rows)
        add_broken(broken - checks->broken_rows, line->number, boot, out);
    checks->awaited_line = 0;
    checks->last_line = line->number;
    /* A clean heap has no table, so this line ends none. */
    checks->needs_ending &= !leaks && !broken && checks->leak_rows;
    checks_end_table(checks, out);
    return true;
}

static bool read_refusal(struct checks *checks, const struct line *line, struct source *out)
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
            checks->awaited_line = 0;
            source_saw(out, &tizenrt_analyzer.tool);
            source_problem(out, PROBLEM_INCONCLUSIVE, line->number,
                           "the mem_leak check did not run; %s", refusals[i].remedy);
            return true;
        }
    }
    return false;
}

/* "Heap start = 0x60280a30 end = 0x6077fff0", then "ERROR: Heap corruption detected." */
static bool read_walk(struct checks *checks, const struct line *line, int64_t boot,
                      struct source *out)
{
    str rest = line->text;

    if (pattern_find(&rest, "Heap start = 0x%x end = 0x", &checks->walked_heap))
        return true;
    if (pattern_find(&rest, "No heap corruption detected%$")) {
        if (checks->walked_heap)
            source_saw(out, &tizenrt_analyzer.tool);
        checks->walked_heap = 0;
        return true;
    }
    if (!(pattern_find(&rest, "ERROR: Heap corruption detected") ||
          pattern_find(&rest, "ERROR: Heap node corruption detected")) ||
        mention_only(line->text, rest))
        return false;
    /* One walk can print this twice, and an assert walks the same heap again. */
    if (!checks->walked_heap ||
        map_add(&checks->seen, hash_int(~(uint64_t)boot, checks->walked_heap)))
        add_corruption("Heap corruption", "The walk over the heap met a damaged block.", 1,
                       line->number, boot, out);
    return true;
}

bool checks_read(struct checks *checks, const struct line *line, int64_t boot, struct source *out)
{
    bool has_leaks = read_leaks(checks, line, boot, out);

    return read_totals(checks, line, boot, out) || has_leaks || read_heading(checks, line, out) ||
           read_broken(checks, line, boot, out) || read_walk(checks, line, boot, out) ||
           read_refusal(checks, line, out) || read_promise(checks, line, out);
}

static void add_finding(const struct leak *it, const struct board *board, struct source *out)
{
    const struct tool *tool = &tizenrt_analyzer.tool;
    struct cause cause = {tool, KIND_LEAK, cause_seed(tool, KIND_LEAK, 1)};
    struct trace trace = {0};

    board_trace(board, it->owner, it->boot, &trace);

    const char *place = trace_attribute(&trace, NULL, &cause);
    struct stack stack = trace_stack(&trace, "Allocated at");
    if (place) {
        cause.title = text_format(&trace.arena, "Leak in %s", place);
        cause.stacks = &stack;
        cause.stack_count = 1;
    } else {
        cause.fingerprint =
            hash_int(hash_str(cause.fingerprint, str_of(it->heap)), (uint64_t)it->bytes);
        cause.title = text_format(&trace.arena, "Leak of %" PRId64 "-byte blocks in the %s%sheap",
                                  it->bytes, it->heap ? it->heap : "", it->heap ? " " : "");
        cause.advice = "Give --symbols to name the function, and to tell such leaks apart by it.";
    }
    cause.detail = text_format(&trace.arena,
                               "mem_leak found no pointer to the block at 0x%" PRIx64
                               ", which 0x%08" PRIx64 " allocated.",
                               it->address, it->owner);
    source_add(out, &(struct occurrence){cause, it->line, it->boot, 1, it->bytes,
                                         .adds = {{tizenrt_metric(TIZENRT_LEAKED), it->bytes}}});
    trace_release(&trace);
}

void checks_finish(struct checks *checks, const struct board *board, struct source *out)
{
    struct table *table = checks->leaks.count ? source_table(out, &leak_table, NULL) : NULL;

    VEC_EACH (const struct leak, it, &checks->leaks) {
        add_finding(it, board, out);
        TABLE_ROW(table, cell_text(it->heap), cell_text(address_text(it->address, &out->arena)),
                  cell_whole(it->bytes), cell_text(address_text(it->owner, &out->arena)),
                  cell_text(board_site(board, it->owner, it->boot, out)), cell_whole(it->pid),
                  cell_text(board_task(board, it->pid, it->boot)), cell_whole(it->line));
    }
    vec_release(&checks->leaks);
    map_release(&checks->seen);
}
