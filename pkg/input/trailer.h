/* The end of an archive, which proves that it is whole and which libarchive does not check. */
#ifndef MEMGATE_INPUT_TRAILER_H
#define MEMGATE_INPUT_TRAILER_H

#include "base/buf.h"

struct trailer {
    bool is_zip;
    int64_t total_bytes;
    struct buf tail; /* Of a zip. The owner releases it. */
};

enum trailer_verdict { TRAILER_AGREES, TRAILER_ABSENT, TRAILER_DIFFERS };

/* Takes every block of the archive, in order. */
void trailer_follow(struct trailer *trailer, str block);
enum trailer_verdict trailer_check_zip(const struct trailer *trailer, int64_t entries_found);
/* The size that a 7z's first header promises. */
int64_t trailer_7z_size(str head);

#endif
