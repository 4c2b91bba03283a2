/* Which programs are checked, and which are test runners. */
#include <fnmatch.h>

#include "record/preload/process.h"

/* Tools that a project may keep in its own folder, and the system's folders if that is the root. */
static const char *const tools[] = {"sh",
                                    "bash",
                                    "dash",
                                    "make",
                                    "gmake",
                                    "ninja",
                                    "cmake",
                                    "ctest",
                                    "meson",
                                    "cc",
                                    "c++",
                                    "cc1",
                                    "cc1plus",
                                    "gcc",
                                    "g++",
                                    "*-gcc",
                                    "*-g++",
                                    "gcc-[0-9]*",
                                    "clang",
                                    "clang++",
                                    "clang-[0-9]*",
                                    "as",
                                    "ld",
                                    "*-ld",
                                    "collect2",
                                    "ccache",
                                    "cargo",
                                    "rustc",
                                    "rustup",
                                    "rustdoc",
                                    "python",
                                    "python[23]",
                                    "python3.*",
                                    "perl",
                                    "node",
                                    "memgate",
                                    "conftest",
                                    "cmTC_*",
                                    "sanitycheck*",
                                    "build[-_]script[-_]*",
                                    NULL};
static const char *const system_folders[] = {"/usr/bin",     "/usr/sbin",      "/usr/lib",
                                             "/usr/libexec", "/usr/local/bin", "/bin",
                                             "/sbin",        "/lib",           NULL};

/* The path from `folder`, or NULL if it is not below that. */
static const char *below(const char *path, const char *folder)
{
    const char *rest = *folder ? text_after(path, strcmp(folder, "/") ? folder : "") : NULL;

    return rest && *rest == '/' ? rest + 1 : NULL;
}

static bool is_of_project(const char *path)
{
    for (const char *const *folder = system_folders; *folder; folder++) {
        if (below(path, *folder))
            return false;
    }
    for (const char *const *tool = tools; *tool; tool++) {
        if (!fnmatch(*tool, text_base_name(path), 0))
            return false;
    }
    return below(path, process.root) || below(path, process.build);
}

/* A glob without a slash is of the base name. In any other, a star also matches slashes. */
static bool matches(const char *glob, const char *path)
{
    const char *plain = text_after(glob, "./");

    return !fnmatch(plain ? plain : glob, strchr(glob, '/') ? path : text_base_name(path), 0);
}

bool choice_has(const char *path, const char *name)
{
    const char *from_root = below(path, process.root);
    bool is_chosen = is_of_project(path);
    struct bytes line = {0};

    for (const char *rest = process.programs, *end; (end = strchr(rest, '\n')); rest = end + 1) {
        bool leaves_out = *rest == '!';

        rest += leaves_out;
        line.len = 0;
        bytes_add(&line, rest, (size_t)(end - rest));

        const char *glob = bytes_text(&line);
        if (matches(glob, path) || matches(glob, name) || (from_root && matches(glob, from_root)))
            is_chosen = !leaves_out;
    }
    bytes_release(&line);
    return is_chosen;
}

/* Of "--name VALUE", "--name=VALUE" or "-CVALUE"; or NULL. */
static const char *option_value(char **words, const char *option)
{
    const char *value = NULL;

    for (; *words && strcmp(*words, "--") != 0; words++) {
        const char *rest = text_after(*words, option);

        if (rest && !*rest)
            value = words[1];
        else if (rest && (*rest == '=' || option[1] != '-'))
            value = rest + (*rest == '=');
    }
    return value;
}

/* "python3 /usr/bin/meson test", and "python3 -m mesonbuild.mesonmain test". */
static bool is_meson_test(char **words)
{
    enum { LATEST_WORD = 3 };

    for (size_t i = 0; i <= LATEST_WORD && words[i] && words[i + 1]; i++) {
        if (text_after(text_base_name(words[i]), "meson") && !strcmp(words[i + 1], "test"))
            return true;
    }
    return false;
}

static enum runner runner_of(char **arguments)
{
    if (!strcmp(text_base_name(process.path), "ctest"))
        return RUNNER_CTEST;
    if (is_meson_test(arguments))
        return RUNNER_MESON;
    if (option_value(arguments, "--test-name") && option_value(arguments, "--trs-file"))
        return RUNNER_AUTOMAKE;
    return RUNNER_NONE;
}

/* The options that say which tests there are. No other word of a runner leaves its process. */
static void add_options(struct bytes *event, enum runner runner, char **arguments)
{
    static const char *const options[][16] = {
        [RUNNER_CTEST] = {"--preset", "-C", "--build-config", "-R", "--tests-regex", "-E",
                          "--exclude-regex"},
        [RUNNER_AUTOMAKE] = {"--test-name", "--trs-file", "--log-file"},
    };

    for (const char *const *option = options[runner]; *option; option++) {
        const char *value = option_value(arguments, *option);

        if (value) {
            event_add_text(event, *option);
            event_add_text(event, value);
        }
    }
}

enum runner runner_announce(char **arguments, char **environment)
{
    enum runner runner = runner_of(arguments);
    struct bytes event = {0}, setting = {0};

    if (!runner)
        return runner;

    const char *build = option_value(arguments, runner == RUNNER_MESON ? "-C" : "--test-dir");
    bytes_join(&setting, VARIABLE_BUILD "=", NULL);
    bytes_add_real_path(&setting, build ? build : ".");
    if (setting.failed)
        return RUNNER_NONE;
    process.build = setting.ptr + sizeof VARIABLE_BUILD;

    char **entry = variable_entry(environment, VARIABLE_BUILD);
    if (entry)
        *entry = setting.ptr;
    event_begin(&event, EVENT_RUNNER, getpid());
    event_add_number(&event, runner);
    event_add_text(&event, process.build);
    add_options(&event, runner, arguments);
    event_send(&event);
    return runner;
}
