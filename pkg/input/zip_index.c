#include "input/zip_index.h"

#include <errno.h>
#include <minizip/unzip.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/file_stream.h"
#include "input/trailer.h"

enum { HEADER_BYTES = 30, DESCRIPTOR_BYTES = 24, USUAL_EXTRA_BYTES = 64, LONGEST_NAME = 4096 };

static bool is_plain(const unz_file_info64 *info)
{
    enum { ENCRYPTED = 1 };

    return !(info->flag & ENCRYPTED) && info->size_filename < LONGEST_NAME &&
           (info->compression_method == Z_DEFLATED || info->compression_method == 0) &&
           info->compressed_size < INT64_MAX / 2;
}

/* Members must follow each other closely from the start, or the directory could leave one out. */
static bool add_entry(struct zip_index *index, unzFile zip, int64_t *end)
{
    char name[LONGEST_NAME];
    unz_file_info64 info;

    if (unzGetCurrentFileInfo64(zip, &info, name, sizeof name, NULL, 0, NULL, 0) != UNZ_OK ||
        !is_plain(&info) || unzOpenCurrentFile2(zip, NULL, NULL, true) != UNZ_OK)
        return false;

    struct zip_entry entry = {
        arena_str(&index->arena, str_of(name)), (int64_t)unzGetCurrentFileZStreamPos64(zip),
        (int64_t)info.compressed_size,          (uint32_t)info.crc,
        (uint32_t)info.uncompressed_size,       info.compression_method == 0};
    int64_t gap = entry.offset - *end - HEADER_BYTES - (int64_t)info.size_filename;

    unzCloseCurrentFile(zip);
    *end = entry.offset + entry.packed_bytes;
    if (!str_ends(entry.name, S("/")) || info.uncompressed_size)
        vec_push(&index->entries, entry);
    return gap >= 0 && gap <= DESCRIPTOR_BYTES + USUAL_EXTRA_BYTES;
}

static bool ends_well(int fd, int64_t entries)
{
    enum { TAIL_BYTES = 1024 };
    struct trailer trailer = {.is_zip = true};
    char tail[TAIL_BYTES];
    struct stat status;

    if (fstat(fd, &status) != 0)
        return false;
    trailer.total_bytes = MAX(status.st_size - TAIL_BYTES, 0);

    ssize_t got = pread(fd, tail, sizeof tail, trailer.total_bytes);
    trailer_follow(&trailer, (str){tail, (size_t)MAX(got, 0)});

    bool agrees = trailer_check_zip(&trailer, entries) == TRAILER_AGREES;
    buf_release(&trailer.tail);
    return agrees;
}

bool zip_index_read(struct zip_index *index, int fd)
{
    char *path = alloc_format("/proc/self/fd/%d", fd);
    unzFile zip = unzOpen64(path);
    int64_t end = 0, count = 0;

    free(path);
    if (!zip)
        return false;

    int status = unzGoToFirstFile(zip);
    int64_t directory = (int64_t)unzGetOffset64(zip);
    for (; status == UNZ_OK && add_entry(index, zip, &end); count++)
        status = unzGoToNextFile(zip);
    unzClose(zip);
    return status == UNZ_END_OF_LIST_OF_FILE && end <= directory &&
           directory <= end + DESCRIPTOR_BYTES && ends_well(fd, count);
}

void zip_index_release(struct zip_index *index)
{
    vec_release(&index->entries);
    arena_release(&index->arena);
}

static size_t put_number(char *out, uint32_t value, size_t width)
{
    for (size_t i = 0; i < width; i++)
        out[i] = (char)(value >> 8 * i);
    return width;
}

/* Prepares the framing that comes before the next data, or after the last. */
static void frame(struct zip_stream *it)
{
    enum { LONGEST_STORED = 65535 };
    const struct zip_entry *entry = it->entry;
    int64_t left = entry->packed_bytes - it->done_bytes;
    size_t length = 0;

    it->run_bytes = entry->is_stored ? MIN(left, LONGEST_STORED) : left;
    it->is_ended = !left;
    /* Deflate has blocks that hold bytes as they are, which is what a stored member becomes. */
    if (entry->is_stored || !entry->packed_bytes) {
        length += put_number(it->framing, it->is_ended, 1);
        length += put_number(it->framing + length, (uint32_t)it->run_bytes, 2);
        length += put_number(it->framing + length, ~(uint32_t)it->run_bytes, 2);
    }
    if (it->is_ended) {
        length += put_number(it->framing + length, entry->checksum, 4);
        length += put_number(it->framing + length, entry->size, 4);
    }
    it->pending = (str){it->framing, length};
}

static size_t fill(struct stream *stream, char *out, size_t capacity)
{
    struct zip_stream *it = (struct zip_stream *)stream;

    if (!it->pending.len && !it->run_bytes && !it->is_ended)
        frame(it);
    if (it->pending.len) {
        str part = str_head(it->pending, capacity);

        memcpy(out, part.ptr, part.len);
        it->pending = str_skip(it->pending, part.len);
        return part.len;
    }
    if (it->is_ended)
        return 0;

    ssize_t got = pread(it->fd, out, MIN(capacity, (size_t)it->run_bytes),
                        it->entry->offset + it->done_bytes);
    if (got <= 0) {
        file_stream_fault(&stream->fault, got < 0 ? errno : ENODATA);
        return 0;
    }
    it->done_bytes += got;
    it->run_bytes -= got;
    return (size_t)got;
}

struct zip_stream zip_stream_of(const struct zip_entry *entry, int fd)
{
    return (struct zip_stream){{fill}, fd, entry, .pending = S("\x1F\x8B\x08\0\0\0\0\0\0\0")};
}
