#include "analyzers/profile/massif.h"

#include "analyzers/common/peak.h"
#include "analyzers/common/timeline.h"
#include "base/pattern.h"

#define WHAT "massif profile"

/* Lines of other writers that may stand between two of a profile's. */
enum { PATIENCE = 100 };

/* The lines of a snapshot, in their order. */
enum field { NUMBER, TIME, HEAP, EXTRA, STACKS, TREE_KIND, TREE };
static const str field_names[] = {S_INIT("snapshot="),     S_INIT("time="),
                                  S_INIT("mem_heap_B="),   S_INIT("mem_heap_extra_B="),
                                  S_INIT("mem_stacks_B="), S_INIT("heap_tree=")};

struct snapshot {
    int64_t values[TREE_KIND];
    bool is_marked;  /* As the peak. */
    struct buf tree; /* Its lines. */
};

struct massif_profile {
    int64_t line;
    uint64_t origin;
    struct buf command;
    bool has_command;
    const char *unit;
    int patience;

    enum field next;
    int64_t snapshots, unread_nodes;
    bool has_begun_snapshot, is_damaged, has_gap;
    struct snapshot current, marked, largest_with_tree;
    int64_t last_heap_bytes, highest_heap_bytes;
    bool has_shrunk;
    struct timeline timeline;
};

/* " n2: 1048676 0x1092B8: load (g.cc:9)" leaves the label in *text. */
static bool take_node(str *text, int64_t *children, int64_t *bytes)
{
    str rest = str_trim_left(*text);

    if (!str_take(&rest, S("n")) || !number_take(&rest, children) || !str_take(&rest, S(": ")) ||
        !number_take(&rest, bytes) || !str_take(&rest, S(" ")))
        return false;
    *text = rest;
    return true;
}

static void swap(struct snapshot *a, struct snapshot *b)
{
    struct snapshot held = *a;

    *a = *b;
    *b = held;
}

static void end_snapshot(struct massif_profile *profile)
{
    struct snapshot *current = &profile->current;
    int64_t heap = current->values[HEAP];

    timeline_add(&profile->timeline, current->values[TIME], heap);
    profile->has_shrunk |= heap < profile->last_heap_bytes;
    profile->last_heap_bytes = heap;
    profile->highest_heap_bytes = MAX(profile->highest_heap_bytes, heap);
    if (current->is_marked)
        swap(current, &profile->marked);
    else if (current->tree.len && heap >= profile->largest_with_tree.values[HEAP])
        swap(current, &profile->largest_with_tree);
    current->tree.len = 0;
    profile->snapshots++;
    profile->next = NUMBER;
    profile->has_begun_snapshot = false;
}

static void read_tree_kind(struct massif_profile *profile, str kind)
{
    profile->current.is_marked = str_eq(kind, S("peak"));
    profile->unread_nodes = 1;
    if (str_eq(kind, S("empty")))
        end_snapshot(profile);
    else
        profile->next = TREE;
}

/* Returns false for a line that is not the profile's. */
static bool read_line(struct massif_profile *profile, str text)
{
    struct snapshot *current = &profile->current;
    str rest = text = str_trim(text);
    int64_t children, bytes;
    enum field field = NUMBER;

    if (take_node(&rest, &children, &bytes)) {
        profile->is_damaged |= profile->next != TREE;
        buf_add(&current->tree, text);
        buf_add_char(&current->tree, '\n');
        profile->unread_nodes = number_add(profile->unread_nodes - 1, children);
        if (!profile->unread_nodes && !profile->is_damaged)
            end_snapshot(profile);
        return true;
    }
    while (field < TREE && !str_take(&rest, field_names[field]))
        field++;
    if (field == TREE && !str_eq(text, S("#-----------")))
        return false;
    /* Outside a snapshot, "time=" is more likely some other program's. */
    if (field == TIME && !profile->has_begun_snapshot)
        return false;
    profile->has_begun_snapshot = true;
    if (field == TREE || !rest.len)
        return true;
    if (field == profile->next && field == TREE_KIND)
        read_tree_kind(profile, rest);
    else if (field == profile->next && number_take(&rest, &current->values[field]))
        profile->next++;
    else
        profile->is_damaged = true;
    /* A number that falls is of a second profile, which lost its header. */
    profile->is_damaged |= field == NUMBER && current->values[NUMBER] < profile->snapshots;
    profile->has_gap |= field == NUMBER && current->values[NUMBER] != profile->snapshots;
    return true;
}

/* The root is the allocator, and a node's children are its callers. */
static void add_breakdowns(const struct profile_context *context, const struct snapshot *snapshot,
                           int64_t peak_bytes, struct observation *observation)
{
    struct peak peak = profile_peak(context);
    VEC(uint32_t) path = {0};
    VEC(int64_t) unread = {0}; /* The children that the root and each node of the path still has. */
    int64_t children = 0, bytes = 0;
    double threshold = 0;

    for (str rest = buf_str(&snapshot->tree); rest.len;) {
        str label = str_take_field(&rest, '\n');

        take_node(&label, &children, &bytes);
        /* "in 3 places, all below massif's threshold (1.00%)" */
        bool is_folded = pattern_take(&label, "in %d place%s(%f", NULL, NULL, &threshold);
        if (unread.count) {
            --*vec_last(&unread);
            vec_push(&path, peak_valgrind_frame(&peak, label));
        }
        if (!children)
            peak_add(&peak, path.items, path.count, bytes, is_folded);
        vec_push(&unread, children);
        while (unread.count && !*vec_last(&unread))
            unread.count--;
        path.count = unread.count ? unread.count - 1 : 0;
    }

    const int64_t *values = snapshot->values;
    double total = (double)values[HEAP] + (double)values[EXTRA] + (double)values[STACKS];
    peak_add_unseen(&peak, peak_bytes - values[HEAP]);
    peak_report(&peak, observation, number_round(total * MAX(threshold, 0) / 100));
    vec_release(&path);
    vec_release(&unread);
}

/*
 * Massif marks a peak only just before memory shrinks, and only if it beats the last by 1%. So a
 * snapshot that is higher by more than that is a peak which it missed, such as one at exit.
 */
static void add_figures(const struct massif_profile *profile, const struct profile_context *context,
                        struct observation *observation)
{
    const struct snapshot *peak = &profile->marked;
    int64_t bytes = peak->values[HEAP];

    if (profile->highest_heap_bytes - bytes > bytes / 100) {
        bytes = profile->highest_heap_bytes;
        if (profile->largest_with_tree.values[HEAP] > peak->values[HEAP])
            peak = &profile->largest_with_tree;
    }
    if (str_contains(str_head(buf_str(&peak->tree), 80), S("(page allocation syscalls)")))
        observation->method = "massif --pages-as-heap";
    profile_measure(observation, PROFILE_PEAK_HEAP, bytes);
    add_breakdowns(context, peak, bytes, observation);
    profile_report_heap(&profile->timeline, observation, profile->unit, context->out);
}

static void report(const struct massif_profile *profile, const struct profile_context *context)
{
    struct observation *observation =
        profile_observe(context, "massif", buf_str(&profile->command), profile->line);
    /* The file has no end mark, but a heap that shrank has a marked peak somewhere. */
    bool lacks_peak = profile->has_shrunk && !profile->marked.is_marked;

    source_supersede(context->out, profile_command_key(observation));
    if (profile->snapshots)
        add_figures(profile, context, observation);
    if (profile->is_damaged)
        profile_report_damage(context->out, profile->line, WHAT, "a snapshot lacks a line");
    else if (profile->has_gap && !profile->marked.is_marked)
        profile_report_damage(context->out, profile->line, WHAT, "snapshots are missing");
    else if (profile->has_begun_snapshot || !profile->snapshots || lacks_peak)
        profile_report_cut(context->out, profile->line, WHAT);
    else if (profile->marked.is_marked) /* Else it never freed, or is cut between two snapshots. */
        observation->end = END_PASSED;
}

void massif_finish(struct massif *massif, const struct profile_context *context)
{
    struct massif_profile *profile = massif->open;

    if (!profile)
        return;
    /* Alone, "time_unit: ms" may be a line of any configuration. */
    if (profile->has_command || profile->snapshots)
        report(profile, context);
    buf_release(&profile->command);
    buf_release(&profile->current.tree);
    buf_release(&profile->marked.tree);
    buf_release(&profile->largest_with_tree.tree);
    free(profile);
    massif->open = NULL;
}

static const char *time_unit_of(str text)
{
    if (!str_take(&text, S("time_unit: ")))
        return NULL;
    return str_eq(text, S("i"))    ? "instructions"
           : str_eq(text, S("ms")) ? "ms"
           : str_eq(text, S("B"))  ? "bytes allocated and freed"
                                   : NULL;
}

bool massif_ends_in_header(str head)
{
    str rest;

    if (!str_starts(head, S("desc: ")) || !str_cut(head, S("\ncmd: "), NULL, &rest) ||
        head.len >= TEXT_LONGEST_BYTES)
        return false;
    str_take_field(&rest, '\n');
    return str_starts(S("time_unit: m"), rest);
}

static void begin_profile(struct massif *massif, const struct line *line, const char *unit)
{
    struct massif_profile *profile = massif->open = alloc_zeroed(1, sizeof *profile);
    str command = line->previous(line);

    profile->line = line->number;
    profile->origin = line->origin;
    profile->unit = unit;
    profile->patience = PATIENCE;
    profile->has_command = str_take(&command, S("cmd: "));
    if (profile->has_command)
        buf_set(&profile->command, command);
}

bool massif_read(struct massif *massif, const struct profile_context *context,
                 const struct line *line)
{
    const char *unit = line->triggers ? time_unit_of(str_trim(line->text)) : NULL;
    struct massif_profile *profile = massif->open;

    if (unit) {
        massif_finish(massif, context);
        if (!massif->is_xtree)
            begin_profile(massif, line, unit);
        massif->is_xtree = false;
    } else if (str_starts(line->text, S("desc: xtree."))) {
        massif->is_xtree = true;
    } else if (profile && line->origin == profile->origin && read_line(profile, line->text)) {
        profile->patience = PATIENCE;
    } else if (profile && !--profile->patience) {
        massif_finish(massif, context);
    }
    if (massif->open && massif->open->is_damaged)
        massif_finish(massif, context);
    return massif->open != NULL;
}
