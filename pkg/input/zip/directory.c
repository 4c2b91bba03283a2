#include "input/zip/directory.h"

#include <sys/stat.h>

#include "input/little_endian.h"

/* A zip ends with a record of 22 bytes and a comment of up to 65,535; zip64 adds 76 before it. */
enum { END_RECORD_BYTES = 22, TAIL_BYTES = END_RECORD_BYTES + 65535 + 76 };

void zip_tail_follow(struct zip_tail *end, str block)
{
    struct buf *tail = &end->bytes;

    end->total_bytes += (int64_t)block.len;
    block = str_skip(block, block.len - MIN(block.len, TAIL_BYTES));
    if (tail->len + block.len > TAIL_BYTES) {
        size_t kept = TAIL_BYTES - block.len;

        memmove(tail->ptr, tail->ptr + tail->len - kept, kept);
        tail->len = kept;
    }
    buf_add(tail, block);
}

/* Offsets count from the end of a record's four signature bytes. */
enum zip_end zip_tail_locate(const struct zip_tail *end, struct zip_directory *directory)
{
    str before, record;

    if (!str_cut_last(buf_str(&end->bytes), S("PK\5\6"), &before, &record) ||
        (int64_t)record.len < END_RECORD_BYTES - 4 + little_endian(record, 16, 2))
        return ZIP_END_ABSENT;

    str wide = str_skip(before, before.len - MIN(before.len, 76));
    *directory = (struct zip_directory){little_endian(record, 12, 4), little_endian(record, 8, 4),
                                        little_endian(record, 6, 2)};
    if (wide.len == 76 && str_take(&wide, S("PK\6\6"))) {
        *directory = (struct zip_directory){little_endian(wide, 44, 8), little_endian(wide, 36, 8),
                                            little_endian(wide, 28, 8)};
        before.len -= 76;
    }
    /* Were the directory elsewhere, this would be the end of a second zip that was never read. */
    int64_t record_start = end->total_bytes - (int64_t)(end->bytes.len - before.len);
    bool ends_here = (int64_t)record.len == END_RECORD_BYTES - 4 + little_endian(record, 16, 2) ||
                     !record.ptr[record.len - 1];
    return ends_here && number_add(directory->offset, directory->bytes) == record_start
               ? ZIP_END_AGREES
               : ZIP_END_DIFFERS;
}

enum zip_end zip_tail_check(const struct zip_tail *end, int64_t entries_found)
{
    struct zip_directory directory;
    enum zip_end verdict = zip_tail_locate(end, &directory);

    if (verdict == ZIP_END_AGREES && directory.entries != entries_found &&
        directory.entries != entries_found % 65536)
        return ZIP_END_DIFFERS;
    return verdict;
}

/* A number that needs over four bytes is all ones in the record, and whole in an extra field. */
static void read_wide_numbers(struct zip_record *record, str extra)
{
    enum { ZIP64_FIELD = 1 };
    int64_t *const numbers[] = {&record->size, &record->packed_bytes, &record->header_offset};

    while (extra.len && little_endian(extra, 0, 2) != ZIP64_FIELD)
        extra = str_skip(extra, 4 + (size_t)little_endian(extra, 2, 2));

    str field = str_head(str_skip(extra, 4), (size_t)little_endian(extra, 2, 2));
    for (size_t i = 0; i < COUNT_OF(numbers) && field.len >= 8; i++) {
        if (*numbers[i] == UINT32_MAX) {
            *numbers[i] = little_endian(field, 0, 8);
            field = str_skip(field, 8);
        }
    }
}

bool zip_take_record(str *directory, struct zip_record *record)
{
    enum { FIXED_BYTES = 42, ENCRYPTED = 1 };
    str fixed = *directory;

    if (!str_take(&fixed, S("PK\1\2")) || fixed.len < FIXED_BYTES)
        return false;

    str name = str_head(str_skip(fixed, FIXED_BYTES), (size_t)little_endian(fixed, 24, 2));
    str rest = str_skip(fixed, FIXED_BYTES + name.len);
    str extra = str_head(rest, (size_t)little_endian(fixed, 26, 2));

    *record = (struct zip_record){
        .name = name,
        .is_encrypted = little_endian(fixed, 4, 2) & ENCRYPTED,
        .method = little_endian(fixed, 6, 2),
        .checksum = (uint32_t)little_endian(fixed, 12, 4),
        .packed_bytes = little_endian(fixed, 16, 4),
        .size = little_endian(fixed, 20, 4),
        .is_link = S_ISLNK(little_endian(fixed, 36, 2)),
        .header_offset = little_endian(fixed, 38, 4),
    };
    read_wide_numbers(record, extra);
    *directory = str_skip(rest, extra.len + (size_t)little_endian(fixed, 28, 2));
    return true;
}

bool zip_take_link(str *directory, str *name)
{
    struct zip_record record;

    for (str before; str_cut(*directory, S("PK\1\2"), &before, NULL);) {
        *directory = str_skip(*directory, before.len);
        if (!zip_take_record(directory, &record))
            break;
        *name = record.name;
        if (record.is_link)
            return true;
    }
    return false;
}
