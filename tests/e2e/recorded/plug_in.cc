// Has thread-local data, throws, and leaks in a function that -DNAME names.
#include <cstdio>
#include <cstdlib>

static thread_local void *volatile held;

extern "C" __attribute__((noinline)) void NAME()
{
    held = malloc(17);
    held = nullptr;
}

extern "C" void enter()
{
    try {
        throw 1;
    } catch (int) {
        NAME();
        held = nullptr;
    }
}

__attribute__((constructor)) static void announce()
{
    puts("constructed");
}
