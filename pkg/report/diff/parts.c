#include "report/diff/parts.h"

#include "report/summary/phrases.h"

enum { SIZE_COLUMNS = 16 };
enum { MOST_PARTS = 8, PARTS_WITH_STACKS = 2, MOST_FRAMES = 6, LONGEST_NAME_BYTES = 200 };

/* A side on which the part is not listed has the most that it can have held there. */
struct part_change {
    const struct part *part;
    int64_t before, now;
    bool is_listed_before, is_listed_now;
};

struct part_changes {
    VEC(struct part_change) list;
};

void diff_add_indented(struct buf *out, str text, size_t indent)
{
    while (text.len) {
        buf_add_repeated(out, ' ', indent);
        buf_add(out, str_take_field(&text, '\n'));
        buf_add_char(out, '\n');
    }
}

static int64_t growth_of(const struct part_change *change)
{
    return number_add(change->now, -change->before);
}

static int largest_change_first(const void *left, const void *right)
{
    const struct part_change *a = left, *b = right;
    int64_t a_size = llabs(growth_of(a)), b_size = llabs(growth_of(b));

    return a_size != b_size ? COMPARE(b_size, a_size) : COMPARE(a->part->key, b->part->key);
}

/* A part that only crossed the line below which nothing is listed has not changed. */
static void keep_if_changed(struct part_changes *changes, struct part_change change)
{
    int64_t growth = growth_of(&change);

    if ((growth > 0 && change.is_listed_now) || (growth < 0 && change.is_listed_before))
        vec_push(&changes->list, change);
}

static struct part_changes compare_parts(const struct breakdown *before,
                                         const struct breakdown *now)
{
    struct part_changes changes = {0};
    struct map unpaired = {0};

    for (size_t i = 0; i < before->part_count; i++)
        map_put(&unpaired, before->parts[i].key, i);
    for (size_t i = 0; i < now->part_count; i++) {
        const struct part *part = &now->parts[i];
        size_t old = map_remove(&unpaired, part->key);
        int64_t bytes = old == MAP_ABSENT ? before->unlisted_bytes : before->parts[old].bytes;

        keep_if_changed(&changes,
                        (struct part_change){part, bytes, part->bytes, old != MAP_ABSENT, true});
    }
    for (size_t i = 0; i < before->part_count; i++) {
        const struct part *part = &before->parts[i];

        if (map_get(&unpaired, part->key) != MAP_ABSENT)
            keep_if_changed(&changes,
                            (struct part_change){part, part->bytes, now->unlisted_bytes, true});
    }
    map_release(&unpaired);
    vec_sort(&changes.list, largest_change_first);
    return changes;
}

static void add_side(struct buf *out, int64_t bytes, bool is_listed)
{
    if (!is_listed && !bytes)
        buf_add(out, S("none"));
    else
        buf_printf(out, "%s%s", is_listed ? "" : "at most ", units_bytes(bytes).text);
}

/* The callers say most, so a stack that must be short starts at the part's own frame. */
static void add_stack(struct buf *out, const struct part *part, size_t most_frames)
{
    const struct frame *blame = part_blame(part);
    struct stack stack = part->stack;
    struct buf lines = {0};

    if (blame && stack.frame_count > most_frames) {
        stack.frame_count -= (size_t)(blame - stack.frames);
        stack.frames = blame;
    }
    phrase_frames(&lines, &stack, NULL, most_frames);
    diff_add_indented(out, buf_str(&lines), SIZE_COLUMNS + 3);
    buf_release(&lines);
}

static void add_part(struct buf *out, const struct part_change *change, size_t most_frames)
{
    int64_t growth = growth_of(change);
    struct figure size = units_bytes(llabs(growth));

    buf_add_repeated(out, ' ', SIZE_COLUMNS - MIN(strlen(size.text), SIZE_COLUMNS));
    buf_printf(out, "%s%s  ", growth > 0 ? "+" : "−", size.text);
    phrase_shortened(out, change->part->name, LONGEST_NAME_BYTES);
    buf_add(out, S(": "));
    add_side(out, change->before, change->is_listed_before);
    buf_add(out, S(" → "));
    add_side(out, change->now, change->is_listed_now);
    buf_add_char(out, '\n');
    if (most_frames)
        add_stack(out, change->part, most_frames);
}

void diff_add_parts(struct buf *out, const struct breakdown_change *change, bool verbose)
{
    if (!change->before || change->now->use == BREAKDOWN_FLAME)
        return;

    struct part_changes changes = compare_parts(change->before, change->now);
    size_t count = changes.list.count, shown = verbose ? count : MIN(count, MOST_PARTS);
    if (count)
        buf_printf(out, "    by %s\n", change->now->by);
    for (size_t i = 0; i < shown; i++)
        add_part(out, &changes.list.items[i],
                 verbose                 ? SIZE_MAX
                 : i < PARTS_WITH_STACKS ? MOST_FRAMES
                                         : 0);
    if (shown < count)
        buf_printf(out, "      and %s more; --verbose lists them\n",
                   units_count((int64_t)(count - shown)).text);
    vec_release(&changes.list);
}
