/* Call stacks: collecting frames, and making a cause from them that survives a rebuild. */
#ifndef MEMGATE_ANALYZERS_COMMON_TRACE_H
#define MEMGATE_ANALYZERS_COMMON_TRACE_H

#include "model/source.h"

/* Above what tools print: Valgrind stops at 500 calls, the sanitizers at 256, the JVM at 1,024. */
enum { TRACE_DEEPEST = 4096 };

/* For the settings of each analyzer that attributes stacks. */
#define TRACE_WRAPPERS_SETTING                                                                     \
    {                                                                                              \
        "wrappers", "Globs on functions that only allocate for their callers", SETTING_LIST        \
    }

/* Zero is empty. */
struct trace {
    struct arena arena;
    VEC(struct frame) frames;   /* Innermost first. */
    bool is_too_deep;           /* Frames past TRACE_DEEPEST were dropped. */
    struct trace *block_source; /* Where the block at fault was allocated, or NULL. */
    const char *callee; /* "malloc" or "free" if its innermost frame is known to lead there. */
    struct map roles;   /* Of the frames that it has held, since stacks share most of theirs. */
};

/* Copies the text. Parts that the log lacks are empty, or 0. */
void trace_add(struct trace *trace, str function, str file, int64_t line, str module);
/* For a stack that was printed outermost first. */
void trace_reverse(struct trace *trace);
/* Call this for every finished trace: it gives the `limit` problem if frames were dropped. */
void trace_check_depth(const struct trace *trace, struct source *out, int64_t line);
/* Both empty the trace, which can then be filled again; the first keeps its memory for that. */
void trace_clear(struct trace *trace);
void trace_release(struct trace *trace);
/* Borrows from the trace. */
struct stack trace_stack(const struct trace *trace, const char *title);

/*
 * `cause->fingerprint` holds cause_seed and whatever else tells causes apart, such as the kind of
 * error. This hashes the top project frames onto it, and sets `site`, `blame`, `is_coarse`,
 * `top`, `callers`, `is_stack_cut` and `sort`. Only the blame and the place pass over a function
 * that is named for the allocator that it calls.
 * `wrappers` is NULL or a list of globs on functions that only allocate for their callers.
 * Returns a short name for the place, for a title: "parse_header", "libfoo.so"; or NULL if no
 * frame has a name. All of it borrows from the trace.
 */
const char *trace_attribute(struct trace *trace, const char *const *wrappers, struct cause *cause);

#endif
