#include "analyzers/memscope/sites.h"

#include "analyzers/memscope/row.h"
#include "base/hash.h"
#include "base/pattern.h"

static str without_stand_in(str stack)
{
    str rest = stack;

    str_take_suffix(&rest, S("\n"));
    return str_eq(rest, S("NA")) || str_eq(rest, S("N/A")) ? (str){0} : stack;
}

unsigned sites_intern(struct sites *sites, struct site site)
{
    site.python_stack = without_stand_in(site.python_stack);
    site.c_stack = without_stand_in(site.c_stack);
    if (site.python_stack.len || site.c_stack.len)
        site.stack_hash = hash_str(hash_str(0, site.python_stack), site.c_stack);
    else if (!site.owner.len)
        return 0;

    uint64_t key = hash_str(site.stack_hash, site.owner);
    size_t index = map_get(&sites->index, key);
    if (index != MAP_ABSENT)
        return (unsigned)index;
    if (sites->list.count == MOST_SITES) {
        sites->is_full = true;
        return 0;
    }
    vec_push(&sites->list, (struct site){arena_str(&sites->arena, site.python_stack),
                                         arena_str(&sites->arena, site.c_stack),
                                         arena_str(&sites->arena, site.owner), site.stack_hash});
    map_put(&sites->index, key, sites->list.count);
    return (unsigned)sites->list.count;
}

struct site sites_at(const struct sites *sites, unsigned index)
{
    return index ? sites->list.items[index - 1] : (struct site){0};
}

/* "/srv/train/model.py(91): forward" */
static void add_python_frame(struct trace *trace, str text)
{
    str file, function, number;
    int64_t line = 0;

    if (str_cut_last(text, S("): "), &file, &function) &&
        str_cut_last(file, S("("), &file, &number) && number_take(&number, &line))
        trace_add(trace, function, file, line, S(""));
}

/* "/usr/lib/libtorch_npu.so(_ZN7c10_npu6mallocEm+0x1c) [0x7f3a1c2d]" */
static void add_c_frame(struct trace *trace, str text)
{
    str module, symbol = {0};

    if (!pattern_take(&text, "%s(%s)", &module, &symbol) && !pattern_take(&text, "%s [0x", &module))
        return;
    trace_add(trace, str_take_field(&symbol, '+'), S(""), 0, module);
}

const char *site_attribute(struct site site, const char *const *wrappers, struct trace *trace,
                           struct cause *cause)
{
    while (site.python_stack.len)
        add_python_frame(trace, field_unquoted(str_take_field(&site.python_stack, '\n')));
    for (bool has_python = trace->frames.count; !has_python && site.c_stack.len;)
        add_c_frame(trace, field_unquoted(str_take_field(&site.c_stack, '\n')));
    return trace_attribute(trace, wrappers, cause);
}

void sites_release(struct sites *sites)
{
    arena_release(&sites->arena);
    vec_release(&sites->list);
    map_release(&sites->index);
}
