#include "output.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "input/input.h"
#include "model/results.h"
#include "report/report.h"
#include "staged.h"

#define DEFAULT_FOLDER "memgate-report"

struct writing {
    const struct run *run;
    bool (*write)(const struct run *run, const char *path, struct error *err);
    struct staged file;
    bool succeeded;
    struct error error;
};

static bool want_format(struct output *output, str name, struct error *err)
{
    struct nearest nearest = {.typed = name};
    unsigned files = 0;

    for (unsigned i = 0; report_files[i].format; i++) {
        files |= (unsigned)str_eq_nocase(name, str_of(report_files[i].format)) << i;
        nearest_offer(&nearest, report_files[i].format);
    }
    output->wanted |= files;
    return files || nearest_error(&nearest, "format", err);
}

static bool parse_formats(struct output *output, const struct options *options, struct error *err)
{
    output->wanted = options_value(options, OPTION_FORMAT) ? 0 : ~0U;
    VEC_EACH (const char *const, list, &options->values[OPTION_FORMAT].list) {
        for (str rest = str_of(*list); rest.len;) {
            if (!want_format(output, str_trim(str_take_field(&rest, ',')), err))
                return options_blame(OPTION_FORMAT, *list, err);
        }
    }
    return true;
}

static bool is_input(const struct options *options, const char *path)
{
    VEC_EACH (const char *const, operand, &options->operands.list) {
        if (staged_is_same_file(*operand, path))
            return true;
    }
    return staged_is_same_file(options_value(options, OPTION_BASELINE), path);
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
static bool spare_logs(const struct options *options, const char *path, struct error *err)
{
    struct stat status;

    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
        input_is_own_report(path) ||
        staged_is_same_file(options_value(options, OPTION_BASELINE), path))
        return true;
    VEC_EACH (const char *const, operand, &options->operands.list) {
        if (is_within(path, *operand))
            return error_set(err,
                             "%s is among the input, and memgate did not write it; choose "
                             "another place to write",
                             path);
    }
    return true;
}

/* A file that this run would not replace is removed only if memgate wrote it. */
static bool remove_stale(const struct options *options, const char *path, bool is_wanted,
                         struct error *err)
{
    struct staged earlier = staged_begin(path);
    struct stat status;

    staged_release(&earlier);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || is_input(options, path) ||
        !(is_wanted || input_is_own_report(path)))
        return true;
    return unlink(path) == 0 ||
           error_set(err, "cannot remove the old %s: %s", path, strerror(errno));
}

/* Goes on after an error, so that no stale report stays. */
static bool clear_folder(const struct output *output, const struct options *options,
                         struct error *err)
{
    bool ok = true;

    for (unsigned i = 0; report_files[i].format; i++) {
        char *path = alloc_format("%s/%s", output->folder, report_files[i].name);
        bool is_wanted = output->wanted >> i & 1;

        ok &= (!is_wanted || spare_logs(options, path, err)) &&
              remove_stale(options, path, is_wanted, err);
        free(path);
    }
    return ok;
}

static const char *folder_of(const struct options *options)
{
    const char *folder = options_value(options, OPTION_OUT);

    return folder ? folder : DEFAULT_FOLDER;
}

void output_discard(const struct options *options)
{
    struct error ignored;

    clear_folder(&(struct output){folder_of(options)}, options, &ignored);
}

bool output_prepare(struct output *output, const struct options *options, struct error *err)
{
    output->folder = folder_of(options);
    if (!parse_formats(output, options, err)) {
        output_discard(options);
        return false;
    }
    return clear_folder(output, options, err) &&
           spare_logs(options, options_value(options, OPTION_WRITE_BASELINE), err);
}

static void write_draft(void *argument)
{
    struct writing *it = argument;

    it->succeeded = it->write(it->run, it->file.draft, &it->error) ||
                    error_prefix(&it->error, "cannot write %s", it->file.path);
}

static bool write_all(struct writing *writings, size_t count, int jobs, struct error *err)
{
    struct pool *pool = pool_create(jobs);

    report_prepare();
    for (size_t i = 0; i < count; i++)
        pool_submit(pool, write_draft, &writings[i]);
    pool_finish(pool);
    for (size_t i = 0; i < count; i++) {
        if (!writings[i].succeeded) {
            *err = writings[i].error;
            return false;
        }
    }
    for (size_t i = 0; i + 1 < count; i++) {
        if (staged_is_same_file(writings[i].file.draft, writings[count - 1].file.draft))
            return error_set(err, "%s is a report; give the baseline another name",
                             writings[i].file.path);
    }
    for (size_t i = 0; i < count; i++) {
        if (!staged_commit(&writings[i].file, err))
            return false;
    }
    return true;
}

bool output_write(const struct output *output, const struct run *run, const char *baseline_path,
                  int jobs, struct error *err)
{
    VEC(struct writing) writings = {0};

    if (!staged_make_folder(output->folder, err))
        return false;
    for (unsigned i = 0; report_files[i].format; i++) {
        char *path = alloc_format("%s/%s", output->folder, report_files[i].name);

        if (output->wanted >> i & 1)
            vec_push(&writings, (struct writing){run, report_files[i].write, staged_begin(path)});
        free(path);
    }
    if (baseline_path)
        vec_push(&writings,
                 (struct writing){run, results_write_baseline, staged_begin(baseline_path)});

    bool ok = write_all(writings.items, writings.count, jobs, err);
    VEC_EACH (struct writing, writing, &writings)
        staged_release(&writing->file);
    vec_release(&writings);
    return ok;
}
