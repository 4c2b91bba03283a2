/* Whose code a frame is. Logs give any subset of function, file and module, so each can decide. */
#ifndef MEMGATE_ANALYZERS_COMMON_FRAME_ROLE_H
#define MEMGATE_ANALYZERS_COMMON_FRAME_ROLE_H

#include "analyzers/common/function_name.h"
#include "model/source.h"

/* From least to most telling. */
enum frame_role {
    FRAME_BLANK,     /* Only an address. */
    FRAME_ALLOCATOR, /* Also the tools' interceptors, and wrappers. */
    FRAME_RUNTIME,   /* A language's library, start-up code or the kernel's entry code. */
    FRAME_LIBRARY,   /* An installed library, or any module without symbols. */
    FRAME_PROJECT,
};

/* The module of a frame that a log only marks as none of the project's. */
#define MODULE_OUTSIDE_PROJECT "(not your code)"

/* `wrappers` is NULL or a list of globs on functions. */
enum frame_role frame_role_of(const struct frame *frame, struct function_name name,
                              const char *const *wrappers);
/* Whether a program or a thread starts in this function, so that no caller can be missing. */
bool frame_starts_stack(struct function_name name);

#endif
