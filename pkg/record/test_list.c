#include "record/test_list.h"

#include <unistd.h>

#include "base/hash.h"
#include "base/json_stream.h"
#include "base/pattern.h"
#include "base/text.h"
#include "record/launch.h"

struct loading {
    struct test_list *list;
    const struct program *runner;
    bool puts_suites_first; /* Meson does, from 1.10. */
};

const char *runner_option(const struct program *runner, const char *name)
{
    for (str rest = runner->options; rest.len;) {
        const char *option = field_text(&rest), *value = field_text(&rest);

        if (!strcmp(option, name))
            return value;
    }
    return NULL;
}

static void add_key(struct buf *keys, const char *text)
{
    uint64_t key = event_key(0, text);

    buf_add(keys, (str){(const char *)&key, sizeof key});
}

static const char *real_folder(struct arena *arena, const char *folder)
{
    char *real = realpath(folder, NULL);

    folder = arena_str(arena, str_of(real ? real : folder)).ptr;
    free(real);
    return folder;
}

/* CTest's variables are an array of "NAME=value", and Meson's an object. */
static struct listed_test *add_test(const struct loading *loading, str name,
                                    const struct json *command, str folder,
                                    const struct json *variables)
{
    struct test_list *list = loading->list;
    struct buf keys = {0}, entry = {0};
    struct listed_test test = {.word_count = command ? command->count : 0};
    uint64_t hash = 0;

    test.name = test.selector = arena_str(list->arena, name).ptr;
    test.folder = real_folder(list->arena, folder.len ? folder.ptr : loading->runner->build);
    JSON_EACH (word, command)
        hash = hash_int(hash, event_key(0, word->text.len ? word->text.ptr : ""));
    JSON_EACH (variable, variables) {
        buf_set(&entry, variable->key);
        buf_add(&entry, variable->key.len ? S("=") : S(""));
        buf_add(&entry, variable->text);
        add_key(&keys, buf_cstr(&entry));
    }
    test.variable_keys = arena_str(list->arena, buf_str(&keys));
    test.next = map_get(&list->by_command, hash);
    map_put(&list->by_command, hash, list->tests.count);
    vec_push(&list->tests, test);
    buf_release(&keys);
    buf_release(&entry);
    return vec_last(&list->tests);
}

static const struct json *property_of(const struct json *test, str name)
{
    JSON_EACH (property, json_member(test, "properties")) {
        if (str_eq(json_member_text(property, "name"), name))
            return json_member(property, "value");
    }
    return NULL;
}

static bool take_ctest_test(void *loading, const struct json *test)
{
    const struct json *folder = property_of(test, S("WORKING_DIRECTORY"));

    add_test(loading, json_member_text(test, "name"), json_member(test, "command"),
             folder ? folder->text : S(""), property_of(test, S("ENVIRONMENT")));
    return true;
}

/* Listing overwrites the build folder's LastTest.log, so it is done from a folder of ours. */
static void ask_ctest(struct buf *json, const struct program *runner,
                      const struct workspace *workspace)
{
    VEC(const char *) words = {0};
    char *include = alloc_format("subdirs([====[%s]====])\n", runner->build);
    struct error ignored;

    vec_push(&words, runner->path);
    vec_push(&words, "--show-only=json-v1");
    for (str rest = runner->options; rest.len;)
        vec_push(&words, field_text(&rest));
    vec_push(&words, NULL);
    if (runner_option(runner, "--preset"))
        launch_and_read(json, words.items, environ, runner->build);
    else if (workspace_write(workspace, "CTestTestfile.cmake", str_of(include), &ignored))
        launch_and_read(json, words.items, environ, workspace->folder);
    vec_release(&words);
    free(include);
}

static bool take_meson_version(void *context, const struct json *version)
{
    str full = json_member_text(version, "full");
    int64_t major, minor;

    ((struct loading *)context)->puts_suites_first =
        pattern_take(&full, "%d.%d", &major, &minor) && (major > 1 || (major == 1 && minor >= 10));
    return true;
}

/* "unit+slow - project:name", or before Meson 1.10 "project:unit+slow / name". */
static bool take_meson_test(void *context, const struct json *test)
{
    const struct loading *loading = context;
    struct listed_test *listed =
        add_test(loading, json_member_text(test, "name"), json_member(test, "cmd"),
                 json_member_text(test, "workdir"), json_member(test, "env"));
    struct buf suites = {0};
    str project = S("");

    JSON_EACH (suite, json_member(test, "suite")) {
        str rest = suite->text;

        map_add(&loading->list->suites, hash_str(0, suite->text));
        project = str_take_field(&rest, ':');
        buf_add(&suites, suites.len && rest.len ? S("+") : S(""));
        buf_add(&suites, rest);
    }
    listed->name = loading->puts_suites_first
                       ? text_format(loading->list->arena, "%s%s%.*s:%s", buf_cstr(&suites),
                                     suites.len ? " - " : "", STR_ARG(project), listed->selector)
                       : text_format(loading->list->arena, "%.*s%s%s / %s", STR_ARG(project),
                                     suites.len ? ":" : "", buf_cstr(&suites), listed->selector);
    buf_release(&suites);
    return true;
}

static void read_meson_info(struct loading *loading, const char *name, struct json_route route)
{
    char *path = alloc_format("%s/meson-info/%s", loading->runner->build, name);
    struct buf json = {0};
    struct error ignored;

    workspace_read(&json, path, &ignored);
    json_stream_read((struct json_route[]){route, {0}}, loading, buf_str(&json), &ignored);
    buf_release(&json);
    free(path);
}

static void load_meson(struct loading *loading)
{
    struct test_list *list = loading->list;

    read_meson_info(loading, "meson-info.json",
                    (struct json_route){"meson_version", take_meson_version});
    read_meson_info(loading, "intro-tests.json", (struct json_route){"[]", take_meson_test});
    /* In the older form, a name stands alone where all tests are of one suite. */
    VEC_EACH (struct listed_test, test, &list->tests) {
        if (!loading->puts_suites_first && list->suites.count <= 1)
            test->name = test->selector;
    }
}

void test_list_load(struct test_list *list, const struct program *runner,
                    const struct workspace *workspace)
{
    static const struct json_route ctest[] = {{"tests[]", take_ctest_test}, {0}};
    struct loading loading = {list, runner};
    struct buf json = {0};
    struct error ignored;

    if (runner->runner == RUNNER_MESON) {
        load_meson(&loading);
        return;
    }
    ask_ctest(&json, runner, workspace);
    json_stream_read(ctest, &loading, buf_str(&json), &ignored);
    buf_release(&json);
}

/* How many of the test's variables the child has, less those that it lacks. */
static int64_t fit_of(const struct listed_test *test, const struct program *child)
{
    int64_t fit = 0;

    for (str wanted = test->variable_keys; wanted.len;) {
        uint64_t key = field_number(&wanted);
        bool has_it = false;

        for (str held = child->variable_keys; held.len && !has_it;)
            has_it = field_number(&held) == key;
        fit += has_it ? 1 : -1;
    }
    return fit;
}

/* Of tests that nothing tells apart, each is taken in its turn. */
static struct listed_test *best_of(struct test_list *list, size_t index,
                                   const struct program *child)
{
    struct listed_test *best = NULL;
    int64_t best_fit = 0;

    for (; index != MAP_ABSENT; index = list->tests.items[index].next) {
        struct listed_test *test = &list->tests.items[index];

        if (strcmp(test->folder, child->folder) != 0)
            continue;

        int64_t fit = fit_of(test, child);
        if (!best || fit > best_fit || (fit == best_fit && test->runs <= best->runs)) {
            best = test;
            best_fit = fit;
        }
    }
    return best;
}

/* A runner may put a wrapper before a test's command and arguments after it. The longest wins. */
struct listed_test *test_list_find(struct test_list *list, const struct program *child)
{
    enum { LONGEST_WRAPPER = 32 };
    struct listed_test *found = NULL;
    str start = child->argument_keys;

    for (int skipped = 0; start.len && skipped <= LONGEST_WRAPPER;
         skipped++, field_number(&start)) {
        uint64_t hash = 0;

        for (str rest = start; rest.len;) {
            hash = hash_int(hash, field_number(&rest));

            struct listed_test *test = best_of(list, map_get(&list->by_command, hash), child);
            found = test && (!found || test->word_count > found->word_count) ? test : found;
        }
    }
    if (found)
        found->runs++;
    return found;
}

void test_list_release(struct test_list *list)
{
    vec_release(&list->tests);
    map_release(&list->by_command);
    map_release(&list->suites);
}
