#include "analyzers/memscope/read/sites.h"

#include "analyzers/memscope/read/attributes.h"
#include "base/hash.h"
#include "base/pattern.h"

static str without_stand_in(str stack)
{
    str rest = stack;

    str_take_suffix(&rest, S("\n"));
    return str_eq(rest, S("NA")) || str_eq(rest, S("N/A")) ? (str){0} : stack;
}

static unsigned within_limit(struct sites *sites, size_t number)
{
    sites->is_full |= number > MOST_SITES;
    return number > MOST_SITES ? 0 : (unsigned)number;
}

unsigned sites_add(struct sites *sites, str python_stack, str c_stack, str owner)
{
    python_stack = without_stand_in(python_stack);
    c_stack = without_stand_in(c_stack);

    bool has_stack = python_stack.len || c_stack.len;
    if (sites->is_full || (!has_stack && !owner.len))
        return 0;

    uint64_t stack_hash = has_stack ? hash_str(hash_str(0, python_stack), c_stack) : 0;
    size_t index = map_intern(&sites->index, hash_str(stack_hash, owner), sites->list.count);
    if (index == sites->list.count)
        vec_push(&sites->list,
                 (struct site){arena_str(&sites->arena, python_stack),
                               arena_str(&sites->arena, c_stack),
                               intern_text(&sites->names, &sites->arena, owner), stack_hash});
    return within_limit(sites, index + 1);
}

struct site sites_at(const struct sites *sites, unsigned number)
{
    return number ? sites->list.items[number - 1] : (struct site){0};
}

/* Names share their starts and ends, as "torch._ops.aten.mm.default" does, so this uses the middle
 * too. */
static size_t recent_slot(str name)
{
    uint64_t middle = (unsigned char)*name.ptr, end = (unsigned char)name.ptr[name.len - 1];

    if (name.len >= 2 * sizeof middle)
        memcpy(&middle, name.ptr + name.len - 2 * sizeof middle, sizeof middle);
    if (name.len >= sizeof end)
        memcpy(&end, name.ptr + name.len - sizeof end, sizeof end);
    return (size_t)((middle * 31 + end + name.len) * 0x9E3779B97F4A7C15U >>
                    (64 - RECENT_NAME_BITS));
}

unsigned sites_add_name(struct sites *sites, str name)
{
    if (sites->is_full || !name.len)
        return 0;

    struct recent_name *recent = &sites->recent_names[recent_slot(name)];
    if (recent->length == name.len &&
        !memcmp(sites_name(sites, recent->number), name.ptr, name.len))
        return recent->number;

    unsigned number = within_limit(sites, intern_index(&sites->names, &sites->arena, name) + 1);
    if (number)
        *recent = (struct recent_name){number, (uint32_t)strlen(sites_name(sites, number))};
    return number;
}

const char *sites_name(const struct sites *sites, unsigned number)
{
    return number ? sites->names.texts.items[number - 1] : NULL;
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
    intern_release(&sites->names);
}
