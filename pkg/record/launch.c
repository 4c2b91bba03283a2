#include "record/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pattern.h"
#include "base/sink.h"
#include "record/events.h"
#include "record/workspace.h"

/* The command starts from this program, so that the recorder sees it start like any other. */
#define STARTER "/usr/bin/env"

enum { PIECE_BYTES = 64 << 10, STREAMS = 2 };

struct stream {
    int from, to;    /* `from` is -1 once it has ended. */
    struct buf held; /* An unfinished line, which the other stream must not split in the log. */
};

struct launch {
    struct launched *result;
    struct stream streams[STREAMS];
    struct sink log;
    int signals;
};

bool launch_read_all(int fd, struct buf *out)
{
    ssize_t count;

    while ((count = read(fd, buf_reserve(out, PIECE_BYTES), PIECE_BYTES)) > 0)
        out->len += (size_t)count;
    return count == 0;
}

void launch_and_read(struct buf *out, const char *const *words, char *const *environment,
                     const char *folder)
{
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t pid;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, folder);

    int error = posix_spawn(&pid, words[0], &actions, NULL, (char *const *)words, environment);
    close(ends[1]);
    launch_read_all(ends[0], out);
    close(ends[0]);
    if (!error)
        waitpid(pid, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);
}

static void end_stream(struct launch *launch, struct stream *stream)
{
    if (stream->from >= 0)
        close(stream->from);
    stream->from = -1;
    buf_add(&launch->log.buf, buf_str(&stream->held));
    buf_add(&launch->log.buf, stream->held.len ? S("\n") : S(""));
    buf_release(&stream->held);
}

/* Returns how many bytes came. A reader of ours that has gone away does not stop the tests. */
static size_t pass_on(struct launch *launch, struct stream *stream)
{
    struct buf *held = &stream->held;
    char *piece = buf_reserve(held, PIECE_BYTES);
    ssize_t count = read(stream->from, piece, PIECE_BYTES);
    struct error ignored;

    if (count <= 0) {
        end_stream(launch, stream);
        return 0;
    }
    file_write_all(stream->to, (str){piece, (size_t)count}, &ignored);
    held->len += (size_t)count;

    const char *last = memrchr(piece, '\n', (size_t)count);
    size_t whole = last ? (size_t)(last + 1 - held->ptr) : held->len > PIECE_BYTES ? held->len : 0;
    buf_add(&launch->log.buf, str_head(buf_str(held), whole));
    memmove(held->ptr, held->ptr + whole, held->len -= whole);
    sink_relieve(&launch->log);
    return (size_t)count;
}

/* A server that the command left running may hold the pipe for ever, so take only what is there. */
static void drain(struct launch *launch, struct stream *stream)
{
    int waiting = 0;

    if (stream->from >= 0)
        ioctl(stream->from, FIONREAD, &waiting);
    while (waiting > 0 && stream->from >= 0)
        waiting -= (int)pass_on(launch, stream);
    end_stream(launch, stream);
}

static uint64_t resident_peak_of_memgate(void)
{
    struct buf status = {0};
    struct error ignored;
    int64_t kibibytes = INT32_MAX;

    workspace_read(&status, "/proc/self/status", &ignored);

    str text = buf_str(&status);
    if (str_cut(text, S("VmHWM:"), NULL, &text))
        pattern_take(&text, " %d", &kibibytes);
    buf_release(&status);
    return (uint64_t)kibibytes * 1024;
}

static bool reap(struct launched *command)
{
    struct rusage usage = {0};
    bool has_ended = wait4(command->pid, &command->status, WNOHANG, &usage) != 0;

    command->resident_peak_bytes = own_resident_peak(&usage, resident_peak_of_memgate());
    return has_ended;
}

/* Returns whether the command has ended. */
static bool take_signal(struct launch *launch)
{
    struct signalfd_siginfo signal;

    if (read(launch->signals, &signal, sizeof signal) != sizeof signal)
        return false;
    if (signal.ssi_signo == SIGCHLD)
        return reap(launch->result);
    /* The terminal sends its signals to the command too. */
    if (signal.ssi_code != SI_KERNEL && signal.ssi_signo != SIGPIPE)
        kill(launch->result->pid, (int)signal.ssi_signo);
    return false;
}

static void follow(struct launch *launch)
{
    for (bool has_ended = false; !has_ended;) {
        struct pollfd waits[] = {{launch->streams[0].from, POLLIN},
                                 {launch->streams[1].from, POLLIN},
                                 {launch->signals, POLLIN}};

        poll(waits, COUNT_OF(waits), -1);
        for (size_t i = 0; i < STREAMS; i++) {
            if (waits[i].revents)
                pass_on(launch, &launch->streams[i]);
        }
        has_ended = waits[STREAMS].revents && take_signal(launch);
    }
}

/* If so, one pipe serves both, and their lines keep their order. */
static bool is_stderr_stdout(void)
{
    struct stat out, error;

    return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &error) &&
           out.st_dev == error.st_dev && out.st_ino == error.st_ino;
}

static uintmax_t inode_of(int fd)
{
    struct stat status;

    return fstat(fd, &status) ? 0 : status.st_ino;
}

/* A copy of the list, with one more variable. Free that and the list. */
static char **with_pipes(char *const *environment, const struct launch *launch)
{
    VEC(char *) all = {0};

    vec_push(&all,
             alloc_format(VARIABLE_PIPES "=pipe:[%ju] pipe:[%ju]",
                          inode_of(launch->streams[0].from), inode_of(launch->streams[1].from)));
    do
        vec_push(&all, *environment);
    while (*environment++);
    return all.items;
}

/* Returns 0, or an errno. */
static int spawn(struct launch *launch, const struct record_request *request,
                 char *const *environment, const sigset_t *mask)
{
    const char **words = alloc_zeroed(request->word_count + 3, sizeof *words);
    int out[2] = {-1, -1}, errors[2] = {-1, -1}, error = 0;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t defaults;

    words[0] = STARTER;
    words[1] = "--";
    memcpy((void *)(words + 2), (const void *)request->command,
           request->word_count * sizeof *words);
    if (pipe2(out, O_CLOEXEC) || (!is_stderr_stdout() && pipe2(errors, O_CLOEXEC)))
        error = errno;
    launch->streams[0] = (struct stream){out[0], STDOUT_FILENO};
    launch->streams[1] = (struct stream){errors[0], STDERR_FILENO};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors[1] < 0 ? out[1] : errors[1], STDERR_FILENO);
    /* memgate ignores this one for its own sake. */
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    char **variables = with_pipes(environment, launch);
    if (!error)
        error = posix_spawn(&launch->result->pid, STARTER, &actions, &attributes,
                            (char *const *)words, variables);
    free(*variables);
    free((void *)variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(out[1]);
    close(errors[1]);
    free((void *)words);
    return error;
}

bool launch_command(struct launched *launched, const struct record_request *request,
                    char *const *environment, const char *output_path, struct error *err)
{
    static const int taken[] = {SIGCHLD, SIGPIPE, SIGHUP,  SIGINT,
                                SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct launch launch = {launched};
    sigset_t signals, mask;

    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        sigaddset(&signals, taken[i]);
    /* If our parent left it ignored, the kernel would throw away the command's status. */
    signal(SIGCHLD, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &signals, &mask);
    launch.signals = signalfd(-1, &signals, SFD_CLOEXEC);
    sink_open(&launch.log, output_path);

    int error = launch.signals < 0 ? errno : spawn(&launch, request, environment, &mask);
    if (!error)
        follow(&launch);
    for (size_t i = 0; i < STREAMS && launch.signals >= 0; i++)
        drain(&launch, &launch.streams[i]);
    close(launch.signals);
    signal(SIGPIPE, SIG_IGN);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return sink_close(&launch.log, err) &&
           (!error || error_set(err, "cannot start %s: %s", STARTER, strerror(error)));
}
