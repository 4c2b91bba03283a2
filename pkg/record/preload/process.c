#include "record/preload/process.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>

struct process process;

static const char *events_path;
static long own_pid;

void event_begin(struct bytes *event, enum event_kind kind, long pid)
{
    struct event_head head = {0, clock_ns(), (int32_t)kind, (int32_t)pid};

    bytes_add(event, &head, sizeof head);
}

void event_add_number(struct bytes *event, uint64_t number)
{
    bytes_add(event, &number, sizeof number);
}

void event_add_text(struct bytes *event, const char *text)
{
    bytes_add(event, text, strlen(text) + 1);
}

/* Under a limit, a write to the shared file could end the program with SIGXFSZ. */
static bool has_room(long fd, size_t size)
{
    struct rlimit limit = {RLIM_INFINITY};

    syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    return limit.rlim_cur == RLIM_INFINITY ||
           (rlim_t)syscall(SYS_lseek, fd, 0L, SEEK_END) + size <= limit.rlim_cur;
}

/* The file is opened each time, since programs count and close their descriptors. */
void event_send(struct bytes *event)
{
    int saved_errno = errno;
    long fd = events_path && !event->failed
                  ? syscall(SYS_openat, AT_FDCWD, events_path, O_WRONLY | O_APPEND | O_CLOEXEC)
                  : -1;

    if (fd >= 0) {
        ((struct event_head *)event->ptr)->size = event->len;
        if (has_room(fd, event->len))
            syscall(SYS_write, fd, event->ptr, event->len);
        syscall(SYS_close, fd);
    }
    bytes_release(event);
    errno = saved_errno;
}

uint64_t arguments_key(char *const *arguments)
{
    uint64_t key = 0;

    for (size_t i = 1; arguments && arguments[0] && arguments[i]; i++)
        key = event_key(key, arguments[i]);
    return key;
}

bool process_prepare(char **environment)
{
    static const char *const names[] = {VARIABLE_FOLDER, VARIABLE_ROOT, VARIABLE_BUILD,
                                        VARIABLE_PROGRAMS, VARIABLE_PIPES};
    const char **settings[] = {&process.folder, &process.root, &process.build, &process.programs,
                               &process.pipes,  &events_path,  &process.path};
    const char *folder = variable_value(environment, VARIABLE_FOLDER);
    struct bytes copies = {0};

    children_prepare();
    if (!folder)
        return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = variable_value(environment, names[i]);

        event_add_text(&copies, value ? value : "");
    }
    bytes_join(&copies, folder, NULL);
    event_add_text(&copies, "/" EVENTS_FILE);
    bytes_add_real_path(&copies, "/proc/self/exe");

    const char *copy = copies.ptr;
    for (size_t i = 0; i < sizeof settings / sizeof *settings && !copies.failed; i++) {
        *settings[i] = copy;
        copy += strlen(copy) + 1;
    }
    return !copies.failed;
}

static void send_fork(void)
{
    struct bytes event = {0};

    event_begin(&event, EVENT_FORK, getpid());
    event_add_number(&event, (uint64_t)own_pid);
    event_send(&event);
    own_pid = getpid();
    process.is_fork = true;
}

static bool is_death_test(char **arguments)
{
    for (; *arguments; arguments++) {
        if (text_after(*arguments, "--gtest_internal_run_death_test="))
            return true;
    }
    return false;
}

void process_start(char **arguments, char **environment, enum watch watch, const char *reports)
{
    struct bytes event = {0};

    own_pid = getpid();
    event_begin(&event, EVENT_START, own_pid);
    event_add_number(&event, (uint64_t)getppid());
    event_add_text(&event, process.path);
    event_add_number(&event, watch);
    event_add_number(&event, arguments_key(arguments));
    event_add_text(&event, reports);
    event_add_number(&event, is_death_test(arguments));
    event_send(&event);
    process.runner = runner_announce(arguments, environment);
    pthread_atfork(NULL, NULL, send_fork);
}

/* getrusage would not do: its peak is inherited across exec. */
uint64_t process_resident_peak(void)
{
    struct bytes status = {0};
    uint64_t kibibytes = 0;

    bytes_add_file(&status, "/proc/self/status");
    for (const char *c = strstr(bytes_text(&status), "VmHWM:"); c && *c && *c != '\n'; c++) {
        if (*c >= '0' && *c <= '9')
            kibibytes = kibibytes * 10 + (uint64_t)(*c - '0');
    }
    bytes_release(&status);
    return kibibytes * 1024;
}

void process_exit(bool is_abrupt)
{
    struct bytes event = {0};

    /* A child of vfork shares these variables with its parent. */
    if (own_pid != getpid() || process.has_sent_exit)
        return;
    process.has_sent_exit = true;
    event_begin(&event, EVENT_EXIT, own_pid);
    event_add_number(&event, is_abrupt);
    event_add_number(&event, process_resident_peak());
    event_send(&event);
}
