#include "model/cause.h"

#include "base/hash.h"

uint64_t cause_seed(const struct tool *tool, enum finding_kind kind, int recipe)
{
    uint64_t hash = hash_str((uint64_t)recipe, str_of(tool->name));

    return hash_str(hash, str_of(finding_kind_names[kind]));
}

static uint64_t hash_frame(uint64_t hash, const struct frame *frame)
{
    hash = hash_quickly(hash + (uint64_t)frame->line, str_of(frame->function));
    return hash_quickly(hash_quickly(hash, str_of(frame->file)), str_of(frame->module));
}

static uint64_t hash_frames(uint64_t hash, struct stack stack)
{
    for (size_t i = 0; i < stack.frame_count; i++)
        hash = hash_frame(hash, &stack.frames[i]);
    return hash;
}

uint64_t cause_hash(const struct cause *cause)
{
    uint64_t hash = hash_frame(
        hash_quickly(cause->fingerprint + cause->is_indirect, str_of(cause->title)), &cause->blame);

    for (size_t i = 0; i < cause->stack_count; i++)
        hash = hash_frames(hash_quickly(hash, str_of(cause->stacks[i].title)), cause->stacks[i]);
    return hash;
}

uint64_t cause_identity(const struct cause *kept)
{
    const struct frame *blame = &kept->blame;
    const uint64_t parts[] = {
        (uintptr_t)kept->title,     kept->stack_count ? (uintptr_t)kept->stacks : 0,
        (uintptr_t)blame->function, (uintptr_t)blame->file,
        (uintptr_t)blame->module,   (uint64_t)blame->line};

    return hash_quickly(kept->fingerprint + kept->is_indirect,
                        (str){(const char *)parts, sizeof parts});
}

static const char *keep_name(struct cause_pool *pool, const char *name)
{
    return intern_text(&pool->names, &pool->arena, str_of(name));
}

static struct frame keep_frame(struct cause_pool *pool, const struct frame *frame)
{
    return (struct frame){keep_name(pool, frame->function), keep_name(pool, frame->file),
                          keep_name(pool, frame->module), frame->line};
}

static const void *find_kept(const struct cause_pool *pool, uint64_t key)
{
    size_t index = map_get(&pool->index, key);

    return index == MAP_ABSENT ? NULL : pool->kept.items[index];
}

static const void *add_kept(struct cause_pool *pool, uint64_t key, const void *copy)
{
    map_put(&pool->index, key, pool->kept.count);
    vec_push(&pool->kept, copy);
    return copy;
}

static struct stack keep_stack(struct cause_pool *pool, struct stack stack)
{
    uint64_t key = hash_frames(0, stack);
    struct stack kept = {keep_name(pool, stack.title), find_kept(pool, key), stack.frame_count};

    if (kept.frames || !stack.frame_count)
        return kept;

    struct frame *frames = arena_new(&pool->arena, struct frame, stack.frame_count);
    for (size_t i = 0; i < stack.frame_count; i++)
        frames[i] = keep_frame(pool, &stack.frames[i]);
    kept.frames = add_kept(pool, key, frames);
    return kept;
}

/* Causes that differ only in their detail or advice share the stacks of the first of them. */
static const struct cause *keep_first(struct cause_pool *pool, const struct cause *cause,
                                      uint64_t hash)
{
    const struct cause *kept = find_kept(pool, hash);

    if (kept)
        return kept;

    struct cause *copy = arena_copy(&pool->arena, cause, 1, sizeof *cause);
    struct stack *stacks = arena_new(&pool->arena, struct stack, cause->stack_count);
    for (size_t i = 0; i < cause->stack_count; i++)
        stacks[i] = keep_stack(pool, cause->stacks[i]);
    copy->stacks = stacks;
    copy->top = keep_stack(pool, cause->top);
    copy->callers = keep_stack(pool, cause->callers);
    copy->title = keep_name(pool, cause->title);
    copy->blame = keep_frame(pool, &cause->blame);
    copy->detail = keep_name(pool, cause->detail);
    copy->advice = keep_name(pool, cause->advice);
    return add_kept(pool, hash, copy);
}

const struct cause *cause_pool_keep(struct cause_pool *pool, const struct cause *cause,
                                    uint64_t hash)
{
    uint64_t key = hash_quickly(hash_quickly(hash, str_of(cause->detail)), str_of(cause->advice));

    pthread_mutex_lock(&pool->lock);

    const struct cause *kept = find_kept(pool, key);
    if (!kept) {
        struct cause variant = *(kept = keep_first(pool, cause, hash));

        variant.detail = keep_name(pool, cause->detail);
        variant.advice = keep_name(pool, cause->advice);
        if (variant.detail != kept->detail || variant.advice != kept->advice)
            kept = arena_copy(&pool->arena, &variant, 1, sizeof variant);
        add_kept(pool, key, kept);
    }
    pthread_mutex_unlock(&pool->lock);
    return kept;
}

struct stack cause_pool_keep_stack(struct cause_pool *pool, struct stack stack)
{
    pthread_mutex_lock(&pool->lock);
    stack = keep_stack(pool, stack);
    pthread_mutex_unlock(&pool->lock);
    return stack;
}

void cause_pool_remember(struct cause_pool *pool, uint64_t key, const struct cause *cause)
{
    const struct cause *kept = cause_pool_keep(pool, cause, cause_hash(cause));

    pthread_mutex_lock(&pool->lock);
    add_kept(pool, key, kept);
    pthread_mutex_unlock(&pool->lock);
}

const struct cause *cause_pool_recall(struct cause_pool *pool, uint64_t key)
{
    pthread_mutex_lock(&pool->lock);

    const struct cause *kept = find_kept(pool, key);
    pthread_mutex_unlock(&pool->lock);
    return kept;
}

void cause_pool_release(struct cause_pool *pool)
{
    intern_release(&pool->names);
    vec_release(&pool->kept);
    map_release(&pool->index);
    arena_release(&pool->arena);
}

bool name_is_of_lambda(const char *name)
{
    return name && (str_ends(str_of(name), S("operator()")) || strstr(name, "{{closure}}"));
}

size_t cause_wrapper_count(const struct cause *cause)
{
    str blamed = str_of(cause->blame.function);

    str_cut(blamed, S("("), &blamed, NULL);
    for (size_t i = 0; i < cause->top.frame_count; i++) {
        if (str_ends(blamed, str_of(cause->top.frames[i].function)))
            return i;
    }
    return 0;
}

const char *cause_caller(const struct cause *cause, int calls)
{
    for (size_t i = cause_wrapper_count(cause) + 1; i < cause->top.frame_count; i++) {
        if (!name_is_of_lambda(cause->top.frames[i].function) && !--calls)
            return cause->top.frames[i].function;
    }
    return NULL;
}
