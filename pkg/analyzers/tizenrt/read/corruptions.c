#include "analyzers/tizenrt/read/errors.h"

#include <inttypes.h>

#include "analyzers/common/mention.h"
#include "analyzers/tizenrt/metrics.h"
#include "base/hash.h"
#include "base/pattern.h"

enum { MOST_NODES = 6, MOST_FEATURED_TABLES = 5 };

enum node_role { NODE_SECOND_BEFORE, NODE_BEFORE, NODE_DAMAGED, NODE_AFTER, NODE_ROLE_COUNT };

static const char *const role_names[NODE_ROLE_COUNT] = {"two before", "before", "damaged", "after"};

struct heap_node {
    enum node_role role;
    uint64_t address, owner;
    int64_t bytes, preceding_bytes, pid; /* Or NUMBER_NONE. A stack has its task's PID, negated. */
    const char *state, *task;            /* Or NULL. */
};

struct corruption {
    int64_t line, boot;
    struct heap_node nodes[MOST_NODES];
    size_t node_count;
};

static const struct table_kind node_table = {
    "tizenrt.damaged_nodes", "TizenRT damaged nodes",
    "A damaged node and its neighbours. Its own sizes and owner may have been overwritten.",
    CHART_NONE,
    COLUMNS({"Node"}, {"Address", COLUMN_CODE}, {"State"}, {"Size", COLUMN_BYTES},
            {"Preceding size", COLUMN_BYTES}, {"PID", COLUMN_ID}, {"Task"}, {"Owner", COLUMN_CODE},
            {"Function", COLUMN_CODE})};

/* One walk can report twice, and an assertion walks the same heap again. */
static void begin_corruption(struct corruptions *corruptions, uint64_t heap, int64_t line,
                             struct board *board)
{
    board_explain_crash(board);
    if (heap && !map_add(&corruptions->seen, hash_int((uint64_t)board->boot, heap)))
        return;
    vec_push(&corruptions->list, (struct corruption){line, board->boot});
    corruptions->is_open = true;
}

/* "Heap start = 0x60280a30 end = 0x6077fff0", then "ERROR: Heap corruption detected." */
static bool read_walk(struct corruptions *corruptions, const struct line *line, struct board *board,
                      struct source *out)
{
    str rest = line->text;

    if (pattern_find(&rest, "Heap start = 0x%x end = 0x", &corruptions->walked_heap)) {
        corruptions->is_open = corruptions->is_backward = false;
        return true;
    }
    if (pattern_find(&rest, "No heap corruption detected%$")) {
        if (corruptions->walked_heap)
            board_saw(board, line->number, out);
        corruptions->walked_heap = 0;
        return true;
    }

    bool is_backward = pattern_find(&rest, "ERROR: Backward traversal of heap");
    bool is_free_node = pattern_find(&rest, "Corrupted free node %x%$", NULL);
    if (!(is_backward || is_free_node || pattern_find(&rest, "ERROR: Heap corruption detected") ||
          pattern_find(&rest, "ERROR: Heap node corruption detected")) ||
        mention_only(line->text, rest))
        return false;
    corruptions->is_backward = is_backward;
    if (!is_backward || !corruptions->is_open)
        begin_corruption(corruptions, is_free_node ? 0 : corruptions->walked_heap, line->number,
                         board);
    return true;
}

static enum node_role role_of(str label, bool is_backward)
{
    if (str_ends(label, S("PREV TO PREV")))
        return NODE_SECOND_BEFORE;
    if (str_ends(label, S("PREV")) || str_ends(label, S("OVERFLOWED")))
        return is_backward ? NODE_AFTER : NODE_BEFORE;
    return str_ends(label, S("NEXT")) ? NODE_AFTER : NODE_DAMAGED;
}

/*
 * "PREV NODE: addr = 0x60282030, type = A, size = 512, preceding size = 4112". Until the end of
 * 2022 it had no commas, and either the type or the preceding size.
 */
static bool read_node(struct corruption *corruption, str text, bool is_backward)
{
    struct heap_node node = {.bytes = NUMBER_NONE, NUMBER_NONE, NUMBER_NONE};
    str label;

    if (!str_cut(text, S(" NODE: addr = 0x"), &label, &text) || str_ends(label, S(" HEAP")) ||
        !pattern_take(&text, "%x", &node.address) || corruption->node_count == MOST_NODES)
        return false;
    node.role = role_of(label, is_backward);
    node.state = str_contains(text, S("type = A"))   ? "allocated"
                 : str_contains(text, S("type = F")) ? "free"
                                                     : NULL;
    pattern_find(&text, "size = %d", &node.bytes);
    pattern_find(&text, "preceding size = %d", &node.preceding_bytes);
    corruption->nodes[corruption->node_count++] = node;
    return true;
}

/* "PREV NODE owner pid = -4 (wifi's stack), allocated by code at addr = 0x0e001017" */
static bool read_owner(struct heap_node *node, str text, struct source *out)
{
    int64_t pid;
    str task;

    if (node->owner || !pattern_find(&text, "owner pid = %d%s, allocated by code at addr = 0x%x",
                                     &pid, &task, &node->owner))
        return false;
    node->pid = pid;
    if (str_take(&task, S(" (")) && str_take_suffix(&task, S(")")))
        node->task = source_text(out, task);
    return true;
}

bool corruptions_read(struct corruptions *corruptions, const struct line *line, struct board *board,
                      struct source *out)
{
    if (read_walk(corruptions, line, board, out))
        return true;
    if (!corruptions->is_open)
        return false;

    struct corruption *last = vec_last(&corruptions->list);
    if (read_node(last, line->text, corruptions->is_backward))
        return true;

    struct heap_node *node = last->node_count ? &last->nodes[last->node_count - 1] : NULL;
    if (!node || !read_owner(node, line->text, out))
        return false;
    /* Further on, a header may have been overwritten. */
    if (node == last->nodes && node->role == NODE_BEFORE && node->state && *node->state == 'a')
        code_map_note_call(&board->code, node->owner, last->boot, true);
    return true;
}

/* The first that was printed, or NULL. */
static const struct heap_node *node_with(const struct corruption *corruption, enum node_role role)
{
    for (size_t i = 0; i < corruption->node_count; i++) {
        if (corruption->nodes[i].role == role)
            return &corruption->nodes[i];
    }
    return NULL;
}

static void describe(struct buf *text, const struct corruption *corruption)
{
    const struct heap_node *damaged = node_with(corruption, NODE_DAMAGED);
    const struct heap_node *before = node_with(corruption, NODE_BEFORE);

    if (damaged)
        buf_printf(text, "The header of the node at 0x%08" PRIx64 " is damaged.", damaged->address);
    else
        buf_add(text, S("The walk over the heap met a damaged node."));
    if (!before)
        return;
    buf_printf(text, " Before it lies the %s node at 0x%08" PRIx64,
               before->state ? before->state : "heap", before->address);
    if (before->bytes != NUMBER_NONE)
        buf_printf(text, ", of %s", units_bytes(before->bytes).text);
    if (before->owner)
        buf_printf(text, ", which 0x%08" PRIx64 " allocated", before->owner);
    if (before->task)
        buf_printf(text, " for %s", before->task);
    buf_add_char(text, '.');
}

/* The damaged node's own owner may be overwritten, and the node before it is the likely writer. */
static void add_finding(const struct corruption *corruption, struct board *board,
                        struct source *out)
{
    const struct heap_node *before = node_with(corruption, NODE_BEFORE);
    struct cause cause = board_cause(board, KIND_ERROR, "Heap corruption");
    struct trace trace = {0};
    struct buf detail = {0};

    cause.title = "Heap corruption";
    cause.advice = "Something wrote past its block. To see whose block that was, build with "
                   "CONFIG_DEBUG_MM_HEAPINFO and capture the whole report.";
    if (before && before->owner) {
        code_map_trace(&board->code, before->owner, corruption->boot, &trace);

        const char *place = trace_attribute(&trace, NULL, &cause);
        if (!place)
            cause.fingerprint = before->task ? hash_str(cause.fingerprint, str_of(before->task))
                                             : hash_int(cause.fingerprint, (uint64_t)before->bytes);
        if (place || before->task)
            cause.title = text_format(&trace.arena, "Heap corruption after a block of %s",
                                      place ? place : before->task);
        cause.advice = text_format(&trace.arena,
                                   "Look for a write past the end of the block before the damaged "
                                   "node, or into it after it was freed.%s%s",
                                   place ? "" : " ", place ? "" : code_map_advice(&board->code));
    }

    struct stack stack = trace_stack(&trace, "The block before it was allocated at");
    describe(&detail, corruption);
    cause.detail = buf_cstr(&detail);
    cause.stacks = &stack;
    cause.stack_count = stack.frame_count > 0;
    board_add(board,
              (struct occurrence){cause, corruption->line, corruption->boot, 1,
                                  .adds = {{&tizenrt_metrics[TIZENRT_CORRUPTIONS], 1}},
                                  .is_fatal = true},
              out);
    buf_release(&detail);
    trace_release(&trace);
}

/* The walk from the heap's end often stops at the same node. */
static bool was_listed(const struct corruption *corruption, const struct heap_node *node)
{
    const struct heap_node *first = corruption->nodes;

    while (first->address != node->address)
        first++;
    return first != node;
}

static void add_table(const struct corruption *corruption, size_t number, struct board *board,
                      struct source *out)
{
    struct table *table =
        source_table(out, &node_table, source_format(out, "Corruption %zu", number));

    table->line = corruption->line;
    table->repeat = number > MOST_FEATURED_TABLES;
    for (size_t i = 0; i < corruption->node_count; i++) {
        const struct heap_node *node = &corruption->nodes[i];

        if (was_listed(corruption, node))
            continue;
        TABLE_ROW(table, cell_text(role_names[node->role]),
                  cell_text(address_text(node->address, &out->arena)), cell_text(node->state),
                  cell_whole(node->bytes), cell_whole(node->preceding_bytes),
                  cell_whole(node->pid == NUMBER_NONE ? NUMBER_NONE : llabs(node->pid)),
                  cell_text(node->task),
                  cell_text(node->owner ? address_text(node->owner, &out->arena) : NULL),
                  cell_text(code_map_site(&board->code, node->owner, corruption->boot, out).text));
    }
}

void corruptions_finish(struct corruptions *corruptions, struct board *board, struct source *out)
{
    size_t count = 0;

    VEC_EACH (const struct corruption, corruption, &corruptions->list) {
        const struct heap_node *damaged = node_with(corruption, NODE_DAMAGED);

        /* mm_free asserts at a damaged node, and the assertion's walk meets it again. */
        if (damaged &&
            !map_add(&corruptions->seen, hash_int(~(uint64_t)corruption->boot, damaged->address)))
            continue;
        add_finding(corruption, board, out);
        count++;
        if (corruption->node_count)
            add_table(corruption, count, board, out);
    }
    vec_release(&corruptions->list);
    map_release(&corruptions->seen);
}
