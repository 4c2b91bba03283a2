#include "analyzers/common/peak.h"

#include <inttypes.h>

#include "analyzers/common/frame_role.h"
#include "analyzers/common/valgrind_frame.h"
#include "base/hash.h"

enum { MOST_FUNCTIONS = 200, MOST_STACKS = 300, MOST_FOLDED_FUNCTIONS = 100 };
/* The keys of parts that are no function. Baselines store them. */
enum { KEY_NO_PROJECT = 1, KEY_FOLDED, KEY_OTHER_STACKS, KEY_UNSEEN };

#define OTHER_STACKS "other stacks"

struct peak_frame {
    struct frame frame;
    enum frame_role role;
    uint64_t key;      /* As a fingerprint has it, so without the line. */
    const char *place; /* The function without arguments and templates, or else the module. */
};

struct peak_stack {
    size_t start, depth; /* In `paths`. */
    int64_t bytes;
    uint64_t function_key;
    uint32_t blamed;
};

/* Stacks of one key. */
struct peak_group {
    uint64_t key;
    int64_t bytes;
    struct peak_stack largest;
};

static const char *keep(struct peak *peak, const char *text)
{
    return text ? arena_str(&peak->arena, str_of(text)).ptr : NULL;
}

/*
 * dhat-rs shortens paths, so only the name shows Rust's own code in "<u8 as alloc::vec::Spec>::f".
 * A project cannot implement such a trait for a type that is not its own.
 */
static bool is_rust_library(str function)
{
    str type, trait;

    if (!str_take(&function, S("<")) || !str_cut(function, S(" as "), &type, &trait))
        return false;
    return str_starts(type, S("dhat::")) ||
           (!str_contains(type, S("::")) &&
            (str_starts(trait, S("alloc::")) || str_starts(trait, S("core::")) ||
             str_starts(trait, S("std::"))));
}

static enum frame_role role_of(const struct frame *frame, struct function_name name,
                               const char *const *wrappers)
{
    enum frame_role role = frame_role_of(frame, name, wrappers);
    str file = str_of(frame->file);

    if (is_rust_library(str_of(frame->function)))
        return MIN(role, FRAME_RUNTIME);
    /* The templates of an installed library are compiled into the project, but are not its code. */
    if (str_starts(file, S("/usr/include/")) || str_starts(file, S("/usr/local/include/")))
        return MIN(role, FRAME_LIBRARY);
    /* Each of these stacks allocates, so a wrapper needs no other proof than its name. */
    return function_take_allocator(&name.bare) ? MIN(role, FRAME_ALLOCATOR) : role;
}

static struct peak_frame examine(struct peak *peak)
{
    const char *const *wrappers = peak->wrappers;
    const struct frame *frame = peak->trace.frames.items;
    struct function_name name = function_name_of(&peak->trace.arena, str_of(frame->function));
    struct cause cause = {0};
    /* Without the wrappers, so that naming one in the policy changes no other key. */
    const char *place = trace_attribute(&peak->trace, NULL, &cause);

    return (struct peak_frame){
        {keep(peak, frame->function), keep(peak, frame->file), keep(peak, frame->module),
         frame->line},
        role_of(frame, name, wrappers),
        cause.fingerprint,
        keep(peak, place),
    };
}

uint32_t peak_frame(struct peak *peak, str function, str file, int64_t line, str module)
{
    uint64_t hash = hash_str(hash_str(hash_str((uint64_t)line, function), file), module);
    size_t index = map_intern(&peak->frame_index, hash, peak->frames.count);

    if (index == peak->frames.count) {
        trace_clear(&peak->trace);
        trace_add(&peak->trace, function, file, line, module);
        vec_push(&peak->frames, examine(peak));
    }
    return (uint32_t)index;
}

uint32_t peak_valgrind_frame(struct peak *peak, str label)
{
    struct valgrind_frame frame;

    valgrind_frame_read(label, &frame);
    return peak_frame(peak, frame.function, frame.file, frame.line, frame.module);
}

/* Returns whether the stack now stands for the group. */
static bool add_to_group(struct peak_groups *groups, uint64_t key, struct peak_stack stack)
{
    size_t index = map_intern(&groups->index, key, groups->list.count);

    if (index == groups->list.count)
        vec_push(&groups->list, (struct peak_group){key});

    struct peak_group *group = &groups->list.items[index];
    group->bytes = number_add(group->bytes, stack.bytes);
    if (stack.bytes <= group->largest.bytes)
        return false;
    group->largest = stack;
    return true;
}

/* The innermost frame of the most telling role. */
static size_t blamed_in(const struct peak *peak, const uint32_t *path, size_t depth,
                        enum frame_role *best)
{
    size_t blamed = 0;

    for (size_t i = 0; i < depth && *best < FRAME_PROJECT; i++) {
        const struct peak_frame *frame = &peak->frames.items[path[i]];

        if (frame->place && frame->role > *best) {
            *best = frame->role;
            blamed = i;
        }
    }
    return blamed;
}

void peak_add(struct peak *peak, const uint32_t *path, size_t depth, int64_t bytes, bool is_folded)
{
    struct peak_stack stack = {peak->paths.count, .bytes = bytes};
    enum frame_role best = FRAME_BLANK;
    uint64_t key = 0;

    if (bytes <= 0)
        return;
    depth = MIN(depth, PEAK_DEEPEST);

    size_t blamed = blamed_in(peak, path, depth, &best);
    stack.blamed = depth ? path[blamed] : 0;
    /* What the blamed function calls, such as std::allocator, would only hide it. */
    for (size_t i = best < FRAME_LIBRARY ? 0 : blamed; i < depth; i++) {
        const struct peak_frame *frame = &peak->frames.items[path[i]];

        if (!frame->place)
            continue;
        vec_push(&peak->paths, path[i]);
        key = hash_int(key, frame->key);
        if (!strcmp(frame->place, "main"))
            break;
    }
    stack.depth = peak->paths.count - stack.start;
    if (is_folded && best < FRAME_PROJECT) {
        stack.function_key = KEY_FOLDED;
        peak->folded_bytes = number_add(peak->folded_bytes, bytes);
    } else {
        stack.function_key =
            best < FRAME_LIBRARY ? KEY_NO_PROJECT : peak->frames.items[stack.blamed].key;
    }

    /* What is folded is no function that could grow: it gains whatever falls below the threshold.
     */
    bool is_kept = stack.function_key != KEY_FOLDED &&
                   add_to_group(&peak->functions, stack.function_key, stack);
    if (!add_to_group(&peak->stacks, key, stack) && !is_kept)
        peak->paths.count = stack.start;
}

void peak_add_unseen(struct peak *peak, int64_t bytes)
{
    struct peak_stack stack = {.bytes = bytes, .function_key = KEY_UNSEEN};

    if (bytes <= 0)
        return;
    peak->unseen_bytes = bytes;
    add_to_group(&peak->functions, KEY_UNSEEN, stack);
    add_to_group(&peak->stacks, KEY_UNSEEN, stack);
}

static const char *name_of(struct peak *peak, const struct peak_stack *stack)
{
    if (stack->function_key == KEY_UNSEEN)
        return "allocations after massif's last tree (record with --detailed-freq=1)";
    if (stack->function_key == KEY_FOLDED)
        return "sites below massif's threshold";
    if (stack->function_key == KEY_NO_PROJECT)
        return "stacks without a project frame";

    const struct peak_frame *blamed = &peak->frames.items[stack->blamed];
    str file = str_base_name(str_of(blamed->frame.file));
    str module = str_base_name(str_of(blamed->frame.module));
    if (file.len && blamed->frame.line)
        return text_format(&peak->arena, "%s (%.*s:%" PRId64 ")", blamed->place, STR_ARG(file),
                           blamed->frame.line);
    if (module.len && !str_starts(module, str_of(blamed->place)))
        return text_format(&peak->arena, "%s (%.*s)", blamed->place, STR_ARG(module));
    return blamed->place;
}

static struct part part_of(struct peak *peak, const struct peak_group *group)
{
    const struct peak_stack *stack = &group->largest;
    struct frame *frames = arena_new(&peak->arena, struct frame, stack->depth);

    for (size_t i = 0; i < stack->depth; i++)
        frames[i] = peak->frames.items[peak->paths.items[stack->start + i]].frame;
    return (struct part){
        group->key, name_of(peak, stack), group->bytes, {"Allocated at", frames, stack->depth}};
}

static int largest_first(const void *left, const void *right)
{
    const struct peak_group *a = left, *b = right;

    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : COMPARE(a->key, b->key);
}

/* Lists the `most` largest groups, leaving room for `spare` more parts. */
static struct part *list_largest(struct peak *peak, struct peak_groups *groups, size_t most,
                                 size_t spare, struct breakdown *breakdown)
{
    size_t count = MIN(groups->list.count, most);
    struct part *parts = arena_new(&peak->arena, struct part, count + spare);

    vec_sort(&groups->list, largest_first);
    for (size_t i = 0; i < count; i++)
        parts[i] = part_of(peak, &groups->list.items[i]);
    if (count < groups->list.count)
        breakdown->unlisted_bytes = MAX(breakdown->unlisted_bytes, groups->list.items[count].bytes);
    breakdown->parts = parts;
    breakdown->part_count = count;
    return parts;
}

static void release_groups(struct peak_groups *groups)
{
    vec_release(&groups->list);
    map_release(&groups->index);
}

/* Small stacks keep their function, so that a wide, flat profile still shows where its bytes are.
 */
static struct part folded_part(struct peak *peak, const struct peak_group *function)
{
    struct frame *frames = arena_new(&peak->arena, struct frame, 2);

    frames[0] = peak->frames.items[function->largest.blamed].frame;
    frames[1].function = OTHER_STACKS;
    return (struct part){hash_int(function->key, KEY_OTHER_STACKS),
                         name_of(peak, &function->largest),
                         function->bytes,
                         {"Allocated at", frames, 2}};
}

static void list_stacks(struct peak *peak, struct breakdown *breakdown)
{
    struct part *parts =
        list_largest(peak, &peak->stacks, MOST_STACKS, MOST_FOLDED_FUNCTIONS + 1, breakdown);
    struct part rest = {KEY_OTHER_STACKS, OTHER_STACKS};
    struct peak_groups small = {0};

    for (size_t i = MOST_STACKS; i < peak->stacks.list.count; i++) {
        struct peak_stack stack = peak->stacks.list.items[i].largest;

        stack.bytes = peak->stacks.list.items[i].bytes;
        add_to_group(&small, stack.function_key, stack);
    }
    vec_sort(&small.list, largest_first);
    for (size_t i = 0; i < small.list.count; i++) {
        const struct peak_group *function = &small.list.items[i];

        if (i < MOST_FOLDED_FUNCTIONS && function->key > KEY_UNSEEN)
            parts[breakdown->part_count++] = folded_part(peak, function);
        else
            rest.bytes = number_add(rest.bytes, function->bytes);
    }
    if (rest.bytes)
        parts[breakdown->part_count++] = rest;
    release_groups(&small);
}

void peak_report(struct peak *peak, struct observation *observation, int64_t threshold_bytes)
{
    const struct metric *metric = peak->metric;
    struct breakdown functions = {
        metric, "function", BREAKDOWN_EXPLAINS,
        MAX(MIN(threshold_bytes, peak->folded_bytes), peak->unseen_bytes)};
    struct breakdown stacks = {metric, "stack", BREAKDOWN_FLAME, threshold_bytes};

    list_largest(peak, &peak->functions, MOST_FUNCTIONS, 0, &functions);
    list_stacks(peak, &stacks);
    observation_add_breakdown(observation, functions, peak->out);
    observation_add_breakdown(observation, stacks, peak->out);

    release_groups(&peak->functions);
    release_groups(&peak->stacks);
    vec_release(&peak->paths);
    vec_release(&peak->frames);
    map_release(&peak->frame_index);
    trace_release(&peak->trace);
    arena_release(&peak->arena);
}
