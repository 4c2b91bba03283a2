#include "record/tests.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "record/cases.h"
#include "record/test_list.h"

struct naming {
    struct history *history;
    const struct workspace *workspace;
    const struct record_request *request;
    VEC(struct test_list) lists;
    struct map by_runner;
    struct cases cases;
};

static bool is_script(const char *path)
{
    char head[SELFMAG] = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_other = fd >= 0 && read(fd, head, SELFMAG) >= 0 && memcmp(head, ELFMAG, SELFMAG) != 0;

    if (fd >= 0)
        close(fd);
    return is_other;
}

/* A fork that calls exit has done work of its own, as each case of the Check framework does. */
bool program_is_chosen(const struct program *program)
{
    if (program->is_fork)
        return program->exit == EXIT_ORDERLY &&
               (program->watch == WATCH_LOADED || program->watch == WATCH_ASAN);
    return program->watch != WATCH_FOLLOWED;
}

static void add_option(struct buf *out, const char *option, const char *value)
{
    text_add_shell_word(out, option);
    text_add_shell_word(out, value);
}

void record_add_invocation(struct buf *out, const struct record_request *request)
{
    buf_add(out, request->has_checker ? S("memgate run") : S("memgate run --no-checker"));
    for (size_t i = 0; i < request->program_count; i++)
        add_option(out, "--programs", request->programs[i]);
    buf_add(out, S(" --"));
}

/* Nothing is needed for the root itself. */
static void add_folder(struct buf *out, const char *option, const char *folder, const char *root)
{
    str rest = str_of(folder);

    if (strcmp(folder, root) != 0)
        add_option(out, option,
                   str_take(&rest, str_of(root)) && str_take(&rest, S("/")) ? rest.ptr : folder);
}

static void add_ctest_rerun(struct buf *out, const struct program *runner, const char *name,
                            const char *root)
{
    const char *preset = runner_option(runner, "--preset"), *config = runner_option(runner, "-C");
    struct buf pattern = {0};

    config = config ? config : runner_option(runner, "--build-config");
    buf_add(out, S(" ctest"));
    if (preset)
        add_option(out, "--preset", preset);
    else
        add_folder(out, "--test-dir", runner->build, root);
    if (config)
        add_option(out, "-C", config);
    buf_add_char(&pattern, '^');
    for (; *name; name++)
        buf_printf(&pattern, "%s%c", strchr("\\^$.|?*+()[]", *name) ? "\\" : "", *name);
    buf_add_char(&pattern, '$');
    add_option(out, "-R", buf_cstr(&pattern));
    buf_release(&pattern);
}

static const char *rerun_of(const struct naming *naming, const struct program *runner,
                            const char *name)
{
    const char *root = naming->workspace->root;
    struct buf line = {0};

    record_add_invocation(&line, naming->request);
    if (runner->runner == RUNNER_CTEST) {
        add_ctest_rerun(&line, runner, name, root);
    } else if (runner->runner == RUNNER_MESON) {
        buf_add(&line, S(" meson test"));
        add_folder(&line, "-C", runner->build, root);
        text_add_shell_word(&line, name);
    } else {
        buf_add(&line, S(" make"));
        add_folder(&line, "-C", runner->build, root);
        char *tests = alloc_format("TESTS=%s", name);

        add_option(&line, "check-TESTS", tests);
        free(tests);
    }

    const char *rerun = arena_str(&naming->history->arena, buf_str(&line)).ptr;
    buf_release(&line);
    return rerun;
}

static struct test *add_test(struct history *history, struct test test)
{
    struct test *kept = arena_copy(&history->arena, &test, 1, sizeof test);

    kept->cases = arena_str(&history->arena, test.cases);
    kept->number = history->tests.count;
    /* A later run of a name replaces an earlier one only where a runner tried it again. */
    kept->job = test.job ? test.job : history->programs.count + history->tests.count;
    vec_push(&history->tests, kept);
    return kept;
}

/* ":global-test-result: XFAIL" */
static enum end automake_result(const struct program *driver)
{
    const char *name = runner_option(driver, "--trs-file");
    char *path = alloc_format("%s/%s", *name == '/' ? "" : driver->build, name);
    enum end end = END_UNSEEN;
    struct buf text = {0};
    struct error ignored;
    str word;

    if (driver->exit && workspace_read(&text, path, &ignored) &&
        str_cut(buf_str(&text), S(":global-test-result: "), NULL, &word))
        end = str_starts(word, S("PASS")) || str_starts(word, S("XFAIL")) ? END_PASSED
              : str_starts(word, S("SKIP"))                               ? END_SKIPPED
                                                                          : END_FAILED;
    buf_release(&text);
    free(path);
    return end;
}

static struct test *listed_test_of(struct naming *naming, const struct program *child)
{
    const struct program *runner = child->parent;

    while (runner && (runner->is_fork || !*runner->path))
        runner = runner->parent;
    if (!runner || (runner->runner != RUNNER_CTEST && runner->runner != RUNNER_MESON))
        return NULL;

    size_t index = map_intern(&naming->by_runner, (uintptr_t)runner, naming->lists.count);
    if (index == naming->lists.count) {
        vec_push(&naming->lists, (struct test_list){&naming->history->arena});
        test_list_load(vec_last(&naming->lists), runner, naming->workspace);
        cases_load(&naming->cases, runner, naming->workspace);
    }

    struct listed_test *listed = test_list_find(&naming->lists.items[index], child);
    if (!listed)
        return NULL;

    size_t job = 1 + index + listed->passes * naming->history->programs.count;
    listed->passes += child->status == 0;
    return add_test(naming->history,
                    (struct test){listed->name, child, job,
                                  rerun_of(naming, runner, listed->selector),
                                  .cases = cases_of(&naming->cases, runner, listed->name)});
}

static struct test *test_begun_by(struct naming *naming, const struct program *program)
{
    const char *name =
        program->runner == RUNNER_AUTOMAKE ? runner_option(program, "--test-name") : NULL;

    if (name && runner_option(program, "--trs-file")) {
        cases_load(&naming->cases, program, naming->workspace);
        return add_test(naming->history,
                        (struct test){name, program, 0, rerun_of(naming, program, name),
                                      automake_result(program),
                                      cases_of(&naming->cases, program, name)});
    }
    return program->argument_keys.len ? listed_test_of(naming, program) : NULL;
}

/* A test keeps all that it starts, even another runner. */
static void place(struct naming *naming, struct program *program)
{
    struct test *around = program->parent ? program->parent->test : NULL;
    struct test *begun = around && around->name ? NULL : test_begun_by(naming, program);

    if (program->watch == WATCH_UNSTARTED && is_script(program->path))
        program->watch = WATCH_FOLLOWED;
    program->test = begun ? begun : around;
    if (!program->test && program_is_chosen(program))
        program->test = add_test(naming->history, (struct test){.first = program});
}

void tests_name(struct history *history, const struct workspace *workspace,
                const struct record_request *request)
{
    struct naming naming = {history, workspace, request};

    VEC_EACH (struct program *const, program, &history->programs)
        place(&naming, *program);
    /* A suite of scripts has no programs of its own, and is then one subject. */
    if (!history->tests.count && !request->has_checker) {
        struct test *whole = add_test(history, (struct test){.first = history->command});

        for (size_t i = 1; i < history->programs.count; i++)
            history->programs.items[i]->test = whole;
    }
    VEC_EACH (struct test_list, list, &naming.lists)
        test_list_release(list);
    vec_release(&naming.lists);
    map_release(&naming.by_runner);
    cases_release(&naming.cases);
}
