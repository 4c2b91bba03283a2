#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/file.h"
#include "base/nearest.h"
#include "base/template.h"
#include "base/version.h"
#include "terminal.h"

enum system {
    SYSTEM_GITHUB,
    SYSTEM_JENKINS,
    SYSTEM_GITLAB,
    SYSTEM_COUNT,
    SYSTEM_ANY = SYSTEM_COUNT
};

static const char *const system_names[SYSTEM_COUNT] = {"github", "jenkins", "gitlab"};

static const struct starter {
    enum system system;
    const char *template_name, *folder, *path;
} starters[] = {
    {SYSTEM_ANY, "init/memgate.yml", ".", "memgate.yml"},
    {SYSTEM_GITHUB, "init/github-gate.yml", ".github/workflows", ".github/workflows/memgate.yml"},
    {SYSTEM_GITHUB, "init/github-nightly.yml", ".github/workflows",
     ".github/workflows/memgate-nightly.yml"},
    {SYSTEM_JENKINS, "init/Jenkinsfile", ".", "Jenkinsfile"},
    {SYSTEM_GITLAB, "init/gitlab-ci.yml", ".", ".gitlab-ci.yml"},
};

/* With these, overflows and undefined behaviour are found too. Leaks and peaks need only -g. */
#define CHECKED_FLAGS                                                                              \
    "flags='-g -fsanitize=address,undefined'\n"                                                    \
    "export CFLAGS=\"$flags\" CXXFLAGS=\"$flags\" LDFLAGS=\"$flags\"\n"

/* The first whose file is in the current folder is taken. The last stands for any other project. */
static const struct build_system {
    const char *name, *file;
    const char *packages; /* Debian's and Ubuntu's names. */
    const char *image;    /* GitLab's. Debian 12's ASan hangs at random under newer kernels. */
    const char *build, *tests;
} build_systems[] = {
    {"cmake", "CMakeLists.txt", "build-essential cmake", "debian:13",
     CHECKED_FLAGS "cmake -S . -B build-memgate -DCMAKE_BUILD_TYPE=Debug\n"
                   "cmake --build build-memgate --parallel \"$(nproc)\"",
     "ctest --test-dir build-memgate --no-tests=error --output-on-failure"},
    {"meson", "meson.build", "build-essential meson", "debian:13",
     "meson setup build-memgate --buildtype=debug -Db_sanitize=address,undefined -Db_lundef=false\n"
     "meson compile -C build-memgate",
     "meson test -C build-memgate --print-errorlogs"},
    {"autotools", "configure.ac", "build-essential autoconf automake libtool pkg-config",
     "debian:13", "autoreconf --install\n" CHECKED_FLAGS "./configure\nmake -j\"$(nproc)\"",
     "make check VERBOSE=1"},
    {"cargo", "Cargo.toml", "build-essential", "rust:1-trixie", "cargo test --tests --no-run",
     "cargo test --tests"},
    {"other", NULL, "build-essential", "debian:13",
     "make # EDIT: build with -g; and below, put the command that runs your tests", "make test"},
};

static bool is_here(const struct build_system *build)
{
    return build->file && access(build->file, F_OK) == 0;
}

static const struct build_system *choose_build_system(const char *name, struct error *err)
{
    const struct build_system *build = build_systems;
    struct nearest nearest = {.typed = str_of(name)};

    while (!name && build->file && !is_here(build))
        build++;
    if (!name)
        return build;
    for (; build < build_systems + COUNT_OF(build_systems); build++) {
        if (!strcmp(name, build->name))
            return build;
        nearest_offer(&nearest, build->name);
    }
    nearest_error(&nearest, "build system", err);
    return NULL;
}

/* If the text starts with a placeholder, passes over it and gives the text that replaces it. */
static bool take_placeholder(str *text, const struct build_system *build, str *value)
{
    const struct {
        str name, value;
    } placeholders[] = {
        {S("@VERSION@"), S(MEMGATE_VERSION)},
        {S("@PACKAGES@"), str_of(build->packages)},
        {S("@IMAGE@"), str_of(build->image)},
        {S("@BUILD@"), str_of(build->build)},
        {S("@TESTS@"), str_of(build->tests)},
        {S("@RULES@"),
         template_text(build->file ? "init/rules-peaks.yml" : "init/rules-other.yml")},
        {S("@INSTALL@"), template_text("init/install.sh")},
        {S("@JOB@"), template_text("init/github-job.yml")},
        {S("@DISPATCH@"), template_text("init/github-dispatch.yml")},
    };

    for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
        if (str_take(text, placeholders[i].name)) {
            *value = placeholders[i].value;
            str_take_suffix(value, S("\n"));
            return true;
        }
    }
    return false;
}

/* Every line of the text starts in the column where its first line does. */
static void expand(struct buf *out, str text, const struct build_system *build)
{
    size_t indent = 0;
    str value;

    while (indent < out->len && out->ptr[out->len - 1 - indent] != '\n')
        indent++;
    while (text.len) {
        if (*text.ptr == '@' && take_placeholder(&text, build, &value)) {
            expand(out, value, build);
            continue;
        }
        buf_add_char(out, *text.ptr);
        if (*text.ptr == '\n' && !str_starts(text, S("\n\n")))
            buf_add_repeated(out, ' ', indent);
        text = str_skip(text, 1);
    }
}

static bool write_starter(const struct starter *starter, const struct build_system *build,
                          struct buf *said, struct error *err)
{
    if (!file_make_folder(starter->folder, err))
        return false;

    int fd = open(starter->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST) {
        buf_printf(said, "Kept %s, which exists.%s\n", starter->path,
                   starter->system == SYSTEM_ANY ? ""
                                                 : " To see ours, run this in an empty folder.");
        return true;
    }
    if (fd < 0)
        return error_set(err, "cannot write %s: %s", starter->path, strerror(errno));

    struct buf text = {0};
    expand(&text, template_text(starter->template_name), build);
    bool ok = file_write_all(fd, buf_str(&text), err);
    buf_release(&text);
    if (close(fd) != 0 && ok)
        ok = error_set(err, "%s", strerror(errno));
    if (!ok) {
        unlink(starter->path);
        return error_prefix(err, "cannot write %s", starter->path);
    }
    buf_printf(said, "Wrote %s\n", starter->path);
    return true;
}

static void add_choice(struct buf *said, const struct build_system *build, bool was_named)
{
    if (!build->file) {
        buf_add(said, S("The commands that build and test your project are yours to write.\n"));
        return;
    }
    buf_printf(said, "The pipeline builds with %s, and gates: %s\n", build->name, build->tests);
    for (const struct build_system *other = build + 1; !was_named && other->file; other++) {
        if (is_here(other))
            buf_printf(said,
                       "There is also %s. To use that, delete those files and add --build %s.\n",
                       other->file, other->name);
    }
}

static void add_next_step(struct buf *said, int system)
{
    static const char *const first_runs[SYSTEM_COUNT] = {
        [SYSTEM_GITHUB] = "run each workflow once by hand, with accept ticked",
        [SYSTEM_JENKINS] = "build it once with the parameter MEMGATE_ACCEPT=true",
        [SYSTEM_GITLAB] = "run one pipeline with the variable MEMGATE_ACCEPT=true",
    };

    if (system == SYSTEM_ANY)
        buf_add(said, S("Next: memgate run -- COMMAND, memgate check PATH..., or memgate init "
                        "github, jenkins or gitlab\n"));
    else
        buf_printf(said,
                   "Next: look over the lines marked EDIT, and commit to your default branch.\n"
                   "Then, to make the baseline, %s.\n",
                   first_runs[system]);
}

enum status command_init(const struct options *options)
{
    const struct arguments *operands = &options->operands;
    const char *named = options_value(options, OPTION_BUILD);
    int system = SYSTEM_ANY;
    struct buf said = {0};
    struct error err;
    const struct build_system *build = choose_build_system(named, &err);
    bool ok = build && (operands->list.count <= 1 ||
                        error_set(&err, "name one of github, jenkins and gitlab"));

    if (ok && operands->list.count) {
        system = nearest_pick(str_of(operands->list.items[0]), system_names, SYSTEM_COUNT,
                              "CI system", &err);
        ok = system >= 0;
    }
    for (size_t i = 0; ok && i < COUNT_OF(starters); i++) {
        if (starters[i].system == SYSTEM_ANY || (int)starters[i].system == system)
            ok = write_starter(&starters[i], build, &said, &err);
    }
    if (ok && system != SYSTEM_ANY)
        add_choice(&said, build, named);
    if (ok)
        add_next_step(&said, system);

    enum status status = terminal_finish(&said);
    return ok ? status : terminal_fail(&err);
}
