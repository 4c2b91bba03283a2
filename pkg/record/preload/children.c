/*
 * Stands in front of exec, spawn, wait and _exit. Only a parent can tell of a program that the
 * recorder is not loaded into, and of the signal that ended one.
 */
#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "record/preload/process.h"

static struct {
    __typeof__(execve) *execve, *execvpe;
    __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
    __typeof__(wait4) *wait4;
    __typeof__(waitid) *waitid;
    void (*exit)(int status);
} next;

void children_prepare(void)
{
    FIND_NEXT(next.execve, "execve");
    FIND_NEXT(next.execvpe, "execvpe");
    FIND_NEXT(next.posix_spawn, "posix_spawn");
    FIND_NEXT(next.posix_spawnp, "posix_spawnp");
    FIND_NEXT(next.wait4, "wait4");
    FIND_NEXT(next.waitid, "waitid");
    FIND_NEXT(next.exit, "_exit");
}

static void add_if_program(struct bytes *path, const char *file)
{
    if (syscall(SYS_faccessat, AT_FDCWD, file, X_OK) == 0)
        bytes_add_real_path(path, file);
}

/* Adds nothing if there is no such program. */
static void find_program(struct bytes *path, const char *file, bool searches)
{
    const char *folders = variable_value(environ, "PATH");
    struct bytes candidate = {0};

    if (!searches || strchr(file, '/')) {
        add_if_program(path, file);
        return;
    }
    for (folders = folders ? folders : "/bin:/usr/bin"; folders && !path->len;) {
        const char *colon = strchr(folders, ':');

        candidate.len = 0;
        bytes_add(&candidate, folders, colon ? (size_t)(colon - folders) : strlen(folders));
        bytes_join(&candidate, candidate.len ? "/" : "", file, NULL);
        add_if_program(path, bytes_text(&candidate));
        folders = colon ? colon + 1 : NULL;
    }
    bytes_release(&candidate);
}

/* By these the launcher finds a runner's child in its list of tests. */
static void add_keys(struct bytes *event, char *const *words)
{
    size_t count = 0;

    while (process.runner && words && words[count])
        count++;
    event_add_number(event, count);
    for (size_t i = 0; i < count; i++)
        event_add_number(event, event_key(0, words[i]));
}

/* Leaves the event empty if there is no such program. */
static void describe_exec(struct bytes *event, long parent, const char *file, bool searches,
                          char *const *arguments, char *const *environment)
{
    struct bytes path = {0};

    if (process.folder)
        find_program(&path, file, searches);
    if (path.len) {
        event_begin(event, EVENT_EXEC, getpid());
        event_add_number(event, (uint64_t)parent);
        event_add_text(event, path.ptr);
        event_add_number(event, choice_has(path.ptr, file));
        event_add_number(event, arguments_key(arguments));
        bytes_add_folder(event);
        event_add_text(event, "");
        add_keys(event, arguments);
        add_keys(event, environment);
    }
    bytes_release(&path);
}

static int execute(const char *file, bool searches, char *const *arguments,
                   char *const *environment)
{
    struct bytes event = {0};

    describe_exec(&event, getppid(), file, searches, arguments, environment);
    if (event.len)
        event_send(&event);
    return (searches ? next.execvpe : next.execve)(file, arguments, environment);
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
    return execute(path, false, argv, envp);
}

EXPORTED int execv(const char *path, char *const argv[])
{
    return execute(path, false, argv, environ);
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return execute(file, true, argv, envp);
}

EXPORTED int execvp(const char *file, char *const argv[])
{
    return execute(file, true, argv, environ);
}

enum list_form { LIST_PLAIN, LIST_SEARCHES, LIST_HAS_ENVIRONMENT };

static int execute_list(const char *file, enum list_form form, const char *first, va_list rest)
{
    size_t count = 1;
    va_list counted;

    va_copy(counted, rest);
    while (va_arg(counted, char *))
        count++;
    va_end(counted);

    char **arguments = alloca((count + 1) * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return execute(file, form == LIST_SEARCHES, arguments,
                   form == LIST_HAS_ENVIRONMENT ? va_arg(rest, char **) : environ);
}

#define EXECUTE_LIST(name, form)                                                                   \
    EXPORTED int name(const char *file, const char *arg, ...)                                      \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        int result = execute_list(file, form, arg, rest);                                          \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

EXECUTE_LIST(execl, LIST_PLAIN)
EXECUTE_LIST(execlp, LIST_SEARCHES)
EXECUTE_LIST(execle, LIST_HAS_ENVIRONMENT)

/* The event is dated before the child's own, though it is sent after. */
static int spawn(pid_t *pid, const char *file, bool searches,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const *arguments, char *const *environment)
{
    struct bytes event = {0};
    pid_t unwanted;

    pid = pid ? pid : &unwanted;
    describe_exec(&event, getpid(), file, searches, arguments, environment);

    int error = (searches ? next.posix_spawnp : next.posix_spawn)(pid, file, actions, attributes,
                                                                  arguments, environment);
    if (!error && event.len) {
        ((struct event_head *)event.ptr)->pid = *pid;
        event_send(&event);
    }
    bytes_release(&event);
    return error;
}

EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    return spawn(pid, path, false, actions, attrp, argv, envp);
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    return spawn(pid, file, true, actions, attrp, argv, envp);
}

static void send_reaped(pid_t pid, int status, const struct rusage *usage)
{

    struct bytes event = {0};

    if (!process.folder || pid <= 0 || !(WIFEXITED(status) || WIFSIGNALED(status)))
        return;
    event_begin(&event, EVENT_REAPED, pid);

    event_add_number(&event, (uint64_t)status);
    event_add_number(&event, usage ? own_resident_peak(usage, process_resident_peak()) : 0);
    event_send(&event);
}

static pid_t reap(pid_t pid, int *status, int options, struct rusage *usage)
{
    struct rusage own_usage;
    int own_status = 0;

    status = status ? status : &own_status;
    usage = usage ? usage : &own_usage;
    pid = next.wait4(pid, status, options, usage);

    int saved_errno = errno;
    if (pid > 0)
        send_reaped(pid, *status, usage);
    errno = saved_errno;
    return pid;
}

EXPORTED pid_t wait4(pid_t pid, int *stat_loc, int options, struct rusage *usage)
{
    return reap(pid, stat_loc, options, usage);
}

EXPORTED pid_t wait3(int *stat_loc, int options, struct rusage *usage)
{
    return reap(-1, stat_loc, options, usage);
}

EXPORTED pid_t waitpid(pid_t pid, int *stat_loc, int options)
{
    return reap(pid, stat_loc, options, NULL);
}

EXPORTED pid_t wait(int *stat_loc)
{
    return reap(-1, stat_loc, 0, NULL);
}

EXPORTED int waitid(idtype_t idtype, id_t id, siginfo_t *infop, int options)
{
    int result = next.waitid(idtype, id, infop, options);

    if (result || !infop)
        return result;
    if (infop->si_code == CLD_EXITED)
        send_reaped(infop->si_pid, W_EXITCODE(infop->si_status, 0), NULL);
    else if (infop->si_code == CLD_KILLED || infop->si_code == CLD_DUMPED)
        send_reaped(infop->si_pid, W_EXITCODE(0, infop->si_status), NULL);
    return result;
}

EXPORTED void _exit(int status)
{
    process_exit(true);
    next.exit(status);
    __builtin_unreachable();
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}
