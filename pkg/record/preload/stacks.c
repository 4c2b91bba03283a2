/*
 * For each return address, the cache remembers how the unwinder got from that frame to the next.
 * A stack whose addresses are all known is then read with a few loads for each frame. Where one is
 * new, or its step cannot be repeated, as at a signal, the unwinder does the whole stack.
 */
#include "record/preload/stacks.h"

#include <errno.h>
#include <link.h>
#include <unwind.h>

#include "record/preload/lock.h"
#include "record/preload/process.h"

#if defined(__x86_64__)
enum { FP_REGISTER = 6 };
#elif defined(__aarch64__)
enum { FP_REGISTER = 29 };
#else
#error "memgate run knows the frame pointer only of x86-64 and arm64"
#endif

enum { MOST_PLACES = 1 << 22, BUCKETS = 1 << 14, MOST_MODULES = 1 << 16 };
enum { WORD = sizeof(uintptr_t), LARGEST_FRAME_BYTES = 8 << 20 };

enum step {
    STEP_UNKNOWN,
    STEP_FROM_SP, /* The frame has `size` bytes, and the return address is its last word. */
    STEP_FROM_FP, /* It may grow, as with alloca, and ends `size` bytes above its frame pointer. */
    STEP_LAST,
    STEP_UNCACHED,
};

struct place {
    _Atomic uintptr_t pc; /* 0 once its module is unloaded. */
    /* Its first two callers, which spare most look-ups; or place 0. */
    struct place *_Atomic callers[2];
    _Atomic uint32_t step;
    uint32_t size;
    uint32_t saved_fp; /* How far below the frame's end the caller's frame pointer is, or 0. */
    uint32_t number, next_in_bucket, module;
    uint64_t key;     /* What it adds to a stack's hash. */
    uintptr_t offset; /* In the module. */
};

struct module {
    uintptr_t start;
    size_t name; /* In `names`. */
};

/* Number 0 of each is none. */
static struct place *places;
static struct module *modules;
static uint32_t place_count = 1, module_count = 1;
static _Atomic uint32_t *buckets;
static struct bytes names;
static struct extent unwinder;
static int (*next_dlclose)(void *handle);
static PER_THREAD bool is_unwinding;

static int find_extent(struct dl_phdr_info *info, size_t size, void *data)
{
    struct extent *extent = data;
    uintptr_t start = UINTPTR_MAX, end = 0;

    (void)size;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        uintptr_t at = info->dlpi_addr + part->p_vaddr;

        if (part->p_type == PT_LOAD) {
            start = at < start ? at : start;
            end = at + part->p_memsz;
        }
    }
    if (extent->start < start || extent->start >= end)
        return 0;
    *extent = (struct extent){start, end - start, info->dlpi_addr, info->dlpi_name};
    return 1;
}

struct extent extent_at(uintptr_t address)
{
    struct extent extent = {address};

    dl_iterate_phdr(find_extent, &extent);
    return extent;
}

bool stacks_prepare(void)
{
    places = pages_map(MOST_PLACES * sizeof *places);
    modules = pages_map(MOST_MODULES * sizeof *modules);
    buckets = pages_map(BUCKETS * sizeof *buckets);
    event_add_text(&names, "");
    unwinder = extent_at((uintptr_t)_Unwind_Backtrace);
    return places && modules && buckets;
}

static uint32_t module_of(struct extent extent)
{
    if (!extent.size)
        return 0;
    for (uint32_t i = module_count; --i;) {
        if (modules[i].start == extent.start)
            return i;
    }
    if (module_count == MOST_MODULES)
        return 0;
    modules[module_count] = (struct module){extent.start, names.len};
    bytes_add_real_path(&names, *extent.name ? extent.name : process.path);
    event_add_text(&names, names.len > modules[module_count].name ? "" : extent.name);
    return module_count++;
}

static _Atomic uint32_t *bucket_of(uintptr_t pc)
{
    return &buckets[(pc ^ pc >> 14) % BUCKETS];
}

/* Gives place 0 for an address that is new. */
static inline struct place *find_place(uintptr_t pc)
{
    uint32_t number = atomic_load_explicit(bucket_of(pc), memory_order_acquire);

    while (number && atomic_load_explicit(&places[number].pc, memory_order_relaxed) != pc)
        number = places[number].next_in_bucket;
    return &places[number];
}

static uint64_t mixed(uint64_t number)
{
    number *= 0x9e3779b97f4a7c15;
    return number ^ number >> 29;
}

static struct place *keep_place(uintptr_t pc)
{
    struct place *place = find_place(pc);

    if (place->number)
        return place;

    struct extent extent = extent_at(pc);
    bool lock = lock_take();
    place = find_place(pc);
    if (!place->number && place_count < MOST_PLACES) {
        place = &places[place_count];
        *place = (struct place){pc,
                                {places, places},
                                .key = mixed(mixed(place_count)),
                                .number = place_count,
                                .next_in_bucket = *bucket_of(pc),
                                .module = module_of(extent),
                                .offset = pc - extent.bias};
        *bucket_of(pc) = place_count++;
    }
    lock_release(lock);
    return place;
}

static inline uintptr_t word_at(uintptr_t address)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no stack lies at address 0. */
    return *(const volatile uintptr_t *)address;
}

static inline uint64_t hash_place(uint64_t hash, const struct place *place)
{
    return (hash + place->key) * 0xd6e8feb86659fd93;
}

__attribute__((noinline)) static struct place *find_caller(struct place *place, uintptr_t pc)
{
    struct place *caller = find_place(pc);

    if (place->callers[1] == places)
        place->callers[place->callers[0] != places] = caller;
    return caller;
}

static inline struct place *caller_at(struct place *place, uintptr_t pc)
{
    for (size_t i = 0; i < 2; i++) {
        struct place *caller = atomic_load_explicit(&place->callers[i], memory_order_acquire);

        if (__builtin_expect(atomic_load_explicit(&caller->pc, memory_order_relaxed) == pc, 1))
            return caller;
    }
    return find_caller(place, pc);
}

static inline enum step step_of(const struct place *place)
{
    return atomic_load_explicit(&place->step, memory_order_acquire);
}

/* Twice as fast as read_from_cache, for a stack in which no frame needs its frame pointer. */
static inline bool hash_from_cache(struct stack *stack)
{
    struct place *place = find_place(stack->caller.pc);
    uintptr_t sp = stack->caller.sp;
    uint64_t hash = hash_place(0, place);

    for (size_t room = STACK_DEEPEST - 1; step_of(place) == STEP_FROM_SP && room; room--) {
        sp += place->size;
        place = caller_at(place, word_at(sp - WORD));
        hash = hash_place(hash, place);
    }
    stack->hash = hash;
    return step_of(place) == STEP_LAST;
}

/* Returns false if the unwinder must do it. */
static bool read_from_cache(struct stack *stack)
{
    struct caller at = stack->caller;
    struct place *place = find_place(at.pc);
    uint64_t hash = 0;
    uint32_t depth = 0;

    for (;; place = caller_at(place, at.pc)) {
        enum step step = step_of(place);

        stack->places[depth++] = place->number;
        hash = hash_place(hash, place);
        if (step == STEP_FROM_SP) {
            at.sp += place->size;
            at.pc = word_at(at.sp - WORD);
            if (place->saved_fp)
                at.fp = word_at(at.sp - place->saved_fp);
        } else if (step == STEP_FROM_FP && at.fp >= at.sp) {
            at = (struct caller){word_at(at.fp + WORD), at.fp + place->size, word_at(at.fp)};
        } else if (step != STEP_LAST) {
            return false;
        }
        if (step == STEP_LAST || depth == STACK_DEEPEST)
            break;
    }
    stack->hash = hash;
    stack->depth = depth;
    return true;
}

/*
 * Where the frame keeps its caller's frame pointer, or 0. The unwinder does not tell, but it sets a
 * register by writing to that very word.
 */
static uintptr_t find_saved_fp(struct _Unwind_Context *context, struct caller frame,
                               struct caller caller)
{
    const uintptr_t mark = 0x6d656d6761746521;
    uintptr_t slot = caller.sp - WORD;

    _Unwind_SetGR(context, FP_REGISTER, mark);
    while (slot >= frame.sp && word_at(slot) != mark)
        slot -= WORD;
    _Unwind_SetGR(context, FP_REGISTER, caller.fp);
    return slot >= frame.sp && word_at(slot) == caller.fp ? slot : 0;
}

/* `context` is the caller's. A step is kept only if it gives what the unwinder gave. */
static enum step learn_step(struct place *place, struct _Unwind_Context *context,
                            struct caller frame, struct caller caller)
{
    if (caller.sp <= frame.sp || caller.sp - frame.sp > LARGEST_FRAME_BYTES)
        return STEP_UNCACHED;

    uintptr_t slot = find_saved_fp(context, frame, caller);
    if (slot && slot == frame.fp) {
        place->size = (uint32_t)(caller.sp - slot);
#ifdef __x86_64__
        /* The frame has aligned its stack, by an amount that changes. */
        if (place->size != 2 * WORD)
            return STEP_UNCACHED;
#endif
        return word_at(slot + WORD) == caller.pc ? STEP_FROM_FP : STEP_UNCACHED;
    }
    place->size = (uint32_t)(caller.sp - frame.sp);
    place->saved_fp = slot ? (uint32_t)(caller.sp - slot) : 0;
    return word_at(caller.sp - WORD) == caller.pc && (slot || frame.fp == caller.fp)
               ? STEP_FROM_SP
               : STEP_UNCACHED;
}

struct unwinding {
    struct stack *stack;
    struct caller frame; /* The first one that is wanted, and then the latest. */
    struct place *place; /* Of the latest, or NULL. */
};

static bool is_unlearned(const struct place *place)
{
    return place && place->number && place->step == STEP_UNKNOWN;
}

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *data)
{
    struct unwinding *unwinding = data;
    struct stack *stack = unwinding->stack;
    int is_interrupted = 0;
    struct caller caller = {_Unwind_GetIPInfo(context, &is_interrupted), _Unwind_GetCFA(context)};

    if (!caller.pc || (!unwinding->place && caller.pc != unwinding->frame.pc))
        return _URC_NO_REASON;
    caller.fp = _Unwind_GetGR(context, FP_REGISTER);
    if (is_unlearned(unwinding->place))
        unwinding->place->step =
            is_interrupted ? STEP_UNCACHED
                           : learn_step(unwinding->place, context, unwinding->frame, caller);
    if (stack->depth == STACK_DEEPEST)
        return _URC_NORMAL_STOP;
    /* An interrupted frame is at an instruction, and all others are after one. */
    unwinding->place = keep_place(caller.pc + (is_interrupted != 0));
    unwinding->frame = caller;
    stack->places[stack->depth++] = unwinding->place->number;
    stack->hash = hash_place(stack->hash, unwinding->place);
    if (is_interrupted)
        unwinding->place = places;
    return _URC_NO_REASON;
}

__attribute__((noinline)) static void unwind(struct stack *stack)
{
    struct unwinding unwinding = {stack, stack->caller};
    int saved_errno = errno;

    stack->hash = stack->depth = 0;
    /* The unwinder allocates for generated code, and holds a lock of its own meanwhile. */
    if (is_unwinding || stack->caller.pc - unwinder.start < unwinder.size)
        return;
    is_unwinding = true;
    if (_Unwind_Backtrace(take_frame, &unwinding) == _URC_END_OF_STACK &&
        is_unlearned(unwinding.place))
        unwinding.place->step = STEP_LAST;
    is_unwinding = false;
    errno = saved_errno;
}

void stack_hash(struct stack *stack)
{
    stack->depth = 0;
    if (!hash_from_cache(stack) && !read_from_cache(stack))
        unwind(stack);
}

void stack_read(struct stack *stack)
{
    if (!stack->depth && stack->hash)
        read_from_cache(stack);
}

/* Another library may be loaded where this one was. */
static void forget_module(uint32_t module)
{
    bool lock = lock_take();

    modules[module].start = 0;
    for (uint32_t i = 1; i < place_count; i++) {
        if (places[i].module == module)
            places[i].pc = 0;
    }
    lock_release(lock);
}

EXPORTED int dlclose(void *handle)
{
    if (!next_dlclose)
        FIND_NEXT(next_dlclose, "dlclose");

    int result = next_dlclose(handle);
    for (uint32_t i = 1; i < module_count; i++) {
        if (modules[i].start && !extent_at(modules[i].start).size)
            forget_module(i);
    }
    return result;
}

void event_add_modules(struct bytes *event)
{
    event_add_number(event, module_count);
    bytes_add(event, names.ptr, names.len);
}

void event_add_stack(struct bytes *event, const uint32_t *numbers, uint32_t depth)
{
    event_add_number(event, depth);
    for (uint32_t i = 0; i < depth; i++) {
        event_add_number(event, places[numbers[i]].module);
        event_add_number(event, places[numbers[i]].offset);
    }
}
