#include "record/unchecked.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LEAVE_OUT "leave it out with --programs '!NAME'."

static const struct reason by_watch[WATCH_COUNT] = {
    [WATCH_NO_LEAK_CHECK] = {"was built with a sanitizer that has no leak check",
                             "Run an ordinary or an ASan build too."},
    [WATCH_OWN_ALLOCATOR] = {"has an allocator of its own",
                             "Build it with the system's, or " LEAVE_OUT},
    [WATCH_VALGRIND] = {"runs under Valgrind",
                        "Run it without Valgrind, or give Valgrind's logs to memgate check."},
    [WATCH_LIMITED] = {"runs under ulimit -v", "Lift that limit, or " LEAVE_OUT},
    [WATCH_NO_RUNTIME] = {"needs liblsan.so.0, which is not installed",
                          "Install GCC's LeakSanitizer: liblsan0 on Debian, liblsan on Fedora."},
};

static bool is_static(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool has_loader = false;
    GElf_Phdr part;

    if (fd < 0)
        return false;
    elf_version(EV_CURRENT);

    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    for (int i = 0; gelf_getphdr(elf, i, &part); i++)
        has_loader |= part.p_type == PT_INTERP;
    elf_end(elf);
    close(fd);
    return !has_loader;
}

static struct reason why_unstarted(const char *path)
{
    struct stat status;

    if (is_static(path))
        return (struct reason){"is linked statically", "Link it dynamically, or " LEAVE_OUT};
    if (!stat(path, &status) && status.st_mode & (S_ISUID | S_ISGID))
        return (struct reason){"is setuid or setgid",
                               "Test a copy without that bit, or " LEAVE_OUT};
    return (struct reason){
        "started without the recorder, as behind env -i",
        "Pass LD_PRELOAD and the MEMGATE_RUN_ variables on to it, or " LEAVE_OUT};
}

struct reason unchecked_reason(const struct program *program)
{
    if (program->watch == WATCH_UNSTARTED)
        return why_unstarted(program->path);
    if (by_watch[program->watch].what)
        return by_watch[program->watch];
    if (program->leak_check == CHECK_OFF)
        return (struct reason){"has its leak check turned off",
                               "Take detect_leaks=0 out of ASAN_OPTIONS and LSAN_OPTIONS."};
    if (program->is_fork && program->parent && program->parent->leak_check == CHECK_DONE)
        return (struct reason){"forked after it had started a thread",
                               "Fork before the first thread, or end the child with _exit."};
    if (program->exit == EXIT_ABRUPT)
        return (struct reason){"ended in _exit", "End it with exit, or " LEAVE_OUT};
    if (program->exit == EXIT_REPLACED)
        return (struct reason){"executed another program",
                               "If it only starts that one, " LEAVE_OUT};
    if (program->exit == EXIT_ORDERLY)
        return (struct reason){"could not finish its leak check",
                               "That needs ptrace, and no ulimit -f. Run it outside strace and "
                               "gdb, and allow ptrace in its container."};
    if (program->status != STATUS_UNSEEN && WIFSIGNALED(program->status))
        return (struct reason){NULL, "Unless its test means that, mend it; else " LEAVE_OUT};
    if (program->status != STATUS_UNSEEN)
        return (struct reason){"ended without exit, as in quick_exit",
                               "End it with exit, or " LEAVE_OUT};
    return (struct reason){"was killed, or still ran when the command ended",
                           "Let it exit by itself, or " LEAVE_OUT};
}
