/*
 * The fast way into a zip file: minizip lists it, and then any thread can inflate any member with
 * the gzip codec. A zip that is odd or damaged in any way is left to members.h.
 */
#ifndef MEMGATE_INPUT_ZIP_INDEX_H
#define MEMGATE_INPUT_ZIP_INDEX_H

#include "base/arena.h"
#include "base/vec.h"
#include "input/reader.h"

struct zip_entry {
    str name;
    int64_t offset, packed_bytes;
    uint32_t checksum, size; /* The size is modulo 2^32, as in gzip. */
    bool is_stored;
};

struct zip_index {
    struct arena arena;
    VEC(struct zip_entry) entries; /* Without folders. */
};

/* A member as the gzip file that has the same data and checksum. */
struct zip_stream {
    struct stream stream;
    int fd;
    const struct zip_entry *entry;
    int64_t done_bytes, run_bytes; /* Of its data: given so far, and to give before more framing. */
    char framing[16];
    str pending;
    bool is_ended;
};

/* Release the index also after a failure. */
bool zip_index_read(struct zip_index *index, int fd);
void zip_index_release(struct zip_index *index);
struct zip_stream zip_stream_of(const struct zip_entry *entry, int fd);

#endif
