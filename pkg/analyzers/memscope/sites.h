/* Where blocks come from: stacks, owners and the names of operators, each kept once. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_SITES_H
#define MEMGATE_ANALYZERS_MEMSCOPE_SITES_H

#include "analyzers/common/trace.h"

enum { SITE_BITS = 20, MOST_SITES = (1 << SITE_BITS) - 1 };

/* The name of an operator or kernel is a site with only an `owner`. */
struct site {
    str python_stack, c_stack, owner;
    uint64_t stack_hash; /* 0 without a stack. */
};

/* Zero is empty. Site 0 is the one of which nothing is known. */
struct sites {
    struct arena arena;
    VEC(struct site) list;
    struct map index;
    bool is_full;
};

unsigned sites_intern(struct sites *sites, struct site site);
struct site sites_at(const struct sites *sites, unsigned index);
/*
 * Fills the trace, and attributes the cause to the site's stack as trace_attribute does. Python
 * frames say more than those of the framework's C++, so they are preferred.
 */
const char *site_attribute(struct site site, const char *const *wrappers, struct trace *trace,
                           struct cause *cause);
void sites_release(struct sites *sites);

#endif
