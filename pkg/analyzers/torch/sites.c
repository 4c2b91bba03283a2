#include "analyzers/torch/sites.h"

#include "base/hash.h"

struct stack_site {
    size_t start, count; /* In `frames`. */
    bool is_in_backward_pass;
};

static str text_in(const struct stack_sites *sites, struct pickle_value frame, enum word key)
{
    return pickle_text(sites->pickle, pickle_get(sites->pickle, frame, key));
}

static int64_t line_of(const struct stack_sites *sites, struct pickle_value frame)
{
    return MAX(pickle_number(pickle_get(sites->pickle, frame, WORD_LINE)), 0);
}

/* "train.py", "<frozen runpy>" or "<stdin>" */
static bool is_python(const struct stack_sites *sites, struct pickle_value frame)
{
    str file = text_in(sites, frame, WORD_FILENAME);

    return str_ends(file, S(".py")) || (str_starts(file, S("<")) && line_of(sites, frame));
}

/* Without a line, a frame's name is only that of the nearest symbol. Autograd's nodes have theirs.
 */
static bool is_telling_native(const struct stack_sites *sites, struct pickle_value frame)
{
    str name = text_in(sites, frame, WORD_NAME);

    return line_of(sites, frame) || (str_starts(name, S("torch::autograd::generated::")) &&
                                     str_contains(name, S("::apply(")));
}

static void keep_frames(struct stack_sites *sites,
                        bool (*is_kept)(const struct stack_sites *, struct pickle_value))
{
    VEC_EACH (const uint32_t, item, &sites->items.list) {
        if (is_kept(sites, pickle_item(sites->pickle, *item)))
            vec_push(&sites->frames, pickle_item(sites->pickle, *item));
    }
}

/* The backward pass runs on threads of its own, whose stacks never reach the user's code. */
static bool is_in_backward_pass(const struct stack_sites *sites)
{
    VEC_EACH (const uint32_t, item, &sites->items.list) {
        if (str_starts(text_in(sites, pickle_item(sites->pickle, *item), WORD_NAME),
                       S("torch::autograd::Engine::")))
            return true;
    }
    return false;
}

static uint64_t hash_of(const struct stack_sites *sites, struct stack_site site)
{
    static const enum word keys[] = {WORD_NAME, WORD_FILENAME, WORD_LINE};
    uint64_t hash = site.is_in_backward_pass;

    for (size_t i = site.start; i < site.start + site.count; i++) {
        for (size_t key = 0; key < COUNT_OF(keys); key++)
            hash =
                hash_int(hash, pickle_get(sites->pickle, sites->frames.items[i], keys[key]).bits);
    }
    return hash;
}

static size_t add_site(struct stack_sites *sites, struct pickle_value frames)
{
    struct stack_site site = {sites->frames.count};

    pickle_list(sites->pickle, frames, &sites->items);
    keep_frames(sites, is_python);
    if (sites->frames.count == site.start) {
        keep_frames(sites, is_telling_native);
        site.is_in_backward_pass = is_in_backward_pass(sites);
    }
    site.count = sites->frames.count - site.start;
    if (!site.count && !site.is_in_backward_pass)
        return 0;

    size_t index = map_intern(&sites->by_content, hash_of(sites, site), sites->list.count);
    if (index == sites->list.count)
        vec_push(&sites->list, site);
    else
        sites->frames.count = site.start;
    return index + 1;
}

uint32_t stack_sites_number(struct stack_sites *sites, struct pickle_value frames)
{
    uint32_t list = pickle_list_number(sites->pickle, frames);
    size_t number = list ? map_get(&sites->by_list, list) : 0;

    if (number == MAP_ABSENT)
        map_put(&sites->by_list, list, number = add_site(sites, frames));
    return (uint32_t)number;
}

size_t stack_sites_trace(const struct stack_sites *sites, uint32_t number, struct trace *trace)
{
    struct stack_site site = number ? sites->list.items[number - 1] : (struct stack_site){0};

    for (size_t i = site.start; i < site.start + site.count; i++) {
        struct pickle_value frame = sites->frames.items[i];
        int64_t line = line_of(sites, frame);

        trace_add(trace, text_in(sites, frame, WORD_NAME),
                  line ? text_in(sites, frame, WORD_FILENAME) : S(""), line, S(""));
    }
    if (site.is_in_backward_pass)
        trace_add(trace, S(""), S(""), 0, S("the backward pass"));
    return site.count;
}

void stack_sites_release(struct stack_sites *sites)
{
    vec_release(&sites->list);
    vec_release(&sites->frames);
    map_release(&sites->by_content);
    map_release(&sites->by_list);
    vec_release(&sites->items.list);
}
