/* Takes stacks through random kinds of frames, and fails where the cache differs from the unwinder.
 */
#include <alloca.h>
#include <stdlib.h>
#include <unwind.h>

#include "record/preload/process.h"
#include "record/preload/stacks.h"

#define KEEP __attribute__((noinline))

enum { PAGE_BYTES = 4096 };

static uintptr_t expected[STACK_DEEPEST];
static unsigned expected_count, seed = 1;
static void *volatile held;
static int sorted_depth;

static _Unwind_Reason_Code expect(struct _Unwind_Context *context, void *unused)
{
    if (_Unwind_GetIP(context))
        expected[expected_count++] = _Unwind_GetIP(context);
    return _URC_NO_REASON;
}

/* An event has offsets, which are equal to addresses only within a page. */
KEEP void compare(void)
{
    struct bytes event = {0};
    struct stack stack;

    stack_take(&stack, CALLER());
    stack_read(&stack);
    event_add_stack(&event, stack.places, stack.depth);
    expected_count = 0;
    _Unwind_Backtrace(expect, NULL);
    if (stack.depth != expected_count - 1)
        exit(1);
    for (unsigned i = 1; i < expected_count; i++) {
        if ((((uint64_t *)event.ptr)[2 * i] - expected[i]) % PAGE_BYTES)
            exit(1);
    }
    bytes_release(&event);
}

void descend(int depth);

KEEP void growing(int depth)
{
    held = alloca(16 + seed / 256 % 300);
    descend(depth), held = NULL;
}

KEEP void large(int depth)
{
    char room[200];

    held = room;
    descend(depth), held = NULL;
}

KEEP void aligned(int depth)
{
    _Alignas(64) char room[64];

    held = room;
    descend(depth), held = NULL;
}

static int order(const void *a, const void *b)
{
    descend(sorted_depth);
    return 0;
}

KEEP void through_libc(int depth)
{
    sorted_depth = depth;
    qsort((int[]){1, 2}, 2, sizeof(int), order), held = NULL;
}

KEEP void descend(int depth)
{
    static void (*const kinds[])(int) = {growing, large, large, aligned, through_libc};

    seed = seed * 1103515245 + 12345;
    if (depth)
        kinds[seed / 65536 % 5](depth - 1);
    else
        compare();
    held = NULL;
}

int main(void)
{
    process.path = "/proc/self/exe";
    stacks_prepare();
    for (int i = 0; i < 5000; i++)
        descend(i % 9);
    return 0;
}
