#include "record/cases.h"

#include <sys/stat.h>

#include "base/hash.h"
#include "base/pattern.h"
#include "record/test_list.h"

static uint64_t key_of(const struct program *runner, str test)
{
    return hash_str((uintptr_t)runner, test);
}

/* A runner that was told to log elsewhere leaves the file of an earlier run. */
static bool is_of_this_run(const char *path, const struct workspace *workspace)
{
    char *earliest = alloc_format("%s/" LIBRARY_FOLDER, workspace->folder);
    struct stat log, start;
    bool is_newer =
        !stat(path, &log) && !stat(earliest, &start) &&
        (log.st_mtim.tv_sec != start.st_mtim.tv_sec ? log.st_mtim.tv_sec > start.st_mtim.tv_sec
                                                    : log.st_mtim.tv_nsec >= start.st_mtim.tv_nsec);

    free(earliest);
    return is_newer;
}

/* CTest's "3/215 Test: NAME", and Meson's "test:         NAME". */
static bool take_heading(str line, enum runner runner, str *test)
{
    return (runner == RUNNER_CTEST && pattern_take(&line, "%d/%d Test: %s", NULL, NULL, test)) ||
           (runner == RUNNER_MESON && str_take(&line, S("test:         ")) && (*test = line).len);
}

/* From the mark on, since a case may leave a line unfinished; or nothing. */
static str mark_in(str line)
{
    static const str marks[] = {S_INIT("[ RUN      ] "), S_INIT("[       OK ] "),
                                S_INIT("[  FAILED  ] "), S_INIT("[  SKIPPED ] "),
                                S_INIT("[==========] ")};
    str before;

    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (str_cut(line, marks[i], &before, NULL))
            return str_skip(line, before.len);
    }
    return S("");
}

static void begin_test(struct cases *cases, const struct program *runner, str test)
{
    map_put(&cases->by_test, key_of(runner, test), cases->marks.count);
    vec_push(&cases->marks, (struct buf){0});
}

void cases_load(struct cases *cases, const struct program *runner,
                const struct workspace *workspace)
{
    const char *name = runner->runner == RUNNER_CTEST   ? "Testing/Temporary/LastTest.log"
                       : runner->runner == RUNNER_MESON ? "meson-logs/testlog.txt"
                                                        : runner_option(runner, "--log-file");
    char *path = alloc_format("%s/%s", name && *name == '/' ? "" : runner->build, name ? name : "");
    struct buf log = {0};
    struct error ignored;
    str test;

    if (is_of_this_run(path, workspace))
        workspace_read(&log, path, &ignored);
    /* automake's log is of one test, and has no heading. */
    begin_test(cases, runner, str_of(runner_option(runner, "--test-name")));
    for (str rest = buf_str(&log); rest.len;) {
        str line = str_take_field(&rest, '\n'), mark = mark_in(line);

        if (take_heading(line, runner->runner, &test))
            begin_test(cases, runner, test);
        else if (mark.len)
            buf_printf(vec_last(&cases->marks), "%.*s\n", STR_ARG(mark));
    }
    buf_release(&log);
    free(path);
}

str cases_of(const struct cases *cases, const struct program *runner, const char *test)
{
    size_t index = map_get(&cases->by_test, key_of(runner, str_of(test)));

    return index == MAP_ABSENT ? S("") : buf_str(&cases->marks.items[index]);
}

void cases_release(struct cases *cases)
{
    VEC_EACH (struct buf, marks, &cases->marks)
        buf_release(marks);
    vec_release(&cases->marks);
    map_release(&cases->by_test);
}
