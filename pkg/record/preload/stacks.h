/* Whole call stacks, from libgcc's unwinder with a cache in front. Any thread may take one. */
#ifndef MEMGATE_RECORD_PRELOAD_STACKS_H
#define MEMGATE_RECORD_PRELOAD_STACKS_H

#include "record/preload/system.h"

enum { STACK_DEEPEST = 256 };

/* The registers of a frame at a call. */
struct caller {
    uintptr_t pc, sp, fp;
};

/* Of the function that this stands in. */
#define CALLER()                                                                                   \
    ((struct caller){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),     \
                     *(uintptr_t *)__builtin_frame_address(0)})

struct stack {
    struct caller caller;
    uint64_t hash;
    uint32_t depth;
    uint32_t places[STACK_DEEPEST]; /* A number for each return address, innermost first. */
};

/* Where a program or library is loaded. */
struct extent {
    uintptr_t start, size, bias;
    const char *name;
};

bool stacks_prepare(void);
/* Call it without the lock: the unwinder may wait for the loader, which may wait for malloc. */
void stack_hash(struct stack *stack);
/* Sets the places too, which only a stack that is new needs. The lock may be held. */
void stack_read(struct stack *stack);

static inline void stack_take(struct stack *stack, struct caller caller)
{
    stack->caller = caller;
    stack_hash(stack);
}

/* Its size is 0 if no module has the address. */
struct extent extent_at(uintptr_t address);

/* These write the `modules` and a `stack` of events.h, under the lock. */
void event_add_modules(struct bytes *event);
void event_add_stack(struct bytes *event, const uint32_t *places, uint32_t depth);

#endif
