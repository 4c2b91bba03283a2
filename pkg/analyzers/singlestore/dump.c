#include "analyzers/singlestore/dump.h"

#include "analyzers/singlestore/singlestore.h"

/* Sizes are printed in tenths of a megabyte, so a sum of them is this far off at most. */
#define ROUNDING_BYTES (MIB * 6 / 10)

static const struct node {
    str name;
    int depth;
    bool may_be_outside; /* Sources disagree on whether its parent includes it. */
} tree[TREE_NODE_COUNT] = {
    {S_INIT("Total_server_memory"), 0},
    {S_INIT("Alloc_thread_stacks"), 1},
    {S_INIT("Malloc_active_memory"), 1},
    {S_INIT("Buffer_manager_memory"), 1},
    {S_INIT("Buffer_manager_cached_memory"), 2},
    {S_INIT("Alloc_query_execution"), 2},
    {S_INIT("Alloc_table_memory"), 2},
    {S_INIT("Alloc_skiplist_tower"), 3},
    {S_INIT("Alloc_variable"), 3},
    {S_INIT("Alloc_large_variable"), 3, true},
    {S_INIT("Alloc_table_primary"), 3},
    {S_INIT("Alloc_deleted_version"), 3},
    {S_INIT("Alloc_internal_key_node"), 3},
    {S_INIT("Alloc_hash_buckets"), 3, true},
    {S_INIT("Alloc_table_autostats"), 3},
    {S_INIT("Total_io_pool_memory"), 1},
    {S_INIT("Alloc_replication_large"), 1},
    {S_INIT("Alloc_durability_large"), 1},
    {S_INIT("Alloc_mmap_memory"), 1},
    {S_INIT("Alloc_compiled_unit_sections"), 1},
    {S_INIT("Alloc_object_code_images"), 1},
    {S_INIT("Alloc_unit_ifn_thunks"), 1},
    {S_INIT("Alloc_unit_images"), 1},
};

const char *tree_node_name(size_t node)
{
    return tree[node].name.ptr;
}

size_t tree_node_named(str name)
{
    size_t node = 0;

    while (node < TREE_NODE_COUNT && !str_eq(name, tree[node].name))
        node++;
    return node;
}

/* The node after all that lies below this one: its next sibling, if it has one. */
static size_t end_of(size_t node)
{
    size_t end = node + 1;

    while (end < TREE_NODE_COUNT && tree[end].depth > tree[node].depth)
        end++;
    return end;
}

static int64_t size_of(const struct reading *reading)
{
    return reading->bytes;
}

static int64_t change_of(const struct reading *reading)
{
    return reading->change_bytes;
}

static const struct reading *top_leaf(const struct dump *dump,
                                      int64_t (*measure)(const struct reading *))
{
    const struct reading *top = NULL;

    for (size_t i = 0; i < TREE_NODE_COUNT + dump->others.count; i++) {
        bool is_node = i < TREE_NODE_COUNT;
        const struct reading *it =
            is_node ? &dump->nodes[i] : &dump->others.items[i - TREE_NODE_COUNT];
        bool is_leaf = is_node ? end_of(i) == i + 1 : str_starts(str_of(it->name), S("Alloc_"));

        if (it->name && is_leaf && measure(it) > (top ? measure(top) : 0))
            top = it;
    }
    return top;
}

const struct reading *dump_largest(const struct dump *dump)
{
    return top_leaf(dump, size_of);
}

const struct reading *dump_grew_most(const struct dump *dump)
{
    return top_leaf(dump, change_of);
}

static bool has_size(const struct reading *reading)
{
    return reading->name && reading->bytes != NUMBER_NONE;
}

/* The children of a missing child stand in for it. */
static int64_t sum_of_children(const struct dump *dump, size_t parent)
{
    int64_t sum = 0;

    for (size_t child = parent + 1, end = end_of(parent); child < end; child = end_of(child)) {
        const struct reading *it = &dump->nodes[child];

        sum = number_add(sum, has_size(it) ? it->bytes : sum_of_children(dump, child));
    }
    return sum;
}

struct balance {
    int64_t rest_bytes;
    uint32_t outside; /* A bit for each child that the parent turns out not to include. */
};

/* Where children exceed their parent, tries each choice of the doubtful ones as lying outside. */
static struct balance balance_of(const struct dump *dump, size_t parent)
{
    struct balance whole = {number_add(dump->nodes[parent].bytes, -sum_of_children(dump, parent))};
    struct balance best = whole;
    uint32_t doubtful = 0;

    if (whole.rest_bytes >= -ROUNDING_BYTES)
        return whole;
    for (size_t child = parent + 1, end = end_of(parent); child < end; child = end_of(child))
        doubtful |= (uint32_t)(tree[child].may_be_outside && has_size(&dump->nodes[child]))
                    << child;
    for (uint32_t choice = doubtful; choice; choice = (choice - 1) & doubtful) {
        int64_t rest = whole.rest_bytes;

        for (uint32_t bits = choice; bits; bits &= bits - 1)
            rest = number_add(rest, dump->nodes[__builtin_ctz(bits)].bytes);
        if (rest >= -ROUNDING_BYTES && (!best.outside || rest < best.rest_bytes))
            best = (struct balance){rest, choice};
    }
    return best;
}

static bool has_any_below(const struct dump *dump, size_t parent)
{
    for (size_t node = parent + 1, end = end_of(parent); node < end; node++) {
        if (dump->nodes[node].name)
            return true;
    }
    return false;
}

static void add_subtree(const struct dump *dump, size_t node, bool is_outside, struct table *table)
{
    const struct reading *it = &dump->nodes[node];
    struct balance balance = {0};
    size_t end = end_of(node);
    const char *note = !it->name    ? "not found"
                       : is_outside ? "NOT included in Alloc_table_memory"
                                    : NULL;

    TABLE_ROW(table, cell_text(tree_node_name(node)),
              cell_whole(it->name ? it->bytes : NUMBER_NONE),
              cell_whole(it->name ? it->change_bytes : NUMBER_NONE), cell_text(it->logged),
              cell_whole(tree[node].depth), cell_text(note));

    bool has_children = has_any_below(dump, node);
    if (!has_children && !it->name)
        return;
    if (has_children && has_size(it))
        balance = balance_of(dump, node);
    for (size_t child = node + 1; child < end; child = end_of(child))
        add_subtree(dump, child, balance.outside >> child & 1, table);
    if (balance.rest_bytes > ROUNDING_BYTES || balance.rest_bytes < -ROUNDING_BYTES)
        TABLE_ROW(table, cell_text(UNEXPLAINED), cell_whole(balance.rest_bytes), {0}, {0},
                  cell_whole(tree[node].depth + 1));
}

void dump_fill_tree(const struct dump *dump, struct table *table)
{
    enum { PARENT_COUNT = 3 };

    vec_reserve(&table->cells, (TREE_NODE_COUNT + PARENT_COUNT) * table->kind->column_count);
    add_subtree(dump, TREE_ROOT, false, table);
}

void dump_fill_others(const struct dump *dump, struct table *table)
{
    vec_reserve(&table->cells, dump->others.count * table->kind->column_count);
    VEC_EACH (const struct reading, it, &dump->others)
        TABLE_ROW(table, cell_text(it->name), cell_whole(it->bytes), cell_whole(it->change_bytes),
                  cell_text(it->logged));
}
