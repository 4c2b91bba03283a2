#include "analyzers/memscope/read/file_name.h"

#include "base/folders.h"

/* "csv" of "memscope_dump_1.csv.gz"; empty for a file of another name. */
static str dump_extension(const char *path)
{
    str name = str_base_name(str_of(path));

    if (!str_starts(name, S("memscope_dump")) && !str_starts(name, S("leaks_dump")))
        return (str){0};
    str_take_field(&name, '.');
    return str_take_field(&name, '.');
}

bool file_name_is_of_dump(const char *path)
{
    str extension = dump_extension(path);

    return str_eq(extension, S("csv")) || str_eq(extension, S("db"));
}

/* "node-b/memscopeDumpResults/msmemscope_PID_DATE_ascend/device_0/dump/memscope_dump_DATE.csv" */
const char *file_name_node(struct source *dump)
{
    static const char *const common[] = {
        "memscopeDumpResults", "leaksDumpResults", "dump", "host_leak", ".", "..", NULL};
    str path = str_of(dump->name), part;
    struct buf folders = {0};

    folders_add_undated(&folders, str_head(path, path.len - str_base_name(path).len));
    path = buf_str(&folders);
    while (part = folders_last_own(path, common),
           str_starts(part, S("device_")) || str_starts(part, S("msmemscope_")))
        path.len = (size_t)(part.ptr - path.ptr);

    const char *node = part.len ? source_text(dump, part) : "this folder";
    buf_release(&folders);
    return node;
}

str file_name_job_folder(const char *path)
{
    str folder = {0};

    str_cut_last(str_of(path), S("_ascend/"), &folder, NULL);
    return folder;
}

static bool may_have_header(str head)
{
    return str_contains(head, S("Event")) || str_contains(head, S("event")) ||
           str_contains(head, S("EVENT"));
}

static bool is_barely_begun_overview(str head, const char *path)
{
    return str_contains(str_of(path), S("host_leak/leak_overview_")) &&
           !str_contains(head, S(" ======"));
}

void file_name_check(str head, struct source *out)
{
    if (head.len && str_eq(dump_extension(out->name), S("db-wal")))
        source_problem(
            out, PROBLEM_TRUNCATED, 0,
            "the msMemScope database beside this file was not closed, as when a job is "
            "killed, and lacks its last rows; run 'PRAGMA wal_checkpoint(TRUNCATE)' on it");
    else if ((file_name_is_of_dump(out->name) && !may_have_header(head)) ||
             is_barely_begun_overview(head, out->name))
        source_problem(out, PROBLEM_TRUNCATED, 0,
                       "the file is named as msMemScope's, but has none of its content, as "
                       "when the job was killed or the disk was full; collect it again");
}
