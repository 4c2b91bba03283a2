/* An out-of-memory failure of a language's runtime, as one line states it. */
#ifndef MEMGATE_ANALYZERS_RUNTIME_FAILURE_H
#define MEMGATE_ANALYZERS_RUNTIME_FAILURE_H

#include <stdint.h>

#include "base/str.h"

enum runtime { RUNTIME_TORCH, RUNTIME_JVM, RUNTIME_NODE, RUNTIME_GO };

/* Each may be NUMBER_NONE. `idle` is reserved by PyTorch, but not allocated. */
struct device_memory {
    int64_t index, capacity, free, allocated, idle;
};

struct failure {
    enum runtime runtime;
    const char *reason; /* Static: "CUDA", "Java heap space"; or "". */
    str message;
    int64_t requested_bytes; /* Or NUMBER_NONE. */
    /*
     * Who says it. One failure is often told by several voices, such as the allocator's log, the
     * exception and a test runner's summary; a voice that comes again tells of another.
     */
    uint64_t voice;
    struct device_memory device;
};

/* Each returns false unless the line is such a failure, and not a mention of one. */
bool failure_read_torch(struct failure *failure, str line);
bool failure_read_jvm(struct failure *failure, str line);
bool failure_read_node(struct failure *failure, str line);
bool failure_read_go(struct failure *failure, str line);

#endif
