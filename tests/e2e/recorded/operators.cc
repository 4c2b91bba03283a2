// Replaces only the two basic operators, with a header before each block, and expects bad_alloc.
#include <cstdint>
#include <cstdlib>
#include <new>

static char *volatile held;
static volatile size_t huge = SIZE_MAX / 4;

#ifdef REPLACES
void *operator new(size_t size)
{
    char *block = static_cast<char *>(malloc(size + 16));

    return block ? block + 16 : throw std::bad_alloc();
}

void operator delete(void *block) noexcept
{
    free(static_cast<char *>(block) - 16);
}
#endif

int main()
{
    held = new char;
    delete held;
    try {
        held = new char[huge];
    } catch (const std::bad_alloc &) {
        return 0;
    }
    return 1;
}
