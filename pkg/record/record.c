#include "record/record.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "record/launch.h"
#include "record/tests.h"
#include "record/write.h"

#define RECORD_FILE "record.log"
#define OUTPUT_FILE "output.log"

static bool is_record(const char *path)
{
    struct buf text = {0};
    struct error ignored;
    bool is_ours = workspace_read(&text, path, &ignored) &&
                   (!text.len || str_starts(buf_str(&text), S(RECORD_OPENING)));

    buf_release(&text);
    return is_ours;
}

/* Only an earlier record is ever overwritten. */
static bool check_folder(const char *folder, const char *record, struct error *err)
{
    DIR *list = opendir(folder);
    bool has_record = is_record(record), ok = true;

    if (!list)
        return error_set(err, "cannot open %s: %s", folder, strerror(errno));
    for (const struct dirent *entry; ok && (entry = readdir(list));) {
        const char *name = entry->d_name;

        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
            !(has_record && (!strcmp(name, RECORD_FILE) || !strcmp(name, OUTPUT_FILE))))
            ok = error_set(err,
                           "%s holds %s, which is no part of a record; give --logs another folder",
                           folder, name);
    }
    closedir(list);
    return ok;
}

static bool write_processes(struct sink *record, const struct record_request *request,
                            const struct workspace *workspace, struct launched launched,
                            const char *output_path, struct error *err)
{
    struct history history = {0};
    bool ok = history_read(&history, workspace, launched, err);

    if (ok && !history.programs.count)
        ok = error_set(err,
                       "the recorder cannot be loaded from %s; set TMPDIR to a folder that may "
                       "hold programs",
                       workspace->folder);
    if (ok && !history.command)
        ok = error_set(err, "cannot start %s", request->command[0]);
    if (ok) {
        history_read_output(&history, output_path);
        tests_name(&history, workspace, request);
        write_record(record, &history, request->has_checker, launched.status);
    }
    history_release(&history);
    return ok;
}

bool record_command(const struct record_request *request, struct error *err)
{
    char *record_path = alloc_format("%s/" RECORD_FILE, request->folder);
    char *output_path = alloc_format("%s/" OUTPUT_FILE, request->folder);
    bool ok =
        file_make_folder(request->folder, err) && check_folder(request->folder, record_path, err);

    if (ok) {
        struct workspace workspace = {0};
        struct launched launched;
        struct sink record;
        struct error later;

        /* If memgate is killed, this line without an end says so. */
        sink_open(&record, record_path);
        ok = record.failed ? error_set(err, "%s", record.error.message)
                           : file_write_all(record.fd, S(RECORD_OPENING "1\n"), err);
        ok = ok && workspace_create(&workspace, request, err) &&
             launch_command(&launched, request, workspace.environment.items, output_path, err) &&
             write_processes(&record, request, &workspace, launched, output_path, err);
        ok = sink_close(&record, ok ? err : &later) && ok;
        workspace_destroy(&workspace);
    }
    free(record_path);
    free(output_path);
    return ok;
}
