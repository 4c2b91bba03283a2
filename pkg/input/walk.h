/* PATH arguments become a list of files. */
#ifndef MEMGATE_INPUT_WALK_H
#define MEMGATE_INPUT_WALK_H

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "input/selection.h"

struct listed_file {
    const char *path; /* NULL for standard input. */
    const char *name;
    int64_t bytes;
    int error_number; /* Why it, or the folder that it is, cannot be read; or 0. */
    bool is_stream;   /* A pipe or device that was named as a PATH. */
    bool is_link;
};

struct listing {
    struct arena arena;
    VEC(struct listed_file) files; /* Largest first. */
    uint64_t names, sizes;         /* Hashes over the files of all shares. */
};

/*
 * Follows symbolic links, and lists a file with several names once. Pipes, sockets and devices
 * inside folders are left out. Fails only if a PATH does not exist. Release the listing either way.
 */
bool walk_paths(struct listing *listing, const char *const *paths, size_t count,
                const struct selection *selection, struct error *err);
void listing_release(struct listing *listing);

#endif
