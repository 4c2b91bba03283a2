#include "record/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "record/events.h"
#include "record/launch.h"
#include "record/libraries.h"

#define RUNTIME "liblsan.so.0"

bool workspace_read(struct buf *out, const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 && launch_read_all(fd, out);

    if (!ok)
        error_set(err, "cannot read %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return ok;
}

bool workspace_write(const struct workspace *workspace, const char *name, str bytes,
                     struct error *err)
{
    char *path = alloc_format("%s/%s", workspace->folder, name);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRWXU);
    bool ok = fd >= 0 ? file_write_all(fd, bytes, err) : error_set(err, "%s", strerror(errno));

    if (!ok)
        error_prefix(err, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    free(path);
    return ok;
}

static bool make_link(const struct workspace *workspace, const char *name, const char *target)
{
    char *path = alloc_format("%s/%s", workspace->folder, name);
    bool ok = symlink(target, path) == 0;

    free(path);
    return ok;
}

static bool make_folder(const struct workspace *workspace, const char *name, struct error *err)
{
    char *path = alloc_format("%s/%s", workspace->folder, name);
    bool ok = file_make_folder(path, err);

    free(path);
    return ok;
}

static bool fill(const struct workspace *workspace, struct error *err)
{
    static const char *const libraries[] = {
        LIBRARY_FOLDER "/follow.so", LIBRARY_FOLDER "/allocate.so", LIBRARY_FOLDER "/hooks.so"};
    bool ok =
        make_folder(workspace, LIBRARY_FOLDER, err) &&
        make_folder(workspace, REPORTS_FOLDER, err) &&
        (make_link(workspace, LIBRARY_LINK, LIBRARY_FOLDER) ||
         error_set(err, "cannot make a link in %s: %s", workspace->folder, strerror(errno))) &&
        workspace_write(workspace, EVENTS_FILE, S(""), err);

    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        ok = ok && workspace_write(workspace, libraries[i],
                                   library_bytes(libraries[i] + sizeof LIBRARY_FOLDER), err);
    return ok;
}

/* The loader looks where it would for memgate itself, so the tarball's copy comes first. */
static char *find_runtime(void)
{
    char *listing = alloc_format("LD_LIBRARY_PATH=%s",
                                 getenv("LD_LIBRARY_PATH") ? getenv("LD_LIBRARY_PATH") : "");
    struct buf libraries = {0};
    str path = {0};

    launch_and_read(&libraries, (const char *[]){"/proc/self/exe", NULL},
                    (char *[]){"LD_TRACE_LOADED_OBJECTS=1", "LD_PRELOAD=" RUNTIME, listing, NULL},
                    ".");
    if (str_cut(buf_str(&libraries), S(RUNTIME " => "), NULL, &path))
        str_cut(path, S(" (0x"), &path, NULL);

    char *setting = alloc_format("%.*s", STR_ARG(path));
    buf_release(&libraries);
    free(listing);
    return setting;
}

/* LD_PRELOAD has no way to quote, so the runtime gets a name in our folder. */
static void add_runtime(struct workspace *workspace)
{
    char *path = find_runtime(), *link = alloc_format("%s/" RUNTIME, workspace->folder);
    char *real = realpath(path, NULL);

    vec_push(&workspace->environment,
             alloc_format(VARIABLE_RUNTIME "=%s",
                          real && make_link(workspace, RUNTIME, real) ? link : ""));
    free(real);
    free(link);
    free(path);
}

/* Ours goes first, and takes the place of that of a `memgate run` around this one. */
static void add_preloads(struct workspace *workspace)
{
    struct buf list = {0};

    buf_printf(&list, "LD_PRELOAD=%s/" LIBRARY_LINK "/follow.so", workspace->folder);
    for (str rest = str_of(getenv("LD_PRELOAD")); rest.len;) {
        str library = str_take_field(&rest, ':');

        if (!str_ends(library, S(LIBRARY_LINK "/follow.so")))
            buf_printf(&list, ":%.*s", STR_ARG(library));
    }
    buf_cstr(&list);
    vec_push(&workspace->environment, list.ptr);
}

static void set_environment(struct workspace *workspace, const struct record_request *request)
{
    struct buf programs = {0};

    for (char **entry = environ; *entry; entry++) {
        if (!str_starts(str_of(*entry), S("LD_PRELOAD=")) &&
            !str_starts(str_of(*entry), S(VARIABLE_PREFIX)))
            vec_push(&workspace->environment, alloc_format("%s", *entry));
    }
    for (size_t i = 0; i < request->program_count; i++)
        buf_printf(&programs, "%s\n", request->programs[i]);
    add_preloads(workspace);
    if (request->has_checker)
        add_runtime(workspace);
    vec_push(&workspace->environment, alloc_format(VARIABLE_FOLDER "=%s", workspace->folder));
    vec_push(&workspace->environment, alloc_format(VARIABLE_ROOT "=%s", workspace->root));
    vec_push(&workspace->environment, alloc_format(VARIABLE_BUILD "="));
    vec_push(&workspace->environment, alloc_format(VARIABLE_PROGRAMS "=%s", buf_cstr(&programs)));
    vec_push(&workspace->environment, NULL);
    buf_release(&programs);
}

bool workspace_create(struct workspace *workspace, const struct record_request *request,
                      struct error *err)
{
    const char *parent = file_temporary_folder();

    /* Neither LD_PRELOAD nor a sanitizer's options could carry such a path. */
    if (*parent != '/' || strpbrk(parent, " :\"$"))
        parent = "/tmp";

    char *folder = alloc_format("%s/memgate-run-XXXXXX", parent);
    workspace->root = realpath(".", NULL);
    if (!workspace->root || !mkdtemp(folder)) {
        free(folder);
        return error_set(err, "cannot %s %s: %s", workspace->root ? "make a folder in" : "find",
                         workspace->root ? parent : "the current folder", strerror(errno));
    }
    workspace->folder = folder;
    set_environment(workspace, request);
    return fill(workspace, err);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void workspace_destroy(struct workspace *workspace)
{
    enum { OPEN_FOLDERS = 8 };

    if (workspace->folder)
        nftw(workspace->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    VEC_EACH (char *, entry, &workspace->environment)
        free(*entry);
    vec_release(&workspace->environment);
    free(workspace->folder);
    free(workspace->root);
}
