/* `acts NAME` does what the function of that name does; $ACT overrides it. Each is a trap for a
 * recorder. */
#define _GNU_SOURCE
#include <alloca.h>
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
#define CHECK(truth) ((truth) ? (void)0 : exit(9))

static void *volatile held;
static volatile size_t huge = SIZE_MAX / 4;
static volatile int done;
static char **words;

KEEP static void *make(size_t size)
{
    return held = malloc(size), held;
}

KEEP static void lose(size_t size)
{
    make(size);
    held = NULL;
}

KEEP static void from_left(void)
{
    lose(10), done++;
}

KEEP static void from_right(void)
{
    lose(20), done += 2;
}

static void clean(void)
{
    free(make(100));
}

static void leak(void)
{
    from_left(), from_right(), done++;
}

KEEP static void leak_list(void)
{
    void *inner = make(30);

    *(void **)make(8) = inner;
    held = NULL;
}

KEEP static void double_free(void)
{
    free(make(40));
    free(held), done++;
}

KEEP static void invalid_free(void)
{
    held = (char *)make(64) + 16;
    free(held), done++;
}

KEEP static void overflow(void)
{
    ((volatile char *)make(8))[8] = 1;
    free(held);
    lose(5), done++;
}

KEEP static void overrun(void)
{
    memset(make(24), 1, 40 + done);
    free(held), done++;
}

static void perturbed(void)
{
    CHECK(*(unsigned char *)make(8) == 0xfe);
    free(held);
}

/* Each byte of what malloc_usable_size gives may be used, and realloc keeps them. */
static void grow_and_shrink(void)
{
    size_t room = 0;

    for (size_t size = 1; size < 4000000; size += 50) {
        CHECK((held = realloc(held, size)) &&
              (!room || ((char *)held)[(room < size ? room : size) - 1] == 7));
        memset((char *)held + room, 7, malloc_usable_size(held) - room);
        room = malloc_usable_size(held);
    }
    CHECK((held = realloc(held, 10)) && ((char *)held)[9] == 7);
    free(held);
}

KEEP static void undefined(void)
{
    done = INT32_MAX;
    done++;
}

KEEP static void *build_index(size_t size)
{
    return held = calloc(1, size), held;
}

/* The peak is 300,000 bytes, in five allocations of 310,003. */
static void peak(void)
{
    void *first = make(10000), *index = build_index(100000);

    held = first = realloc(first, 200000);
    free(first), free(index), free(NULL);
    free(make(1)), free(make(2));
}

static void big_peak(void)
{
    memset(build_index(30 << 20), 1, 30 << 20);
    free(held);
}

static void fail(void)
{
    exit(1);
}

static void skip(void)
{
    exit(77);
}

static void crash(void)
{
    raise(SIGSEGV);
}

static void hang(void)
{
    puts("waiting"), fflush(stdout);
    sleep(100);
}

static void abrupt(void)
{
    _exit(0);
}

static void odd_requests(void)
{
    signal(SIGUSR1, SIG_IGN);
    CHECK((held = aligned_alloc(64, 100)) && (uintptr_t)held % 64 == 0);
    void *block = strcpy(held, "kept");
    CHECK(!(held = realloc(block, huge)) && !strcmp(block, "kept"));
    CHECK(!make(huge) && !(held = calloc(huge, huge)));
    free(block);
}

static void in_mapping(void)
{
    void **page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    page[0] = make(11);
    page[512] = make(13);
    held = NULL;
    munmap(page + 512, 4096);
}

static void *churn(void *unused)
{
    while (!done)
        free(held = NULL), free(strdup(words[0]));
    return unused;
}

static void in_child(void (*act)(void))
{
    if (!fork())
        act(), exit(0);
    wait(NULL);
}

static void fork_amid_threads(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, churn, NULL);
    for (int i = 0; i < 50; i++)
        in_child(clean);
    done = 1;
    pthread_join(thread, NULL);
}

static void leak_then_fork(void)
{
    from_left(), in_child(clean);
}

static void double_free_in_child(void)
{
    in_child(double_free);
}

static void *leak_in_thread(void *unused)
{
    from_left();
    return unused;
}

static void small_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    CHECK(!pthread_create(&thread, &attributes, leak_in_thread, NULL));
    pthread_join(thread, NULL);
}

static void *count_up(void *unused)
{
    done++;
    return unused;
}

static void race(void)
{
    pthread_t threads[2];

    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, count_up, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

KEEP static void with_alloca(size_t size, void (*act)(void))
{
    held = alloca(size);
    act(), done++;
}

KEEP static void narrow(size_t size)
{
    with_alloca(size, from_left), done++;
}

KEEP static void wide(size_t size)
{
    volatile char room[64] = {0};

    with_alloca(size, from_left), done += room[0];
}

/* The same stack pointer is reached through different callers, over the remains of earlier calls.
 */
static void growing_frames(void)
{
    for (size_t size = 512; size; size -= 16)
        narrow(size), wide(size);
}

static void on_signal(int number)
{
    from_left(), done += number;
}

KEEP static void in_handler(void)
{
    signal(SIGUSR1, on_signal);
    for (int i = 0; i < 3; i++)
        raise(SIGUSR1), done++;
}

static void plug_ins(void)
{
    for (char **path = words + 2; *path; path++) {
        void *library = dlopen(*path, RTLD_NOW);

        CHECK(library);
        ((void (*)(void))dlsym(library, "enter"))();
        dlclose(library);
    }
}

static void spawn(void)
{
    CHECK(!posix_spawn(NULL, words[2], NULL, NULL, words + 2, environ));
    wait(NULL);
}

static void echo(void)
{
    for (char **each = environ; *each; each++)
        puts(*each);
    for (char **each = words; *each; each++)
        puts(*each);
    for (int c; (c = getchar()) != EOF;)
        fputc(c, stderr);
}

#define ACT(name)                                                                                  \
    {                                                                                              \
#name, name                                                                                \
    }

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*act)(void);
    } acts[] = {ACT(clean),
                ACT(leak),
                ACT(leak_list),
                ACT(double_free),
                ACT(invalid_free),
                ACT(overflow),
                ACT(overrun),
                ACT(perturbed),
                ACT(grow_and_shrink),
                ACT(undefined),
                ACT(peak),
                ACT(big_peak),
                ACT(fail),
                ACT(skip),
                ACT(crash),
                ACT(hang),
                ACT(abrupt),
                ACT(odd_requests),
                ACT(in_mapping),
                ACT(fork_amid_threads),
                ACT(leak_then_fork),
                ACT(double_free_in_child),
                ACT(small_stack),
                ACT(race),
                ACT(growing_frames),
                ACT(in_handler),
                ACT(plug_ins),
                ACT(spawn),
                ACT(echo)};
    const char *name = getenv("ACT") ? getenv("ACT") : count > 1 ? arguments[1] : "clean";

    words = arguments;
    for (size_t i = 0; i < sizeof acts / sizeof *acts; i++) {
        if (!strcmp(acts[i].name, name)) {
            acts[i].act();
            return 0;
        }
    }
    return 8;
}
