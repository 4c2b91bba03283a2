/* The members of a sound zip file, as its directory lists them. */
#ifndef MEMGATE_INPUT_ZIP_INDEX_H
#define MEMGATE_INPUT_ZIP_INDEX_H

#include <stdint.h>

#include "base/arena.h"
#include "base/vec.h"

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

/* Fails for a zip that is odd or damaged in any way. Release the index also then. */
bool zip_index_read(struct zip_index *index, int fd);
void zip_index_release(struct zip_index *index);

#endif
