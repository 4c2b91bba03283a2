/*
 * allocate.so is loaded into an ordinary program, in front of liblsan. That has the allocator and
 * the leak check; this keeps the stacks, and fails where glibc would and liblsan does not.
 */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "record/preload/checker.h"
#include "record/preload/mappings.h"

static struct {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    void (*free)(void *block);
    void (*ignore)(const void *block);
} runtime;

static struct extent loader;

enum request { PLAIN, ZEROED, ALIGNED };

/* liblsan takes what the loader allocates for reachable, but it sees only us as the caller. */
static inline void *keep_if_loaders(void *block, struct caller caller)
{
    if (block && caller.pc - loader.start < loader.size)
        runtime.ignore(block);
    return block;
}

__attribute__((always_inline)) static inline void *allocate(enum request request, size_t alignment,
                                                            size_t size, struct caller caller)
{
    struct stack stack;

    stack_take(&stack, caller);

    bool lock = lock_take();
    void *block = request == PLAIN    ? runtime.malloc(size)
                  : request == ZEROED ? runtime.calloc(1, size)
                                      : runtime.memalign(alignment, size);
    if (block)
        heap_add(block, size, &stack);
    lock_release(lock);
    return keep_if_loaders(block, caller);
}

__attribute__((noinline, noreturn)) static void refuse_free(void *block, struct caller caller)
{
    struct stack stack;

    stack_take(&stack, caller);

    bool lock = lock_take();
    const char *message = heap_send_bad_free(block, &stack)
                              ? "memgate: double free\n"
                              : "memgate: free of an invalid pointer\n";
    lock_release(lock);
    syscall(SYS_write, STDERR_FILENO, message, strlen(message));
    abort();
}

__attribute__((always_inline)) static inline void release(void *block, struct caller caller)
{
    size_t size;
    bool lock = lock_take(), is_live = heap_remove(block, &size);

    if (is_live)
        runtime.free(block);
    lock_release(lock);
    if (!is_live)
        refuse_free(block, caller);
}

static void *resize(void *old, size_t size, struct caller caller)
{
    struct stack stack;
    size_t old_size;

    if (!old)
        return allocate(PLAIN, 0, size, caller);
    if (!size) {
        release(old, caller);
        return NULL;
    }
    stack_take(&stack, caller);

    bool lock = lock_take();
    if (!heap_remove(old, &old_size)) {
        lock_release(lock);
        refuse_free(old, caller);
    }

    /* liblsan frees the old block even when it refuses the size. */
    enum { LARGEST_SURE_BYTES = 1 << 30 };
    void *block = size > LARGEST_SURE_BYTES ? runtime.malloc(size) : runtime.realloc(old, size);
    if (block && size > LARGEST_SURE_BYTES) {
        memcpy(block, old, old_size < size ? old_size : size);
        runtime.free(old);
    }
    if (block)
        heap_add(block, size, &stack);
    else
        heap_restore(old);
    lock_release(lock);
    return keep_if_loaders(block, caller);
}

/* One that overflows becomes a size that no allocator gives. */
static size_t product(size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size;
}

static void *allocate_aligned(size_t alignment, size_t size, struct caller caller)
{
    size_t power = 16;

    while (power && power < alignment)
        power *= 2;
    return allocate(ALIGNED, power, size, caller);
}

EXPORTED void *malloc(size_t size)
{
    return allocate(PLAIN, 0, size, CALLER());
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    return allocate(ZEROED, 0, product(nmemb, size), CALLER());
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    return resize(ptr, size, CALLER());
}

EXPORTED void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    return resize(ptr, product(nmemb, size), CALLER());
}

EXPORTED void free(void *ptr)
{
    if (ptr)
        release(ptr, CALLER());
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return allocate_aligned(alignment, size, CALLER());
}

/* liblsan's own refuses a size that is no multiple of the alignment. */
EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return allocate_aligned(alignment, size, CALLER());
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;

    void *block = allocate_aligned(alignment, size, CALLER());
    if (block)
        *memptr = block;
    return block ? 0 : ENOMEM;
}

EXPORTED void *valloc(size_t size)
{
    return allocate_aligned((size_t)getpagesize(), size, CALLER());
}

EXPORTED void *pvalloc(size_t size)
{
    size_t page = (size_t)getpagesize();

    return allocate_aligned(page, product(size / page + (size % page != 0), page), CALLER());
}

__attribute__((constructor)) static void start(int count, char **arguments, char **environment)
{
    void (*start_runtime)(void);

    (void)count;
    checker_start(arguments, environment);
    checker_prepare_heap();
    FIND_NEXT(runtime.malloc, "malloc");
    FIND_NEXT(runtime.calloc, "calloc");
    FIND_NEXT(runtime.realloc, "realloc");
    FIND_NEXT(runtime.memalign, "memalign");
    FIND_NEXT(runtime.free, "free");
    FIND_NEXT(runtime.ignore, "__lsan_ignore_object");
    /* It would start at the first malloc, and crash in a program that calls `signal` first. */
    if (!FIND_NEXT(start_runtime, "__lsan_init"))
        abort();
    start_runtime();
    loader = extent_at(getauxval(AT_BASE));
    checker_watch_heap(RTLD_NEXT, true, mappings_register);
}
