/* Where blocks come from: a snapshot's stacks without PyTorch's C++ frames, each kept once. */
#ifndef MEMGATE_ANALYZERS_TORCH_SITES_H
#define MEMGATE_ANALYZERS_TORCH_SITES_H

#include "analyzers/common/trace.h"
#include "analyzers/torch/snapshot.h"

/* Start from {pickle}. Sites count from 1; 0 stands for no stack. */
struct stack_sites {
    const struct pickle *pickle;
    VEC(struct stack_site) list;
    VEC(struct pickle_value) frames;
    struct map by_content, by_list;
    struct pickle_items items;
};

uint32_t stack_sites_number(struct stack_sites *sites, struct pickle_value frames);
/* Returns the number of its frames. */
size_t stack_sites_trace(const struct stack_sites *sites, uint32_t number, struct trace *trace);
void stack_sites_release(struct stack_sites *sites);

#endif
