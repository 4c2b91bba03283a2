/* The lines of each runtime's stack traces. Each function adds the frame that it reads. */
#ifndef MEMGATE_ANALYZERS_RUNTIME_FRAMES_H
#define MEMGATE_ANALYZERS_RUNTIME_FRAMES_H

#include "analyzers/common/trace.h"

/* A goroutine's frame takes two lines, and other stacks stand before and after it. */
struct go_reader {
    enum { GO_BEFORE, GO_RUNNING, GO_DONE } stage;
    struct buf function;
};

bool frames_read_python(struct trace *trace, str line);
bool frames_read_java(struct trace *trace, str line);
/* Returns whether more frames may follow. */
bool frames_read_go(struct trace *trace, struct go_reader *reader, str line);

#endif
