#include "report/page/charts.h"

#include "base/hash.h"
#include "report/page/svg.h"
#include "report/summary/phrases.h"

enum { ROW = 20, DEEPEST = 40, MOST_BOXES = 600, MOST_LISTED = 30, LONGEST_NAME = 120 };
#define NARROWEST_PERCENT 0.4

enum shade { SHADE_GREW_MUCH, SHADE_GREW, SHADE_SAME, SHADE_SHRANK, SHADE_ALONE, SHADE_COUNT };

/* Light enough for dark text, in either theme. */
static const char *const shade_colours[SHADE_COUNT] = {"#f4877e", "#f9cdc4", "#d9dde4", "#a9cdf5",
                                                       "#f7d698"};

struct flame_node {
    const char *name;
    size_t parent;
    int depth;
    int64_t bytes, before;
    double x, next_child_x;
};

/* A node follows its parent. The first is the root. */
struct flame {
    VEC(struct flame_node) nodes;
    struct map index;
    bool has_baseline, is_unproven;
};

static size_t add_to_child(struct flame *flame, size_t parent, const char *name, int64_t bytes,
                           int64_t before)
{
    size_t index = map_intern(&flame->index, hash_str(parent, str_of(name)), flame->nodes.count);
    int depth = flame->nodes.items[parent].depth + 1;

    if (index == flame->nodes.count)
        vec_push(&flame->nodes, (struct flame_node){name, parent, depth});

    struct flame_node *node = &flame->nodes.items[index];
    node->bytes = number_add(node->bytes, bytes);
    node->before = number_add(node->before, before);
    return index;
}

/* Of a part that the baseline did not list, only a bound is known, so it did not shrink. */
static int64_t bytes_before(const struct breakdown_change *change, size_t index)
{
    int64_t bytes = change->now->parts[index].bytes;

    if (!change->before)
        return bytes;
    return change->bytes_before[index] == change->before->unlisted_bytes
               ? MIN(bytes, change->bytes_before[index])
               : change->bytes_before[index];
}

/* A deep stack loses its outermost frames, which say least about the memory. */
static void add_part(struct flame *flame, const struct part *part, int64_t before)
{
    struct flame_node *root = flame->nodes.items;
    size_t node = 0;

    root->bytes = number_add(root->bytes, part->bytes);
    root->before = number_add(root->before, before);
    if (!part->stack.frame_count)
        add_to_child(flame, 0, part->name ? part->name : "?", part->bytes, before);
    if (part->stack.frame_count > DEEPEST)
        node = add_to_child(flame, 0, "(outer frames)", part->bytes, before);
    for (size_t i = MIN(part->stack.frame_count, DEEPEST); i--;) {
        const struct frame *frame = &part->stack.frames[i];
        const char *name = frame->function ? frame->function : frame->module;

        node = add_to_child(flame, node, name ? name : "?", part->bytes, before);
    }
}

static enum shade shade_of(const struct flame *flame, const struct flame_node *node)
{
    double share = ((double)node->bytes - (double)node->before) / (double)MAX(node->bytes, 1);

    if (!flame->has_baseline)
        return SHADE_ALONE;
    if (share > 0.01)
        return share > 0.2 ? SHADE_GREW_MUCH : SHADE_GREW;
    return share < -0.01 && !flame->is_unproven ? SHADE_SHRANK : SHADE_SAME;
}

/* Each box is an <svg> of its own, which clips its label without script. */
static void put_box(struct markup *html, const struct flame *flame, const struct flame_node *node,
                    double width)
{
    markup_open(html, "svg", NULL);
    markup_attribute_number(html, "x", node->x, 2, "%");
    markup_attributef(html, "y", "%d", node->depth * ROW);
    markup_attribute_number(html, "width", width - NARROWEST_PERCENT / 4, 2, "%");
    markup_attributef(html, "height", "%d", ROW - 1);
    phrase_shortened(&html->text, node->name, LONGEST_NAME);
    buf_printf(&html->text, ": %s", units_bytes(node->bytes).text);
    if (flame->has_baseline) {
        buf_add(&html->text, S(", "));
        phrase_change(&html->text, &run_metrics[METRIC_LEAKS], node->bytes, node->before,
                      flame->is_unproven);
    }
    markup_leaf(html, "title", NULL, NULL);
    svg_rectangle(html, (struct svg_box){0, 100, 0, ROW}, shade_colours[shade_of(flame, node)]);
    if (width > 2) {
        markup_open(html, "text", NULL);
        markup_attribute(html, "x", "4");
        markup_attribute(html, "y", "14");
        markup_attribute(html, "font-size", "12");
        markup_attribute(html, "fill", "#1b2230");
        /* In a narrower box, a phone would cut the size from its unit. */
        if (width > 25)
            buf_printf(&html->text, "%s · ", units_bytes(node->bytes).text);
        phrase_shortened(&html->text, node->name, LONGEST_NAME);
        markup_put(html);
        markup_close(html);
    }
    markup_close(html);
}

static double width_of(const struct flame *flame, const struct flame_node *node)
{
    return svg_percent((double)node->bytes, (double)flame->nodes.items->bytes);
}

static void put_boxes(struct markup *html, struct flame *flame)
{
    double narrowest = NARROWEST_PERCENT / 2;
    size_t count = SIZE_MAX;
    int deepest = 0;

    while (count > MOST_BOXES) {
        narrowest *= 2;
        count = 0;
        VEC_EACH (const struct flame_node, node, &flame->nodes)
            count += width_of(flame, node) >= narrowest;
    }
    VEC_EACH (const struct flame_node, node, &flame->nodes)
        deepest = width_of(flame, node) >= narrowest ? MAX(deepest, node->depth) : deepest;
    svg_open(html, "chart flame", (deepest + 1) * ROW, "Flame graph of the peak");
    VEC_EACH (struct flame_node, node, &flame->nodes) {
        struct flame_node *parent = &flame->nodes.items[node->parent];
        double width = width_of(flame, node);

        if (width < narrowest)
            continue;
        if (node->depth) {
            node->x = node->next_child_x = parent->next_child_x;
            parent->next_child_x += width;
        }
        put_box(html, flame, node, width);
    }
    markup_close(html);
}

static void put_legend(struct markup *html, const struct flame *flame)
{
    static const char *const names[SHADE_COUNT] = {"Much of it is new", "Grew", "Did not grow",
                                                   "Shrank", "No baseline to compare with"};

    markup_open(html, "p", "legend");
    for (enum shade shade = 0; shade < SHADE_COUNT; shade++) {
        if ((shade == SHADE_ALONE) != flame->has_baseline &&
            !(shade == SHADE_SHRANK && flame->is_unproven))
            svg_legend_entry(html, shade_colours[shade], false, names[shade]);
    }
    markup_close(html);
}

static void put_numbers(struct page *page, const struct breakdown_change *change, bool is_unproven)
{
    struct markup *html = &page->html;
    size_t shown = MIN(change->now->part_count, MOST_LISTED);

    markup_open(html, "details", "numbers");
    markup_leaf(html, "summary", NULL, "The numbers");
    page_open_table(page, "Stacks at the peak");
    page_heading(page, "Stack, from the innermost frame", false);
    page_heading(page, "Bytes", true);
    page_heading(page, change->before ? "Change" : "", true);
    page_open_body(page);
    for (size_t i = 0; i < shown; i++) {
        const struct part *part = &change->now->parts[i];
        int64_t before = change->before ? bytes_before(change, i) : NUMBER_NONE;

        page_open_row(page, NULL);
        phrase_shortened(&html->text, part->stack.frame_count ? NULL : part->name, LONGEST_NAME);
        for (size_t k = 0; k < MIN(part->stack.frame_count, 4); k++) {
            const char *function = part->stack.frames[k].function;

            buf_add(&html->text, k ? S(" ← ") : S(""));
            phrase_shortened(&html->text, function ? function : "?", LONGEST_NAME);
        }
        page_text_cell(page, "code", NULL);
        buf_add(&html->text, str_of(units_bytes(part->bytes).text));
        page_number_cell(page, (double)part->bytes);
        phrase_change(&html->text, &run_metrics[METRIC_LEAKS], part->bytes, before, is_unproven);
        page_number_cell(page, change->before ? (double)part->bytes - (double)before : 0);
        markup_close(html);
    }
    page_close_table(page);
    page_left_out(page, change->now->part_count - shown, "stack");
    markup_close(html);
}

void flame_draw(struct page *page, const struct breakdown_change *change, bool is_unproven)
{
    struct flame flame = {.has_baseline = change->before, .is_unproven = is_unproven};

    vec_push(&flame.nodes, (struct flame_node){"All"});
    for (size_t i = 0; i < change->now->part_count; i++)
        add_part(&flame, &change->now->parts[i], bytes_before(change, i));
    put_boxes(&page->html, &flame);
    put_legend(&page->html, &flame);
    put_numbers(page, change, is_unproven);
    vec_release(&flame.nodes);
    map_release(&flame.index);
}
