/*
 * The directory at the end of a zip, which libarchive does not read from a stream. It proves that
 * the zip is whole, and only it says which members are symbolic links.
 */
#ifndef MEMGATE_INPUT_ZIP_DIRECTORY_H
#define MEMGATE_INPUT_ZIP_DIRECTORY_H

#include "base/buf.h"

/* That of some millions of members. What is longer is no directory. */
enum { ZIP_LONGEST_DIRECTORY_BYTES = 256 << 20 };

struct zip_tail {
    int64_t total_bytes;
    struct buf bytes; /* The last of them. The owner releases it. */
};

enum zip_end { ZIP_END_AGREES, ZIP_END_ABSENT, ZIP_END_DIFFERS };

struct zip_directory {
    int64_t offset, bytes, entries;
};

/* What the directory says of one member. */
struct zip_record {
    str name;
    int64_t header_offset, packed_bytes, size, method;
    uint32_t checksum;
    bool is_encrypted, is_link;
};

/* Takes every block of the archive, in order. */
void zip_tail_follow(struct zip_tail *end, str block);
/* It agrees if the directory lies just before the end record, and nothing follows that. */
enum zip_end zip_tail_locate(const struct zip_tail *end, struct zip_directory *directory);
/* The same, and the directory must count that many entries. */
enum zip_end zip_tail_check(const struct zip_tail *end, int64_t entries_found);

/* Advances *directory past the record that it starts with. */
bool zip_take_record(str *directory, struct zip_record *record);
/* Advances *directory, which may start with other bytes, past its next link. */
bool zip_take_link(str *directory, str *name);

#endif
