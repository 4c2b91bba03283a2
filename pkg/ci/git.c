#include "ci/git.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

static void read_to_end(struct buf *out, int fd)
{
    enum { PIECE_BYTES = 65536 };
    ssize_t length;

    do {
        length = read(fd, buf_reserve(out, PIECE_BYTES), PIECE_BYTES);
        out->len += (size_t)MAX(length, 0);
    } while (length > 0 || (length < 0 && errno == EINTR));
}

bool program_output(struct buf *out, const char *const *argv)
{
    posix_spawn_file_actions_t actions;
    int ends[2], status = 0;
    pid_t child;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    /* The standard input may be a log, or meant for the tests. */
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    bool started = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    read_to_end(out, ends[0]);
    close(ends[0]);
    return started && waitpid(child, &status, 0) == child && status == 0;
}

static bool run_git(struct buf *out, const char *checkout, va_list arguments)
{
    /* In a container the checkout has another owner, and git only uses it if told where it is. */
    const char *argv[16] = {"git", "-C", checkout, "--git-dir=.git", "-c", "core.quotePath=false"};

    for (size_t i = 6; i + 1 < COUNT_OF(argv) && argv[i - 1]; i++)
        argv[i] = va_arg(arguments, const char *);
    return program_output(out, argv);
}

bool git_output(struct buf *out, const char *checkout, ...)
{
    va_list arguments;

    va_start(arguments, checkout);
    bool ok = run_git(out, checkout, arguments);
    va_end(arguments);
    return ok;
}

const char *git_line(struct arena *arena, const char *checkout, ...)
{
    struct buf out = {0};
    va_list arguments;

    va_start(arguments, checkout);
    bool ok = run_git(&out, checkout, arguments);
    va_end(arguments);

    str rest = buf_str(&out);
    const char *line = ok && rest.len ? arena_str(arena, str_take_field(&rest, '\n')).ptr : NULL;
    buf_release(&out);
    return line;
}

const char *git_find_checkout(struct arena *arena, const char **path)
{
    const char *folder = ".", *rest = *path;

    while (access(text_format(arena, "%s/.git", folder), F_OK) != 0) {
        const char *slash = strchr(rest, '/');

        if (!slash || **path == '/')
            return NULL;
        folder = arena_str(arena, (str){*path, (size_t)(slash - *path)}).ptr;
        rest = slash + 1;
    }
    *path = rest;
    return folder;
}

static bool has_commit(struct arena *arena, const char *checkout, const char *commit)
{
    return git_line(arena, checkout, "rev-parse", "--quiet", "--verify",
                    text_format(arena, "%s^{commit}", commit), NULL);
}

bool git_need_commit(const char *checkout, const char *commit)
{
    struct arena arena = {0};

    if (!has_commit(&arena, checkout, commit))
        git_line(&arena, checkout, "fetch", "--quiet", "--no-tags", "--depth=1", "origin", commit,
                 NULL);

    bool has = has_commit(&arena, checkout, commit);
    arena_release(&arena);
    return has;
}

/* Unlike `rev-parse COMMIT^`, reading the commit itself works in a shallow clone. */
bool git_merge_parents(struct arena *arena, const char *checkout, const char *commit,
                       const char *parents[2])
{
    struct buf object = {0};
    size_t count = 0;

    if (has_commit(arena, checkout, commit))
        git_output(&object, checkout, "cat-file", "commit", commit, NULL);
    for (str rest = buf_str(&object), line; (line = str_take_field(&rest, '\n')).len;) {
        if (str_take(&line, S("parent ")) && count++ < 2)
            parents[count - 1] = arena_str(arena, line).ptr;
    }
    buf_release(&object);
    return count == 2;
}
