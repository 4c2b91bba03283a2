/* A file written through a buffer. The first error is kept, and reported on closing. */
#ifndef MEMGATE_BASE_SINK_H
#define MEMGATE_BASE_SINK_H

#include "base/buf.h"
#include "base/error.h"

struct sink {
    struct buf buf; /* Add to it freely. */
    int fd;
    bool failed;
    struct error error;
};

/* Creates or empties the file. A NULL path is standard output. */
void sink_open(struct sink *sink, const char *path);
/* Writes the buffer out if it has grown large; call it between records. */
void sink_relieve(struct sink *sink);
bool sink_close(struct sink *sink, struct error *err);

#endif
