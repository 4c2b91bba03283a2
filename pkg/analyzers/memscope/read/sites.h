/* Where blocks come from: stacks, owners and the names of operators, each kept once. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_READ_SITES_H
#define MEMGATE_ANALYZERS_MEMSCOPE_READ_SITES_H

#include "analyzers/common/trace.h"
#include "base/intern.h"

enum { RECENT_NAME_BITS = 8, SITE_BITS = 20, MOST_SITES = (1 << SITE_BITS) - 1 };

struct site {
    str python_stack, c_stack;
    const char *owner;   /* Clean, or NULL. */
    uint64_t stack_hash; /* 0 without a stack. */
};

/* Zero is empty. Sites and names count from 1; 0 stands for nothing known. */
struct sites {
    struct arena arena;
    VEC(struct site) list;
    struct map index;
    struct interned names;
    /* A few names come again and again, and this finds them without hashing all their bytes. */
    struct recent_name {
        uint32_t number, length;
    } recent_names[1 << RECENT_NAME_BITS];
    bool is_full; /* Some were dropped, as there were more than MOST_SITES. */
};

unsigned sites_add(struct sites *sites, str python_stack, str c_stack, str owner);
struct site sites_at(const struct sites *sites, unsigned number);
unsigned sites_add_name(struct sites *sites, str name);
/* Clean; NULL for 0. */
const char *sites_name(const struct sites *sites, unsigned number);
/*
 * Fills the trace, and attributes the cause to the site's stack as trace_attribute does. Python
 * frames say more than those of the framework's C++, so they are preferred.
 */
const char *site_attribute(struct site site, const char *const *wrappers, struct trace *trace,
                           struct cause *cause);
void sites_release(struct sites *sites);

#endif
