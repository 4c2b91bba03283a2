/* Call stacks: collecting frames, and making a cause from them that survives a rebuild. */
#ifndef MEMGATE_ANALYZERS_COMMON_TRACE_H
#define MEMGATE_ANALYZERS_COMMON_TRACE_H

#include "model/source.h"

/* Frames past this depth are dropped; they are the outermost. */
enum { TRACE_DEEPEST = 256 };

/* Zero is empty. */
struct trace {
    struct arena arena;
    VEC(struct frame) frames; /* Innermost first. */
};

/* Copies the text. Parts that the log lacks are empty, or 0. */
void trace_add(struct trace *trace, str function, str file, int64_t line, str module);
/* Empties the trace, which can then be filled again. */
void trace_release(struct trace *trace);
/* Borrows from the trace. */
struct stack trace_stack(const struct trace *trace, const char *title);

/*
 * `cause->fingerprint` holds cause_seed and whatever else tells causes apart, such as the kind of
 * error. This hashes the top project frames onto it, and sets `site`, `blame` and `is_coarse`.
 * `wrappers` is NULL or a list of globs on functions that only allocate for their callers.
 * Returns a short name for the place, for a title: "parse_header", "libfoo.so"; or NULL if the
 * trace is empty. All of it borrows from the trace.
 */
const char *trace_attribute(struct trace *trace, const char *const *wrappers, struct cause *cause);

#endif
