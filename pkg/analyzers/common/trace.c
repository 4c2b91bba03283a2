#include "analyzers/common/trace.h"

#include "base/hash.h"

enum { FINGERPRINT_FRAMES = 3 };

static const char *keep(struct trace *trace, str text)
{
    return text.len ? text_clean(&trace->arena, text) : NULL;
}

void trace_add(struct trace *trace, str function, str file, int64_t line, str module)
{
    if (trace->frames.count < TRACE_DEEPEST)
        vec_push(&trace->frames, (struct frame){keep(trace, function), keep(trace, file),
                                                keep(trace, module), line});
}

void trace_release(struct trace *trace)
{
    vec_release(&trace->frames);
    arena_release(&trace->arena);
}

struct stack trace_stack(const struct trace *trace, const char *title)
{
    return (struct stack){title, trace->frames.items, trace->frames.count};
}

const char *trace_attribute(struct trace *trace, const char *const *wrappers, struct cause *cause)
{
    (void)wrappers;
    for (size_t i = 0; i < MIN(trace->frames.count, FINGERPRINT_FRAMES); i++) {
        const struct frame *frame = &trace->frames.items[i];

        cause->fingerprint = hash_str(hash_str(cause->fingerprint, str_of(frame->function)),
                                      str_base_name(str_of(frame->file)));
        if (!i) {
            cause->site = cause->fingerprint;
            cause->blame = *frame;
        }
    }
    return cause->blame.function;
}
