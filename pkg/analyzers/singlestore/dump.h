/* An allocator dump, and the tree that its rows form. */
#ifndef MEMGATE_ANALYZERS_SINGLESTORE_DUMP_H
#define MEMGATE_ANALYZERS_SINGLESTORE_DUMP_H

#include "model/table.h"

/* Nodes are numbered from the root, in the order in which they are shown. */
enum { TREE_ROOT, TREE_NODE_COUNT = 23 };

struct reading {
    const char *name, *logged; /* Clean. NULL if the dump lacks this row. */
    int64_t bytes, change_bytes;
};

/* Zero is empty. */
struct dump {
    struct reading nodes[TREE_NODE_COUNT];
    size_t node_count;
    VEC(struct reading) others;
};

const char *tree_node_name(size_t node);
/* The node of this name, or TREE_NODE_COUNT. */
size_t tree_node_named(str name);

/* Of the allocators that have no children. Each returns NULL if there is none. */
const struct reading *dump_largest(const struct dump *dump);
const struct reading *dump_grew_most(const struct dump *dump);
void dump_fill_tree(const struct dump *dump, struct table *table);
void dump_fill_others(const struct dump *dump, struct table *table);

#endif
