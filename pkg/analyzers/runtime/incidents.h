/* Joins the lines that tell of one failure, and makes a finding of it. */
#ifndef MEMGATE_ANALYZERS_RUNTIME_INCIDENTS_H
#define MEMGATE_ANALYZERS_RUNTIME_INCIDENTS_H

#include "analyzers/analyzer.h"
#include "analyzers/common/record.h"
#include "analyzers/runtime/failure.h"

extern const struct analyzer runtime_analyzer;

enum { OPEN_INCIDENTS = 8 };

struct incident {
    struct failure failure;
    struct record record;
    struct map voices;
    uint64_t origin;
    int64_t last_line;
    bool will_be_thrown; /* The JVM names the error once before it dumps its heap. */
};

/* Zero is empty. */
struct incidents {
    const char *const *wrappers;
    struct incident open[OPEN_INCIDENTS];
    size_t count;
    struct table *torch_table;
};

/* The incident that the line starts or repeats. It stays valid until the next call. */
struct incident *incidents_add(struct incidents *incidents, const struct failure *failure,
                               const struct line *line, struct source *out);
/* Also releases them. */
void incidents_finish(struct incidents *incidents, struct source *out);

#endif
