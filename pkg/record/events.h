/*
 * What the processes of a command tell the launcher. They append events to one file in a private
 * folder, which is gone when the run ends. An event is a head and then its fields: numbers of 64
 * bits, and texts that end with NUL.
 */
#ifndef MEMGATE_RECORD_EVENTS_H
#define MEMGATE_RECORD_EVENTS_H

#include <stdint.h>
#include <sys/resource.h>

/* The launcher sets these variables. */
#define VARIABLE_PREFIX "MEMGATE_RUN_"
#define VARIABLE_FOLDER "MEMGATE_RUN_FOLDER"     /* The private folder. */
#define VARIABLE_ROOT "MEMGATE_RUN_ROOT"         /* The folder that memgate was started in. */
#define VARIABLE_BUILD "MEMGATE_RUN_BUILD"       /* The build folder of the nearest runner. */
#define VARIABLE_PROGRAMS "MEMGATE_RUN_PROGRAMS" /* The globs of --programs, one a line. */
/* The path of liblsan. It is empty if there is none, and unset with --no-checker. */
#define VARIABLE_RUNTIME "MEMGATE_RUN_RUNTIME"

/* The pipes that the launcher reads, as in /proc: "pipe:[81] pipe:[82]". */
#define VARIABLE_PIPES "MEMGATE_RUN_PIPES"

/* In the private folder. */
#define EVENTS_FILE "events"
#define REPORTS_FOLDER "reports"
#define LIBRARY_FOLDER "memgate-libraries"
/*
 * The libraries are loaded through this link. A shared ASan ends any program whose first library
 * lacks "libasan.so" in its path, and a static one ends any that has a real path with it.
 */
#define LIBRARY_LINK "before-libasan.so"

/*
 * A `stack` is its depth, and then a module's number and an offset for each frame. `modules` is a
 * count, and then that many paths.
 */
enum event_kind {
    EVENT_FORK,   /* parent */
    EVENT_EXEC,   /* parent, path, is chosen, key of arguments, folder, argument keys, variable keys
                   */
    EVENT_START,  /* parent, path, enum watch, key of arguments, name of reports, is death test */
    EVENT_RUNNER, /* enum runner, build folder, and to the end: option, value */
    EVENT_FORKED_AT, /* modules, stack */
    EVENT_BAD_FREE,  /* modules, enum bad_free, stack, stack of the allocation */
    EVENT_HEAP, /* modules, peak, allocations, bytes, and to the end: struct site_figures, stack */
    EVENT_CHECKED, /* whether the leak check was on */
    EVENT_EXIT,    /* whether by _exit, resident peak */
    EVENT_REAPED,  /* the status that `wait` gave, resident peak or 0 */
    EVENT_KIND_COUNT
};

struct event_head {
    uint64_t size; /* With the head. */
    uint64_t time_ns;
    int32_t kind, pid;
};

/* How a program is watched. */
enum watch {
    WATCH_FOLLOWED,      /* It is not one of the project's. */
    WATCH_ENDS,          /* --no-checker */
    WATCH_LOADED,        /* liblsan is its allocator. */
    WATCH_ASAN,          /* These two were built with a sanitizer that has hooks. */
    WATCH_NO_LEAK_CHECK, /* TSan or MSan. */
    WATCH_OWN_ALLOCATOR, /* Also a sanitizer that was linked statically, and has no hooks. */
    WATCH_VALGRIND,
    WATCH_LIMITED, /* By ulimit -v. */
    WATCH_NO_RUNTIME,
    WATCH_UNSTARTED, /* It was executed, and the recorder did not start in it. */
    WATCH_COUNT
};

enum runner { RUNNER_NONE, RUNNER_CTEST, RUNNER_MESON, RUNNER_AUTOMAKE, RUNNER_COUNT };

enum bad_free { FREE_INVALID, FREE_DOUBLE, FREE_OVERRUN, FREE_COUNT };

struct leaked {
    uint64_t bytes, blocks;
};

struct site_figures {
    uint64_t peak_bytes;
    struct leaked direct, indirect;
};

/* `wait` gives a child its parent's resident peak until it has a higher one of its own. */
static inline uint64_t own_resident_peak(const struct rusage *child, uint64_t parent_bytes)
{
    uint64_t bytes = (uint64_t)child->ru_maxrss * 1024;

    return bytes > parent_bytes ? bytes : 0;
}

/* Arguments and variables may be secret, so only such keys of them leave a process. */
static inline uint64_t event_key(uint64_t key, const char *text)
{
    const uint64_t fnv_basis = 0xcbf29ce484222325, fnv_prime = 0x100000001b3;

    key ^= fnv_basis;
    do
        key = (key ^ (unsigned char)*text) * fnv_prime;
    while (*text++);
    return key;
}

#endif
