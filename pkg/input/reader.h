/*
 * A stream produces bytes; a reader lends them out in blocks. When a thread of the pool is free, a
 * reader fills its next blocks there, which is how inflating overlaps analysis.
 */
#ifndef MEMGATE_INPUT_READER_H
#define MEMGATE_INPUT_READER_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/alloc.h"
#include "base/pool.h"
#include "base/str.h"

/* A reader's first block has at least this many bytes, unless the stream has fewer. */
enum { READER_HEAD_BYTES = 4096 };

enum fault_kind { FAULT_NONE, FAULT_UNREADABLE, FAULT_TRUNCATED, FAULT_LIMIT };

struct fault {
    enum fault_kind kind;
    char message[256]; /* What happened, then what to do. */
};

/* The first fault stays, because later ones only follow from it. */
PRINTF_LIKE(3) void fault_set(struct fault *fault, enum fault_kind kind, const char *format, ...);

struct stream {
    /* Returns 0 at the end. Setting `fault` ends the stream after the bytes that are returned. */
    size_t (*fill)(struct stream *stream, char *out, size_t capacity);
    struct fault fault;
};

/* What the readers of one file share. */
struct reader_setup {
    struct pool *pool; /* NULL to stay on one thread. */
    size_t block_bytes;
    _Atomic int64_t *budget; /* The bytes that the file may still expand to. */
};

/* Work on a block that the thread which reads ahead takes over, when it is well ahead. */
struct previewer {
    void *(*look)(const void *context, str block); /* The reader frees the result. */
    const void *context;
};

struct reader;

/* The stream must outlive the reader, unless reader_take_all returns true. */
struct reader *reader_open(struct stream *stream, const struct reader_setup *setup);
void reader_close(struct reader *reader);

/* The next block, valid until the next call; empty at the end. */
str reader_next(struct reader *reader);
/* The first READER_HEAD_BYTES, which reader_next will still give. Call it before reader_next. */
str reader_head(struct reader *reader);
/* Why the stream ended early, once reader_next has reached that point; else NULL. */
const struct fault *reader_fault(const struct reader *reader);
void reader_allow_read_ahead(struct reader *reader);
void reader_set_previewer(struct reader *reader, struct previewer previewer);
/* What it said of the block that reader_next gave last, or NULL if it did not look. */
const void *reader_preview(const struct reader *reader);
/* Tries to hold all of a short stream. Then the reader needs it no more, and can change threads. */
bool reader_take_all(struct reader *reader);

#endif
