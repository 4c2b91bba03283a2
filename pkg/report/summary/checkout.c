#include "report/summary/checkout.h"

#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "report/summary/phrases.h"

enum { MOST_WALKED_FILES = 200000 };

/* Paths by a hash. A key that was given two paths has NULL. */
struct paths {
    VEC(const char *) list;
    struct map index;
};

struct checkout {
    pthread_mutex_t lock;
    struct arena arena;
    const struct run *run;
    const char *workspace; /* NULL outside CI, where paths start from the current folder. */
    const char *root;      /* The workspace, or else the current folder; or NULL. */
    struct buf link_start; /* "https://host/owner/name/blob/COMMIT/", or empty. */
    struct map changed;
    struct paths resolved, by_base_name;
    bool is_walked;
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

/* From "https://user:token@host/a/b.git", "ssh://git@host:22/a/b" or "git@host:a/b.git". */
static bool add_project_address(struct buf *out, str remote)
{
    str scheme = S("ssh"), host;
    bool has_scheme = str_cut(remote, S("://"), &scheme, &remote);
    bool is_web = str_eq(scheme, S("https")) || str_eq(scheme, S("http"));

    host = str_take_field(&remote, has_scheme ? '/' : ':');
    str_cut_last(host, S("@"), NULL, &host);
    if (!is_web)
        str_cut(host, S(":"), &host, NULL);
    str_take_suffix(&remote, S("/"));
    str_take_suffix(&remote, S(".git"));
    if (!host.len || !remote.len || str_contains(remote, S("@")))
        return false;
    buf_add(out, is_web ? scheme : S("https"));
    buf_add(out, S("://"));
    text_add_clean(out, host);
    buf_add_char(out, '/');
    phrase_uri_path(out, remote);
    return true;
}

/* `view` is the host's word for a file at a commit. */
static void set_link_start(struct buf *out, const char *remote, const char *view,
                           const char *commit)
{
    if (!commit || !add_project_address(out, str_of(remote)))
        return;
    buf_add(out, str_of(strstr(buf_cstr(out), "://bitbucket.org/") ? "/src/" : view));
    phrase_uri_path(out, str_of(commit));
    buf_add_char(out, '/');
}

struct checkout *checkout_open(const struct run *run)
{
    struct checkout *checkout = alloc_zeroed(1, sizeof *checkout);
    const char *server = variable("GITHUB_SERVER_URL"), *name = variable("GITHUB_REPOSITORY");

    pthread_mutex_init(&checkout->lock, NULL);
    checkout->run = run;
    if ((checkout->workspace = variable("GITHUB_WORKSPACE"))) {
        if (server && name)
            set_link_start(&checkout->link_start,
                           text_format(&checkout->arena, "%s/%s", server, name), "/blob/",
                           variable("GITHUB_SHA"));
    } else if ((checkout->workspace = variable("CI_PROJECT_DIR"))) {
        set_link_start(&checkout->link_start, variable("CI_PROJECT_URL"), "/-/blob/",
                       variable("CI_COMMIT_SHA"));
    } else if (variable("JENKINS_URL") && (checkout->workspace = variable("WORKSPACE"))) {
        set_link_start(&checkout->link_start, variable("GIT_URL"), "/blob/",
                       variable("GIT_COMMIT"));
    }

    char *here = checkout->workspace ? NULL : getcwd(NULL, 0);
    checkout->root = here ? arena_str(&checkout->arena, str_of(here)).ptr : checkout->workspace;
    free(here);
    VEC_EACH (const char *const, path, &run->changed_files)
        map_add(&checkout->changed, hash_str(0, str_of(*path)));
    return checkout;
}

static void paths_add(struct paths *paths, uint64_t key, const char *path)
{
    size_t index = map_intern(&paths->index, key, paths->list.count);

    if (index == paths->list.count)
        vec_push(&paths->list, path);
    else
        paths->list.items[index] = NULL;
}

static void paths_release(struct paths *paths)
{
    vec_release(&paths->list);
    map_release(&paths->index);
}

void checkout_close(struct checkout *checkout)
{
    if (!checkout)
        return;
    paths_release(&checkout->resolved);
    paths_release(&checkout->by_base_name);
    map_release(&checkout->changed);
    buf_release(&checkout->link_start);
    arena_release(&checkout->arena);
    pthread_mutex_destroy(&checkout->lock);
    free(checkout);
}

static bool is_changed(const struct checkout *checkout, str path)
{
    return map_get(&checkout->changed, hash_str(0, path)) != MAP_ABSENT;
}

static bool exists(const struct checkout *checkout, str path)
{
    char *full_path =
        alloc_format("%s/%s", checkout->workspace ? checkout->workspace : ".", path.ptr);
    struct stat status;
    bool is_file = stat(full_path, &status) == 0 && S_ISREG(status.st_mode);

    free(full_path);
    return is_file;
}

static void walk_workspace(struct checkout *checkout)
{
    char *roots[] = {(char *)checkout->workspace, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    size_t count = 0;

    for (FTSENT *entry; walk && count++ < MOST_WALKED_FILES && (entry = fts_read(walk));) {
        str path = str_skip(str_of(entry->fts_path), strlen(checkout->workspace));

        str_take(&path, S("/"));
        if (entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_NSOK)
            paths_add(&checkout->by_base_name, hash_str(0, str_of(entry->fts_name)),
                      text_clean(&checkout->arena, path));
    }
    /* Of a part of the files, one cannot say that a name is the only one. */
    if (count > MOST_WALKED_FILES)
        map_release(&checkout->by_base_name.index);
    if (walk)
        fts_close(walk);
}

/* Where a log gives no folders, the name must be that of only one file. */
static const char *find_by_base_name(struct checkout *checkout, str name)
{
    if (!checkout->is_walked && checkout->workspace) {
        walk_workspace(checkout);
    } else if (!checkout->is_walked) {
        VEC_EACH (const char *const, path, &checkout->run->changed_files)
            paths_add(&checkout->by_base_name, hash_str(0, str_base_name(str_of(*path))), *path);
    }
    checkout->is_walked = true;

    size_t index = map_get(&checkout->by_base_name.index, hash_str(0, name));
    return index == MAP_ABSENT ? NULL : checkout->by_base_name.list.items[index];
}

/* The rest of a path that starts with the root, or NULL. */
static const char *below_root(const struct checkout *checkout, str file)
{
    return checkout->root && str_take(&file, str_of(checkout->root)) && str_take(&file, S("/")) &&
                   !str_contains(file, S("./"))
               ? file.ptr
               : NULL;
}

/* A build in a container or a build folder has the file below another root. */
static const char *resolve(struct checkout *checkout, str file)
{
    const char *path = below_root(checkout, file);

    if (str_starts(file, S("/usr/include/")) || str_starts(file, S("/usr/lib/")))
        return NULL;
    if (path)
        return path;
    for (str rest = file; rest.len; str_take_field(&rest, '/')) {
        if (*rest.ptr != '/' && !str_contains(rest, S("./")) &&
            (is_changed(checkout, rest) || exists(checkout, rest)))
            return rest.ptr;
    }
    return str_contains(file, S("/")) ? NULL : find_by_base_name(checkout, file);
}

const char *checkout_path(struct checkout *checkout, const char *file)
{
    uint64_t key = hash_str(0, str_of(file));

    if (!file)
        return NULL;
    pthread_mutex_lock(&checkout->lock);
    if (map_get(&checkout->resolved.index, key) == MAP_ABSENT)
        paths_add(&checkout->resolved, key, resolve(checkout, str_of(file)));

    const char *path = checkout->resolved.list.items[map_get(&checkout->resolved.index, key)];
    pthread_mutex_unlock(&checkout->lock);
    return path;
}

void checkout_add_location(const struct checkout *checkout, const struct frame *frame,
                           struct buf *out)
{
    const char *path = below_root(checkout, str_of(frame->file));

    if (path)
        phrase_place(out, path, frame->line);
    else
        phrase_location(out, frame);
}

bool checkout_add_link(struct checkout *checkout, const struct frame *frame, struct buf *out)
{
    const char *path = checkout->link_start.len ? checkout_path(checkout, frame->file) : NULL;

    if (!path)
        return false;
    buf_add(out, buf_str(&checkout->link_start));
    phrase_uri_path(out, str_of(path));
    if (frame->line > 0) {
        buf_add(out, str_contains(buf_str(&checkout->link_start), S("://bitbucket.org/"))
                         ? S("#lines-")
                         : S("#L"));
        buf_add_int(out, frame->line);
    }
    return true;
}

static bool find_changed_frame(struct checkout *checkout, const struct cause *cause,
                               struct frame *found)
{
    for (size_t i = 0; checkout->changed.count && i < cause->stack_count; i++) {
        const struct stack *stack = &cause->stacks[i];
        size_t blamed = stack_find(stack, &cause->blame);

        for (size_t k = blamed < stack->frame_count ? blamed : 0; k < stack->frame_count; k++) {
            *found = stack->frames[k];
            found->file = checkout_path(checkout, found->file);
            if (found->file && is_changed(checkout, str_of(found->file)))
                return true;
        }
    }
    return false;
}

struct frame checkout_frame_to_annotate(struct checkout *checkout, const struct cause *cause)
{
    struct frame frame;

    if (find_changed_frame(checkout, cause, &frame))
        return frame;
    frame = cause->blame;

    const char *path = checkout_path(checkout, frame.file);
    frame.file = path ? path : frame.file;
    return frame;
}
