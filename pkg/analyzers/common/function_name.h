/* Function names without the parts that change from one build, compiler or tool to the next. */
#ifndef MEMGATE_ANALYZERS_COMMON_FUNCTION_NAME_H
#define MEMGATE_ANALYZERS_COMMON_FUNCTION_NAME_H

#include "base/arena.h"

/* Both are terminated, and empty for a stand-in such as "???" or an address. */
struct function_name {
    str scoped; /* "net::Parser::parse" */
    str bare;   /* "parse": all that debug information says of an inlined function. */
};

/*
 * Drops return types, arguments, templates, offsets, symbol versions, clone suffixes, Rust hashes
 * and the numbers of lambdas and tests. The result lives in `arena`.
 */
struct function_name function_name_of(struct arena *arena, str symbol);

/* Each takes such a word from the end of a name, in any letter case: "malloc" of "yaml_malloc". */
bool function_take_allocator(str *name);
bool function_take_free(str *name);

#endif
