#include "staged.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"

static bool is_direct(const struct staged *staged)
{
    return !strcmp(staged->path, staged->draft);
}

struct staged staged_begin(const char *path)
{
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return (struct staged){alloc_format("%s", path), alloc_format("%s", path)};

    /* A link stays a link: the file behind it is what gets replaced. */
    char *real = realpath(path, NULL);
    struct staged staged = {real ? real : alloc_format("%s", path)};
    str name = str_base_name(str_of(staged.path));

    staged.draft =
        alloc_format("%.*s.%s.memgate-draft", (int)(name.ptr - staged.path), staged.path, name.ptr);
    unlink(staged.draft);
    return staged;
}

bool staged_commit(struct staged *staged, struct error *err)
{
    return is_direct(staged) || rename(staged->draft, staged->path) == 0 ||
           error_set(err, "cannot write %s: %s", staged->path, strerror(errno));
}

void staged_release(struct staged *staged)
{
    if (staged->path && !is_direct(staged))
        unlink(staged->draft);
    free(staged->path);
    free(staged->draft);
    *staged = (struct staged){0};
}

bool staged_make_folder(const char *path, struct error *err)
{
    char *part = alloc_format("%s/", path);
    int failure = ENOTDIR;
    struct stat status;

    for (char *slash = strchr(part + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(part, 0777) != 0 && errno != EEXIST && failure == ENOTDIR)
            failure = errno;
        *slash = '/';
    }
    free(part);
    return (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
           error_set(err, "cannot create the folder %s: %s", path, strerror(failure));
}

bool staged_is_same_file(const char *a, const char *b)
{
    struct stat first, second;

    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
