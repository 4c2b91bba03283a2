#include "report/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/nearest.h"
#include "base/pool.h"
#include "model/results.h"
#include "report/formats/markup.h"

struct write_task {
    const struct summary *summary;
    bool (*write)(const struct summary *summary, const char *path, struct error *err);
    struct atomic_file file;
    bool succeeded;
    struct error error;
};

struct write_tasks {
    VEC(struct write_task) list;
};

bool report_folder_want(struct report_folder *folder, str format, struct error *err)
{
    struct nearest nearest = {.typed = format};

    for (unsigned i = 0; reporters[i]; i++) {
        if (str_eq_nocase(format, str_of(reporters[i]->format))) {
            folder->wanted |= 1U << i;
            return true;
        }
        nearest_offer(&nearest, reporters[i]->format);
    }
    return nearest_error(&nearest, "format", err);
}

static bool is_own(const char *path)
{
    char head[512];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, head, sizeof head);
    str text = {head, (size_t)MAX(length, 0)};

    if (fd >= 0)
        close(fd);
    /* A workbook is a zip file, and has no opening of our choice. */
    return reporter_wrote(text) ||
           (str_starts(text, S("PK\3\4")) && str_contains(text, S(".xml")) &&
            str_ends(str_of(path), S(".xlsx")));
}

static bool is_earlier_run(const struct report_folder *folder, const char *path)
{
    return file_is_same(folder->baseline, path) || file_is_same(folder->history, path);
}

static bool is_read(const struct report_folder *folder, const char *path)
{
    for (size_t i = 0; i < folder->log_count; i++) {
        if (file_is_same(folder->logs[i], path))
            return true;
    }
    return is_earlier_run(folder, path);
}

static bool is_within(const char *path, const char *folder)
{
    char *inner = realpath(path, NULL), *outer = realpath(folder, NULL);
    str rest = str_of(inner);
    bool is_inside = inner && outer && str_take(&rest, str_of(outer)) &&
                     (!rest.len || *rest.ptr == '/' || !strcmp(outer, "/"));

    free(inner);
    free(outer);
    return is_inside;
}

/* A log that was replaced by a report would be lost unread. */
static bool spare_logs(const struct report_folder *folder, const char *path, struct error *err)
{
    struct stat status;

    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
        is_own(path) || is_earlier_run(folder, path))
        return true;
    for (size_t i = 0; i < folder->log_count; i++) {
        if (is_within(path, folder->logs[i]))
            return error_set(err,
                             "%s is among the input, and memgate did not write it; choose "
                             "another place to write",
                             path);
    }
    return true;
}

/* A file that this run would not replace is removed only if memgate wrote it. */
static bool remove_stale(const struct report_folder *folder, const char *path, bool is_wanted,
                         struct error *err)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || is_read(folder, path) ||
        !(is_wanted || is_own(path)))
        return true;
    return unlink(path) == 0 || errno == ENOENT ||
           error_set(err, "cannot remove the old %s: %s", path, strerror(errno));
}

/* Goes on after an error, so that no stale report stays. */
static bool remove_reports(const struct report_folder *folder, struct error *err)
{
    bool ok = true;

    atomic_file_sweep(folder->path);
    for (unsigned i = 0; reporters[i]; i++) {
        for (const struct report_file *file = reporters[i]->files; file->name; file++) {
            char *path = alloc_format("%s/%s", folder->path, file->name);
            bool is_wanted = folder->wanted >> i & 1;

            ok &= (!is_wanted || spare_logs(folder, path, err)) &&
                  remove_stale(folder, path, is_wanted, err);
            free(path);
        }
    }
    return ok;
}

/* Waits for any other run that is changing the folder. The lock ends with the descriptor. */
static int lock(const struct report_folder *folder)
{
    int fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0)
        flock(fd, LOCK_EX);
    return fd;
}

static void unlock(int fd)
{
    if (fd >= 0)
        close(fd);
}

bool report_folder_clear(const struct report_folder *folder, struct error *err)
{
    int fd = lock(folder);
    bool ok = fd < 0 || remove_reports(folder, err);

    unlock(fd);
    return ok && spare_logs(folder, folder->new_baseline, err);
}

static bool write_baseline(const struct summary *summary, const char *path, struct error *err)
{
    return results_write_baseline(summary->run, path, err);
}

static void run_task(void *argument)
{
    struct write_task *task = argument;

    task->succeeded = task->write(task->summary, task->file.temporary, &task->error) ||
                      error_prefix(&task->error, "cannot write %s", task->file.path);
}

static bool plan_tasks(struct write_tasks *tasks, const struct report_folder *folder,
                       const struct summary *summary, struct error *err)
{
    for (unsigned i = 0; reporters[i]; i++) {
        for (const struct report_file *file = reporters[i]->files;
             file->name && folder->wanted >> i & 1; file++) {
            char *path = alloc_format("%s/%s", folder->path, file->name);

            vec_push(&tasks->list,
                     (struct write_task){summary, file->write, atomic_file_begin(path)});
            free(path);
        }
    }
    if (!folder->new_baseline)
        return true;
    vec_push(&tasks->list,
             (struct write_task){summary, write_baseline, atomic_file_begin(folder->new_baseline)});
    for (size_t i = 0; i + 1 < tasks->list.count; i++) {
        if (!strcmp(tasks->list.items[i].file.path, vec_last(&tasks->list)->file.path))
            return error_set(err, "%s is a report; give the baseline another name",
                             folder->new_baseline);
    }
    return true;
}

static bool run_tasks(struct write_tasks *tasks, int jobs, struct error *err)
{
    struct pool *pool = pool_create(jobs);

    markup_prepare();
    VEC_EACH (struct write_task, task, &tasks->list)
        pool_submit(pool, run_task, task);
    pool_finish(pool);
    VEC_EACH (const struct write_task, task, &tasks->list) {
        if (!task->succeeded) {
            *err = task->error;
            return false;
        }
    }
    VEC_EACH (struct write_task, task, &tasks->list) {
        if (!atomic_file_commit(&task->file, err))
            return false;
    }
    return true;
}

bool report_folder_write(const struct report_folder *folder, const struct summary *summary,
                         int jobs, struct error *err)
{
    struct write_tasks tasks = {0};

    if (!file_make_folder(folder->path, err))
        return false;

    /* Another run may have left its reports, of other formats too, since this one began. */
    int fd = lock(folder);
    bool ok = remove_reports(folder, err) && plan_tasks(&tasks, folder, summary, err) &&
              run_tasks(&tasks, jobs, err);

    VEC_EACH (struct write_task, task, &tasks.list)
        atomic_file_release(&task->file);
    vec_release(&tasks.list);
    unlock(fd);
    return ok;
}
