/* hooks.so is loaded into a program that was built with a sanitizer, which tells it of each block.
 */
#include <stdlib.h>

#include "record/preload/checker.h"

static void *(*next_realloc)(void *block, size_t size);

static bool has_hooks;

static void on_malloc(const volatile void *block, size_t size)
{
    struct stack stack;

    if (!block)
        return;
    stack_take(&stack, CALLER());

    bool lock = lock_take();
    heap_add((const void *)block, size, &stack);
    lock_release(lock);
}

static bool remove_block(const void *block)
{
    size_t size;
    bool lock = lock_take(), was_live = heap_remove(block, &size);

    lock_release(lock);
    return was_live;
}

/* The sanitizer reports a bad free by itself. */
static void on_free(const volatile void *block)
{
    remove_block((const void *)block);
}

/* A sanitizer holds the old block and the new one at once, which is no peak of the program's. */
EXPORTED void *realloc(void *ptr, size_t size)
{
    if (!next_realloc)
        FIND_NEXT(next_realloc, "realloc");

    bool was_live = ptr && has_hooks && remove_block(ptr);
    void *block = next_realloc(ptr, size);
    if (was_live && !block && size) {
        bool lock = lock_take();

        heap_restore(ptr);
        lock_release(lock);
    }
    return block;
}

static void start_sanitizer(void)
{
    extern void asan_init(void) __asm__("__asan_init") __attribute__((weak));
    extern void tsan_init(void) __asm__("__tsan_init") __attribute__((weak));
    extern void msan_init(void) __asm__("__msan_init") __attribute__((weak));

    (asan_init ? asan_init : tsan_init ? tsan_init : msan_init)();
}

__attribute__((constructor)) static void start(int count, char **arguments, char **environment)
{
    enum watch watch = checker_start(arguments, environment);
    int (*install)(__typeof__(on_malloc) *, __typeof__(on_free) *);

    (void)count;
    if (watch == WATCH_OWN_ALLOCATOR)
        return;
    start_sanitizer();
    checker_prepare_heap();
    checker_watch_heap(RTLD_DEFAULT, watch == WATCH_ASAN, NULL);
    *(void **)&install = dlsym(RTLD_DEFAULT, "__sanitizer_install_malloc_and_free_hooks");
    has_hooks = install(on_malloc, on_free);
}
