#include "record/preload/checker.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "record/preload/restart.h"

static struct {
    int (*check_leaks)(void);
    void (*set_report_path)(const char *path);
    void (*set_death_callback)(void (*callback)(void));
    void (*before_check)(void);
    struct bytes reports; /* A sanitizer adds ".PID" to this path. */
    bool watches_heap, has_fork_lock, forks_alone;
    long pid; /* Of the process whose heap may be checked. */
    int exit_status;
} checker;

static void restore_environment(char **environment)
{
    size_t count = 0;

    while (environment[count])
        count++;
    for (size_t i = 0; i < count; i++) {
        size_t from = i + RESTART_LEADING_VARIABLES;

        environment[i] = from < count - 1 ? environment[from] : NULL;
    }
}

enum watch checker_start(char **arguments, char **environment)
{
    const char *mark = *environment ? text_after(*environment, RESTART_MARK "=") : NULL;

    if (!mark || !process_prepare(environment))
        abort();

    enum watch watch = (enum watch)(mark[0] - '0');
    bytes_join(&checker.reports, process.folder, "/" REPORTS_FOLDER "/", mark + 2, NULL);
    checker.pid = getpid();
    restore_environment(environment);
    process_start(arguments, environment, watch, mark + 2);
    return watch;
}

void checker_prepare_heap(void)
{
    if (!stacks_prepare() || !heap_prepare())
        abort();
}

static uint64_t take_hex(const char **text)
{
    static const char digits[] = "0123456789abcdef";
    uint64_t number = 0;

    for (const char *digit; **text && (digit = strchr(digits, **text)); ++*text)
        number = number * 16 + (uint64_t)(digit - digits);
    return number;
}

/*
 * Finds our own stack for each block that the report lists. Returns false if one is unknown.
 *
 *   Direct leak of 7 byte(s) in 1 object(s) allocated from:
 *   0x602000000010 (7 bytes)
 */
static bool note_leaks(const char *line)
{
    bool is_direct = true, has_any = false;

    for (; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (text_after(line, "Direct leak of ") || text_after(line, "Indirect leak of "))
            is_direct = *line == 'D';
        if (text_after(line, "SUMMARY: "))
            return has_any;

        const char *rest = text_after(line, "0x");
        uintptr_t block = rest ? take_hex(&rest) : 0;
        if (!block || !text_after(rest, " ("))
            continue;
        if (!heap_note_leak(block, is_direct))
            return false;
        has_any = true;
    }
    return false;
}

static void add_report_path(struct bytes *path, const char *ending)
{
    bytes_join(path, bytes_text(&checker.reports), ending, ".", NULL);
    bytes_add_decimal(path, (uint64_t)getpid());
}

/*
 * A test or its runner may look for an error on stderr, so it gets a copy. The launcher gets none,
 * since the record would then have the error twice.
 */
static void repeat_errors(void)
{
    static const char *const endings[] = {"", "-undefined"};

    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct bytes path = {0}, report = {0}, target = {0};

        add_report_path(&path, endings[i]);
        bytes_add_file(&report, bytes_text(&path));
        if (strstr(bytes_text(&report), "SUMMARY: ") ||
            strstr(bytes_text(&report), "runtime error: "))
            bytes_add_real_path(&target, "/proc/self/fd/2");
        if (target.len && !strstr(process.pipes, target.ptr))
            syscall(SYS_write, STDERR_FILENO, report.ptr, report.len);
        bytes_release(&path);
        bytes_release(&report);
        bytes_release(&target);
    }
}

/* The runtime ends the process if it may not use ptrace, which is no fault of the test. */
static void keep_exit_status(void)
{
    fflush(NULL);
    syscall(SYS_exit_group, checker.exit_status);
}

/* A pointer that a returned function left there would hide its block from the leak check. */
__attribute__((noinline)) static void clear_dead_stack(void)
{
    enum { DEAD_WORDS = 2048 };
    volatile uintptr_t words[DEAD_WORDS];

    for (size_t i = 0; i < DEAD_WORDS; i++)
        words[i] = 0;
    (void)words;
}

/* A report that cannot be joined to our stacks stays in its file, and the launcher takes that. */
__attribute__((noinline)) static void check_leaks(void)
{
    struct bytes path = {0}, report = {0}, event = {0};

    bytes_join(&path, bytes_text(&checker.reports), "-leaks", NULL);
    checker.set_report_path(bytes_text(&path));
    checker.set_death_callback(keep_exit_status);
    if (checker.before_check)
        checker.before_check();

    bool has_leaks = checker.check_leaks();
    checker.set_death_callback(NULL);
    path.len = 0;
    add_report_path(&path, "-leaks");
    bytes_add_file(&report, bytes_text(&path));

    bool lock = lock_take();
    bool is_joined = has_leaks && note_leaks(bytes_text(&report));
    heap_send(is_joined);
    lock_release(lock);
    event_begin(&event, EVENT_CHECKED, checker.pid);
    /* The result of the check is the same when it is clean and when it is off. */
    event_add_number(&event, has_leaks || strstr(bytes_text(&report), "==Processing thread "));
    event_send(&event);
    if (is_joined || !has_leaks)
        syscall(SYS_unlinkat, AT_FDCWD, bytes_text(&path), 0);
}

/* Under a small limit, the runtime's report would raise SIGXFSZ while the program is stopped. */
static bool has_room_for_report(void)
{
    enum { ENOUGH_BYTES = 1 << 30 };
    struct rlimit limit = {RLIM_INFINITY};

    getrlimit(RLIMIT_FSIZE, &limit);
    return limit.rlim_cur >= ENOUGH_BYTES;
}

/* This was registered first, so it runs after every destructor. */
static void finish(int status, void *unused)
{
    (void)unused;
    process_exit(false);
    repeat_errors();
    if (getpid() != checker.pid)
        return;
    if (!checker.check_leaks || !has_room_for_report()) {
        bool lock = lock_take();

        heap_send(false);
        lock_release(lock);
        return;
    }
    checker.exit_status = status;
    /* Another thread's stack may be too small for it. */
    if (gettid() == checker.pid)
        clear_dead_stack();
    check_leaks();
}

__attribute__((destructor)) static void finish_without_heap(void)
{
    if (!checker.watches_heap)
        process_exit(false);
}

/* No thread may be inside the allocator at a fork, or the child waits for it for ever. */
static void before_fork(void)
{
    bool lock = lock_take();

    checker.has_fork_lock = lock;
    checker.forks_alone = __libc_single_threaded && getpid() == checker.pid;
}

static void after_fork(void)
{
    lock_release(checker.has_fork_lock);
}

/* By this stack the launcher knows the child of a death test. */
static void after_fork_in_child(void)
{
    struct bytes event = {0};
    struct stack stack;

    after_fork();
    /* What only another thread's stack points to would look leaked in the child. */
    if (checker.forks_alone) {
        checker.pid = getpid();
        if (!heap_start_fork())
            abort();
    }
    stack_take(&stack, CALLER());
    stack_read(&stack);
    event_begin(&event, EVENT_FORKED_AT, getpid());
    event_add_modules(&event);
    event_add_stack(&event, stack.places, stack.depth);
    event_send(&event);
}

void checker_watch_heap(void *runtime, bool checks_leaks, void (*before_check)(void))
{
    if (checks_leaks) {
        *(void **)&checker.check_leaks = dlsym(runtime, "__lsan_do_recoverable_leak_check");
        *(void **)&checker.set_report_path = dlsym(runtime, "__sanitizer_set_report_path");
    }
    *(void **)&checker.set_death_callback = dlsym(runtime, "__sanitizer_set_death_callback");
    checker.set_death_callback(repeat_errors);
    checker.before_check = before_check;
    checker.watches_heap = true;
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    on_exit(finish, NULL);
    heap_start_counting();
}

/*
 * GCC's UBSan is a library of its own, and calls this when it starts. The call would reach the
 * other sanitizer, and leave UBSan's reports on stderr.
 */
EXPORTED void set_report_path(const char *path) __asm__("__sanitizer_set_report_path");
void set_report_path(const char *path)
{
    struct extent caller = extent_at((uintptr_t)__builtin_return_address(0));
    bool is_ubsan = caller.size && text_after(text_base_name(caller.name), "libubsan.so");
    void (*next)(const char *path);
    struct bytes own = {0};

    *(void **)&next = dlsym(is_ubsan ? dlopen(caller.name, RTLD_LAZY | RTLD_NOLOAD) : RTLD_NEXT,
                            "__sanitizer_set_report_path");
    bytes_join(&own, bytes_text(&checker.reports), "-undefined", NULL);
    if (next)
        next(is_ubsan ? bytes_text(&own) : path);
    bytes_release(&own);
}
