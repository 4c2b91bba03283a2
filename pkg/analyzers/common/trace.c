#include "analyzers/common/trace.h"

#include "analyzers/common/frame_role.h"
#include "base/hash.h"

enum { MOST_CALLERS = 128 };

/* A frame that stands for a cause. */
struct key_frame {
    const struct frame *frame;
    struct function_name name;
    uint64_t key;
};

/* The innermost key_frames of one role. */
struct key_frames {
    struct key_frame items[MOST_TOP_FRAMES];
    size_t count;
};

struct stack_survey {
    struct key_frames by_role[FRAME_PROJECT + 1];
    /* The library function that the project called. What it calls changes with its version. */
    struct key_frame library_entry;
    bool lacks_symbols;      /* In a module that is no runtime. */
    struct key_frame blamed; /* The innermost of the project's that is no wrapper. */
    struct frame *callers;
    size_t caller_count;
    bool reaches_start;
};

static const char *keep(struct trace *trace, str text)
{
    return text.len ? text_clean(&trace->arena, text) : NULL;
}

void trace_add(struct trace *trace, str function, str file, int64_t line, str module)
{
    while (str_take(&file, S("./")))
        continue;
    if (trace->frames.count == TRACE_DEEPEST)
        trace->is_too_deep = true;
    else
        vec_push(&trace->frames, (struct frame){keep(trace, function), keep(trace, file),
                                                keep(trace, module), line});
}

void trace_reverse(struct trace *trace)
{
    struct frame *frames = trace->frames.items;

    for (size_t low = 0, high = trace->frames.count; low + 1 < high; low++, high--) {
        struct frame frame = frames[low];

        frames[low] = frames[high - 1];
        frames[high - 1] = frame;
    }
}

void trace_check_depth(const struct trace *trace, struct source *out, int64_t line)
{
    if (trace->is_too_deep)
        source_problem(out, PROBLEM_LIMIT, line,
                       "a stack is deeper than the limit of %s frames, and the rest of it was not "
                       "read; have the tool print fewer frames",
                       units_count(TRACE_DEEPEST).text);
}

void trace_clear(struct trace *trace)
{
    trace->frames.count = 0;
    trace->is_too_deep = false;
    trace->block_source = NULL;
    trace->callee = NULL;
    arena_clear(&trace->arena);
}

void trace_release(struct trace *trace)
{
    vec_release(&trace->frames);
    arena_release(&trace->arena);
    map_release(&trace->roles);
    trace->is_too_deep = false;
}

struct stack trace_stack(const struct trace *trace, const char *title)
{
    return (struct stack){title, trace->frames.items, trace->frames.count};
}

static str file_name(const char *path)
{
    str name = str_base_name(str_of(path));

    str_cut_last(name, S("\\"), NULL, &name);
    return name;
}

/* "libssl.so.3", "libc-2.31.so" and Cargo's "parser-1f2e3d4c5b6a7988" lose their versions. */
static str module_name(const char *path)
{
    enum { CARGO_HASH_DIGITS = 16 };
    str name = file_name(path), stem, version;
    bool is_library = str_cut(name, S(".so"), &stem, &version);
    uint64_t hash;

    if (is_library)
        name.len -= version.len;
    if (!str_cut_last(is_library ? stem : name, S("-"), &stem, &version) || !stem.len)
        return name;
    if (is_library)
        return version.len && char_is_digit(*version.ptr) ? stem : name;
    return version.len == CARGO_HASH_DIGITS && number_take_hex(&version, &hash) && !version.len
               ? stem
               : name;
}

/* Only a frame with a file can have been inlined, and so have lost its scope. */
static uint64_t key_of(const struct frame *frame, struct function_name name)
{
    if (frame->file)
        return hash_str(hash_str(0, name.bare), file_name(frame->file));
    return hash_str(0, name.scoped.len ? name.scoped : module_name(frame->module));
}

/* A repeat is recursion, or a function that the optimizer split in two. */
static void add_key_frame(struct key_frames *key_frames, struct key_frame key_frame)
{
    size_t count = key_frames->count;

    if (count < MOST_TOP_FRAMES && (!count || key_frames->items[count - 1].key != key_frame.key))
        key_frames->items[key_frames->count++] = key_frame;
}

static enum frame_role role_of(struct trace *trace, const struct frame *frame,
                               struct function_name name, const char *const *wrappers)
{
    enum { MOST_KNOWN_ROLES = 1 << 16 };
    uint64_t key = hash_str(
        hash_str(hash_str((uintptr_t)wrappers, str_of(frame->function)), str_of(frame->file)),
        str_of(frame->module));
    size_t role = map_get(&trace->roles, key);

    if (role != MAP_ABSENT)
        return (enum frame_role)role;
    role = frame_role_of(frame, name, wrappers);
    if (trace->roles.count < MOST_KNOWN_ROLES)
        map_put(&trace->roles, key, role);
    return (enum frame_role)role;
}

/* Returns whether there was room. */
static bool add_caller(struct stack_survey *survey, const struct key_frame *key_frame)
{
    struct frame caller = {key_frame->name.scoped.len ? key_frame->name.scoped.ptr : NULL,
                           key_frame->frame->file};
    size_t count = survey->caller_count;

    if (count && frame_is_same_function(&survey->callers[count - 1], &caller))
        return true;
    if (count < MOST_CALLERS)
        survey->callers[survey->caller_count++] = caller;
    return count < MOST_CALLERS;
}

static bool is_allocated_by(struct trace *trace, str prefix)
{
    VEC_EACH (const struct frame, frame, &trace->frames) {
        str function = function_name_of(&trace->arena, str_of(frame->function)).bare;

        if (function_take_allocator(&function) && str_eq(function, prefix))
            return true;
    }
    return false;
}

/*
 * A wrapper is named for the allocator that it calls. Destructors end in "free" too, so "yaml_free"
 * is one only if the block is from a wrapper such as "yaml_malloc".
 */
static bool is_wrapper(const struct trace *trace, str function, str callee)
{
    if (function_take_free(&callee))
        return function_take_free(&function) && trace->block_source &&
               is_allocated_by(trace->block_source, function);
    return function_take_allocator(&callee) && function_take_allocator(&function);
}

static void survey_frames(struct stack_survey *survey, struct trace *trace,
                          const char *const *wrappers)
{
    const struct key_frames *own = &survey->by_role[FRAME_PROJECT];
    str callee = str_of(trace->callee);

    survey->callers =
        arena_new(&trace->arena, struct frame, MIN(trace->frames.count, MOST_CALLERS));
    VEC_EACH (const struct frame, frame, &trace->frames) {
        struct function_name name = function_name_of(&trace->arena, str_of(frame->function));
        enum frame_role role = role_of(trace, frame, name, wrappers);
        struct key_frame key_frame = {frame, name, key_of(frame, name)};

        add_key_frame(&survey->by_role[role], key_frame);
        if (role == FRAME_LIBRARY && !own->count) {
            survey->library_entry = key_frame;
            survey->lacks_symbols |= !name.scoped.len;
        }
        if (role == FRAME_PROJECT) {
            survey->reaches_start = false;
            if (!survey->blamed.frame && !is_wrapper(trace, name.bare, callee))
                survey->blamed = key_frame;
            if (!add_caller(survey, &key_frame))
                break;
        }
        survey->reaches_start |= frame_starts_stack(name);
        if (str_eq(name.scoped, S("main")))
            break;
        callee = name.bare;
    }
}

static const char *place_name(struct trace *trace, const struct key_frame *key_frame)
{
    const struct frame *frame = key_frame->frame;

    if (key_frame->name.scoped.len)
        return key_frame->name.scoped.ptr;
    return keep(trace, frame->file ? file_name(frame->file) : module_name(frame->module));
}

/* "main::{lambda}::operator()", Clang's "main::$_::operator()", or GCC's "operator()" alone */
static const char *title_place(struct trace *trace, const struct key_frame *key_frame)
{
    str name = key_frame->name.scoped, outer;

    if (str_ends(name, S("operator()")) &&
        (str_cut(name, S("::{lambda}"), &outer, NULL) || str_cut(name, S("::$_"), &outer, NULL) ||
         str_cut(name, S("::'lambda"), &outer, NULL)))
        return text_format(&trace->arena, "a lambda in %.*s", STR_ARG(outer));
    if ((str_eq(name, S("operator()")) || str_eq(name, S("{closure}"))) && key_frame->frame->file)
        return text_format(&trace->arena, "a %s in %.*s", *name.ptr == '{' ? "closure" : "lambda",
                           STR_ARG(file_name(key_frame->frame->file)));
    return place_name(trace, key_frame);
}

static struct stack top_frames(struct trace *trace, const struct key_frames *key_frames)
{
    struct frame *frames = arena_new(&trace->arena, struct frame, key_frames->count);

    for (size_t i = 0; i < key_frames->count; i++) {
        const struct key_frame *key_frame = &key_frames->items[i];
        const char *file = key_frame->frame->file;

        frames[i].function =
            file ? keep(trace, key_frame->name.bare) : place_name(trace, key_frame);
        frames[i].file = keep(trace, file_name(file));
    }
    return (struct stack){NULL, frames, key_frames->count};
}

const char *trace_attribute(struct trace *trace, const char *const *wrappers, struct cause *cause)
{
    struct stack_survey survey = {0};
    enum frame_role role = FRAME_PROJECT;

    survey_frames(&survey, trace, wrappers);
    while (role > FRAME_BLANK && !survey.by_role[role].count)
        role--;
    cause->site = 0;
    cause->is_coarse = role <= FRAME_ALLOCATOR || (role < FRAME_PROJECT && survey.lacks_symbols);
    if (role == FRAME_BLANK)
        return NULL;

    const struct key_frames *key_frames = &survey.by_role[role];
    if (role == FRAME_PROJECT && survey.library_entry.frame)
        cause->fingerprint = hash_int(cause->fingerprint, survey.library_entry.key);
    if (role == FRAME_PROJECT) {
        cause->sort = cause->fingerprint;
        cause->top = top_frames(trace, key_frames);
        cause->callers = (struct stack){NULL, survey.callers, survey.caller_count};
        cause->is_stack_cut = !survey.reaches_start;
    }
    for (size_t i = 0; i < MIN(key_frames->count, FINGERPRINT_FRAMES); i++) {
        cause->fingerprint = hash_int(cause->fingerprint, key_frames->items[i].key);
        if (!i && role == FRAME_PROJECT)
            cause->site = cause->fingerprint;
    }

    const struct key_frame *blamed = survey.blamed.frame ? &survey.blamed : key_frames->items;
    cause->blame = *blamed->frame;
    return title_place(trace, blamed);
}
