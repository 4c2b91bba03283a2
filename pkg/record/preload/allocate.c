/*
 * allocate.so is loaded into an ordinary program, in front of liblsan. That has the allocator and
 * the leak check; this keeps the stacks, and fails where glibc would and liblsan does not.
 */
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "record/preload/checker.h"
#include "record/preload/mappings.h"

static struct {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    void (*free)(void *block);
    size_t (*size_of)(void *block);
    void (*ignore)(const void *block);
} runtime;

/* Far faster than those of strings.c. */
static struct {
    __typeof__(memset) *memset;
    __typeof__(memcpy) *memcpy;
} libc;

static struct extent loader;
/* glibc fills new and freed blocks by $MALLOC_PERTURB_, which Meson sets for each test. */
static int perturbation;

enum request { PLAIN, ZEROED, ALIGNED };

/*
 * A block has the room that glibc would give it, and then a guard where glibc has the next block's
 * size. So a small overrun stays as harmless, and a larger one as fatal, as it is without memgate.
 */
enum { GUARD_BYTES = 8 };
#define GUARD 0x8d656d67617465d1

static inline size_t room_for(size_t size)
{
    return size <= 24 ? 24 : size > PTRDIFF_MAX ? PTRDIFF_MAX : (size + 7) / 16 * 16 + 8;
}

static inline uint64_t *guard_of(void *block, size_t size)
{
    return (uint64_t *)((char *)block + room_for(size));
}

/* liblsan takes what the loader allocates for reachable, but it sees only us as the caller. */
static inline void *keep_if_loaders(void *block, struct caller caller)
{
    if (block && caller.pc - loader.start < loader.size)
        runtime.ignore(block);
    return block;
}

static inline void add_block(void *block, size_t size, struct stack *stack)
{
    *guard_of(block, size) = GUARD;
    heap_add(block, size, stack);
}

__attribute__((always_inline)) static inline void *allocate(enum request request, size_t alignment,
                                                            size_t size, struct caller caller)
{
    size_t whole = room_for(size) + GUARD_BYTES;
    struct stack stack;

    stack_take(&stack, caller);

    bool lock = lock_take();
    void *block = request == PLAIN    ? runtime.malloc(whole)
                  : request == ZEROED ? runtime.calloc(1, whole)
                                      : runtime.memalign(alignment, whole);
    if (block)
        add_block(block, size, &stack);
    lock_release(lock);
    if (block && perturbation && request != ZEROED)
        libc.memset(block, ~perturbation, size);
    return keep_if_loaders(block, caller);
}

__attribute__((noinline, noreturn)) static void refuse_free(void *block, bool is_overrun,
                                                            struct caller caller)
{
    static const char *const messages[FREE_COUNT] = {
        [FREE_INVALID] = "memgate: free of an invalid pointer\n",
        [FREE_DOUBLE] = "memgate: double free\n",
        [FREE_OVERRUN] = "memgate: a block was written past its end\n"};
    struct stack stack;

    stack_take(&stack, caller);

    bool lock = lock_take();
    const char *message = messages[heap_send_bad_free(block, is_overrun, &stack)];
    lock_release(lock);
    syscall(SYS_write, STDERR_FILENO, message, strlen(message));
    abort();
}

/* Returns the block's size. `lock` is what lock_take gave. */
static inline size_t remove_or_refuse(void *block, bool lock, struct caller caller)
{
    size_t size;
    bool is_live = heap_remove(block, &size);

    if (!is_live || *guard_of(block, size) != GUARD) {
        lock_release(lock);
        refuse_free(block, is_live, caller);
    }
    return size;
}

__attribute__((always_inline)) static inline void release(void *block, struct caller caller)
{
    bool lock = lock_take();
    size_t size = remove_or_refuse(block, lock, caller);

    if (perturbation)
        libc.memset(block, perturbation, size);
    runtime.free(block);
    lock_release(lock);
}

/* glibc grows a block in place where it can. liblsan copies it each time, so it is given more. */
static void *move(void *old, size_t old_size, size_t size)
{
    size_t whole = room_for(size) + GUARD_BYTES, held = runtime.size_of(old);

    if (whole <= held && whole >= held / 2)
        return old;

    bool grows = whole > held && whole / 2 < held;
    void *block = grows ? runtime.malloc(whole + whole / 4) : NULL;
    block = block ? block : runtime.malloc(whole);
    if (block) {
        libc.memcpy(block, old, room_for(old_size < size ? old_size : size));
        runtime.free(old);
    }
    return block;
}

static void *resize(void *old, size_t size, struct caller caller)
{
    struct stack stack;

    if (!old)
        return allocate(PLAIN, 0, size, caller);
    if (!size) {
        release(old, caller);
        return NULL;
    }
    stack_take(&stack, caller);

    bool lock = lock_take();
    size_t old_size = remove_or_refuse(old, lock, caller);
    void *block = move(old, old_size, size);
    /* A pointer in the part that is given up would hide a leak. */
    if (block == old && size < old_size)
        libc.memset((char *)block + size, 0, old_size - size);
    if (block)
        add_block(block, size, &stack);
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

EXPORTED size_t malloc_usable_size(void *ptr)
{
    bool lock = lock_take();
    size_t size = heap_size_of(ptr);

    lock_release(lock);
    return size ? room_for(size) : 0;
}

static int decimal(const char *text)
{
    int number = 0;

    for (; text && *text >= '0' && *text <= '9'; text++)
        number = (number * 10 + *text - '0') % 256;
    return number;
}

__attribute__((constructor)) static void start(int count, char **arguments, char **environment)
{
    void (*start_runtime)(void);

    (void)count;
    checker_start(arguments, environment);
    checker_prepare_heap();
    FIND_NEXT(runtime.malloc, "malloc");
    FIND_NEXT(runtime.calloc, "calloc");
    FIND_NEXT(libc.memset, "memset");
    FIND_NEXT(libc.memcpy, "memcpy");
    FIND_NEXT(runtime.memalign, "memalign");
    FIND_NEXT(runtime.size_of, "malloc_usable_size");
    perturbation = decimal(variable_value(environment, "MALLOC_PERTURB_"));
    FIND_NEXT(runtime.free, "free");
    FIND_NEXT(runtime.ignore, "__lsan_ignore_object");
    /* It would start at the first malloc, and crash in a program that calls `signal` first. */
    if (!FIND_NEXT(start_runtime, "__lsan_init"))
        abort();
    start_runtime();
    loader = extent_at(getauxval(AT_BASE));
    checker_watch_heap(RTLD_NEXT, true, mappings_register);
}

/*
 * clang's UBSan is in the program, and intercepts these two. Newer versions of liblsan would hand
 * the call back to it for ever, so they go straight to glibc, by its other names for them.
 */
int libc_sigaction(int number, const struct sigaction *action,
                   struct sigaction *old) __asm__("__sigaction");

EXPORTED int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
    return libc_sigaction(sig, act, oact);
}

EXPORTED sighandler_t signal(int sig, sighandler_t handler)
{
    return ssignal(sig, handler);
}
