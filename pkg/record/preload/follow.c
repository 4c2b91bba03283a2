/* follow.so is loaded into every process. It starts the chosen programs again, with a checker. */
#include <link.h>
#include <sys/resource.h>

#include "record/preload/process.h"
#include "record/preload/recovery.h"
#include "record/preload/restart.h"

/* Each is NULL unless the program has that sanitizer. */
extern const char asan_init[] __asm__("__asan_init") __attribute__((weak));
extern const char tsan_init[] __asm__("__tsan_init") __attribute__((weak));
extern const char msan_init[] __asm__("__msan_init") __attribute__((weak));
extern const char install_hooks[] __asm__("__sanitizer_install_malloc_and_free_hooks")
    __attribute__((weak));
extern const char operator_new[] __asm__("_Znwm") __attribute__((weak));
extern const char rarest_new[] __asm__("_ZnamRKSt9nothrow_t") __attribute__((weak));

/* The file that defines the symbol, or "". */
static const char *file_of(const char *name)
{
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;

    /* A program that takes a function's address has a stub for it, which defines nothing. */
    if (dladdr1(dlsym(RTLD_DEFAULT, name), &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
        symbol->st_shndx != SHN_UNDEF)
        return info.dli_fname;
    return dladdr(dlsym(RTLD_NEXT, name), &info) ? info.dli_fname : "";
}

static bool has_liblsan(void)
{
    return text_after(text_base_name(file_of("malloc")), "liblsan.so");
}

static enum watch watch_for(const char *name, char **environment)
{
    const char *runtime = variable_value(environment, VARIABLE_RUNTIME);
    const char *preloaded = variable_value(environment, "LD_PRELOAD");
    struct rlimit limit = {RLIM_INFINITY};

    if (!choice_has(process.path, name))
        return WATCH_FOLLOWED;
    if (!runtime)
        return WATCH_ENDS;
    if (preloaded && strstr(preloaded, "vgpreload"))
        return WATCH_VALGRIND;
    if (install_hooks && (asan_init || tsan_init || msan_init))
        return asan_init ? WATCH_ASAN : WATCH_NO_LEAK_CHECK;
    if (has_liblsan())
        return WATCH_LOADED;
    if (!text_after(text_base_name(file_of("malloc")), "libc.so"))
        return WATCH_OWN_ALLOCATOR;
    syscall(SYS_prlimit64, 0, RLIMIT_AS, NULL, &limit);
    if (limit.rlim_cur != RLIM_INFINITY)
        return WATCH_LIMITED;
    return *runtime ? WATCH_LOADED : WATCH_NO_RUNTIME;
}

/* What no user's option may change. */
static const char *needed_options(enum watch watch, bool has_suppressions)
{
#define OWN_CHECK "leak_check_at_exit=0:report_objects=1:max_leaks=0:log_threads=1:"
/* With a depth of 0 or 1, the check runs and finds nothing. */
#define DEEP_STACKS "malloc_context_size=64:"
#define LOADED                                                                                     \
    OWN_CHECK "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:"                   \
              "allocator_may_return_null=1:abort_on_error=1:"
    /* Suppressions are the runtime's business, for which it needs stacks and names of its own. */
    if (watch == WATCH_LOADED && has_suppressions)
        return LOADED DEEP_STACKS "fast_unwind_on_malloc=0:";
    if (watch == WATCH_LOADED)
        return LOADED "malloc_context_size=2:symbolize=0:";
    if (watch == WATCH_ASAN)
        return OWN_CHECK DEEP_STACKS;
    /* The runtime checks at exit by itself. With both, errors abort and leaks keep the status. */
    return DEEP_STACKS "log_threads=1:exitcode=0:abort_on_error=1:";
}

static void add_options(struct bytes *added, enum watch watch, const char *reports,
                        char **environment)
{
    const char *recovery = watch == WATCH_ASAN && program_can_recover() ? "halt_on_error=0:" : "";
    const struct {
        const char *name, *defaults;
        bool checks_leaks;
    } variables[RESTART_OPTION_VARIABLES] = {{"ASAN_OPTIONS", recovery, true},
                                             {"LSAN_OPTIONS", "", true},
                                             {"UBSAN_OPTIONS", "print_stacktrace=1:", false},
                                             {"TSAN_OPTIONS", "", false},
                                             {"MSAN_OPTIONS", "", false}};

    for (size_t i = 0; i < RESTART_OPTION_VARIABLES; i++) {
        const char *given = variable_value(environment, variables[i].name);

        given = given ? given : "";
        bytes_join(added, variables[i].name, "=", variables[i].defaults, given, ":",
                   variables[i].checks_leaks ? needed_options(watch, strstr(given, "suppressions="))
                                             : "",
                   "color=never:log_exe_name=0:log_path=\"", process.folder, "/" REPORTS_FOLDER "/",
                   reports, NULL);
        event_add_text(added, "\"");
    }
}

static void add_libraries(struct bytes *added, enum watch watch, char **environment)
{
    const char *others = variable_value(environment, "LD_PRELOAD");
    Dl_info own = {0}, info;

    bytes_join(added, "LD_PRELOAD=", process.folder, "/" LIBRARY_LINK "/",
               watch == WATCH_LOADED ? "allocate.so:" : "hooks.so:", NULL);
    dladdr(&process, &own);

    const char *ours = others && own.dli_fname ? strstr(others, own.dli_fname) : NULL;
    if (ours) {
        bytes_add(added, others, (size_t)(ours - others));
        bytes_join(added, ours + strlen(own.dli_fname), ":", NULL);
    }
    if (watch != WATCH_LOADED || has_liblsan())
        return;
    /* C++'s own operators go before liblsan's, which neither throw nor call a replacement. */
    if (operator_new && dladdr(dlsym(RTLD_NEXT, "_Znwm"), &info))
        bytes_join(added, info.dli_fname, ":", NULL);
    if (rarest_new && dladdr(dlsym(RTLD_NEXT, "_ZnamRKSt9nothrow_t"), &info))
        bytes_join(added, info.dli_fname, ":", NULL);
    bytes_join(added, variable_value(environment, VARIABLE_RUNTIME), NULL);
}

/* Returns only if it fails. */
static void restart(enum watch watch, char **arguments, char **environment)
{
    struct bytes reports = {0}, added = {0}, list = {0};
    const char *entry, *end = NULL;

    bytes_add_decimal(&reports, clock_ns());
    bytes_join(&added, RESTART_MARK "=", (char[]){(char)('0' + watch), ':', '\0'}, NULL);
    event_add_text(&added, bytes_text(&reports));
    add_options(&added, watch, bytes_text(&reports), environment);
    add_libraries(&added, watch, environment);
    if (added.failed)
        return;
    entry = added.ptr;
    for (size_t i = 0; i < RESTART_LEADING_VARIABLES; i++, entry += strlen(entry) + 1)
        bytes_add(&list, &entry, sizeof entry);
    for (; *environment; environment++)
        bytes_add(&list, environment, sizeof *environment);
    bytes_add(&list, &entry, sizeof entry);
    bytes_add(&list, &end, sizeof end);
    if (!list.failed)
        syscall(SYS_execve, process.path, arguments, list.ptr);
}

/* The library is linked with -z initfirst, so no other constructor has run, and none runs twice. */
__attribute__((constructor)) static void start(int count, char **arguments, char **environment)
{
    if (!process_prepare(environment))
        return;

    enum watch watch = watch_for(count ? arguments[0] : "", environment);
    if (watch >= WATCH_LOADED && watch <= WATCH_OWN_ALLOCATOR) {
        /* A mark that is still there means that the checker could not be loaded. */
        if (!variable_entry(environment, RESTART_MARK))
            restart(watch, arguments, environment);
        watch = WATCH_UNSTARTED;
    }
    process_start(arguments, environment, watch, "");
}

__attribute__((destructor)) static void finish(void)
{
    process_exit(false);
}
