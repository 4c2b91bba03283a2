#include "input/zip/index.h"

#include <sys/stat.h>
#include <unistd.h>

#include "input/little_endian.h"
#include "input/zip/directory.h"

enum { METHOD_STORED = 0, METHOD_DEFLATED = 8 };
enum { HEADER_BYTES = 30, DESCRIPTOR_BYTES = 24, LONGEST_NAME = 4096 };

static bool read_at(struct buf *out, int fd, int64_t offset, int64_t bytes)
{
    ssize_t got = pread(fd, buf_reserve(out, (size_t)bytes), (size_t)bytes, offset);

    out->len += (size_t)MAX(got, 0);
    return got == bytes;
}

static bool is_plain(const struct zip_record *record)
{
    return !record->is_encrypted && !record->is_link && record->name.len < LONGEST_NAME &&
           (record->method == METHOD_DEFLATED || record->method == METHOD_STORED);
}

/* Members must follow each other closely from the start, or the directory could leave one out. */
static bool follows_closely(int64_t offset, int64_t end)
{
    return offset >= end && offset - end <= DESCRIPTOR_BYTES;
}

/* Only a member's own header says where its data starts. */
static bool add_entry(struct zip_index *index, int fd, const struct zip_record *record,
                      int64_t *end)
{
    char bytes[HEADER_BYTES];
    str header = {bytes, sizeof bytes};

    if (!is_plain(record) || !follows_closely(record->header_offset, *end) ||
        pread(fd, bytes, sizeof bytes, record->header_offset) != sizeof bytes ||
        !str_starts(header, S("PK\3\4")) || little_endian(header, 8, 2) != record->method ||
        little_endian(header, 26, 2) != (int64_t)record->name.len)
        return false;

    struct zip_entry entry = {
        .name = arena_str(&index->arena, record->name),
        .offset = record->header_offset + HEADER_BYTES + (int64_t)record->name.len +
                  little_endian(header, 28, 2),
        .packed_bytes = record->packed_bytes,
        .checksum = record->checksum,
        .size = (uint32_t)record->size,
        .is_stored = record->method == METHOD_STORED,
    };
    *end = number_add(entry.offset, entry.packed_bytes);
    if (!str_ends(entry.name, S("/")) || record->size)
        vec_push(&index->entries, entry);
    return true;
}

static bool add_entries(struct zip_index *index, int fd, str records,
                        const struct zip_directory *directory)
{
    int64_t end = 0, count = 0;

    for (struct zip_record record; records.len; count++) {
        if (!zip_take_record(&records, &record) || !add_entry(index, fd, &record, &end))
            return false;
    }
    return count && count == directory->entries && follows_closely(directory->offset, end);
}

bool zip_index_read(struct zip_index *index, int fd)
{
    enum { TAIL_BYTES = 1024 };
    struct zip_directory directory;
    struct buf records = {0};
    struct stat status;

    if (fstat(fd, &status) != 0)
        return false;

    struct zip_tail tail = {status.st_size};
    int64_t tail_bytes = MIN(status.st_size, TAIL_BYTES);
    bool is_sound = read_at(&tail.bytes, fd, status.st_size - tail_bytes, tail_bytes) &&
                    zip_tail_locate(&tail, &directory) == ZIP_END_AGREES &&
                    directory.bytes <= ZIP_LONGEST_DIRECTORY_BYTES &&
                    read_at(&records, fd, directory.offset, directory.bytes) &&
                    add_entries(index, fd, buf_str(&records), &directory);

    buf_release(&tail.bytes);
    buf_release(&records);
    return is_sound;
}

void zip_index_release(struct zip_index *index)
{
    vec_release(&index->entries);
    arena_release(&index->arena);
}
