#include "input/trailer.h"

#include "base/number.h"

/* A zip ends with a record of 22 bytes and a comment of up to 65,535; zip64 adds 76 before it. */
enum { END_RECORD_BYTES = 22, TAIL_BYTES = END_RECORD_BYTES + 65535 + 76 };

static int64_t little_endian(str bytes, size_t offset, size_t width)
{
    uint64_t value = 0;

    if (bytes.len < offset + width)
        return 0;
    while (width--)
        value = value << 8 | (unsigned char)bytes.ptr[offset + width];
    return (int64_t)MIN(value, (uint64_t)NUMBER_OVERFLOW);
}

void trailer_follow(struct trailer *trailer, str block)
{
    struct buf *tail = &trailer->tail;

    trailer->total_bytes += (int64_t)block.len;
    if (!trailer->is_zip)
        return;
    block = str_skip(block, block.len - MIN(block.len, TAIL_BYTES));
    if (tail->len + block.len > TAIL_BYTES) {
        size_t kept = TAIL_BYTES - block.len;

        memmove(tail->ptr, tail->ptr + tail->len - kept, kept);
        tail->len = kept;
    }
    buf_add(tail, block);
}

/* Offsets count from the end of a record's four signature bytes. */
enum trailer_verdict trailer_check_zip(const struct trailer *trailer, int64_t entries_found)
{
    str before, record;

    if (!str_cut_last(buf_str(&trailer->tail), S("PK\5\6"), &before, &record) ||
        (int64_t)record.len < END_RECORD_BYTES - 4 + little_endian(record, 16, 2))
        return TRAILER_ABSENT;

    int64_t entries = little_endian(record, 6, 2);
    int64_t directory_end = little_endian(record, 8, 4) + little_endian(record, 12, 4);
    str wide = str_skip(before, before.len - MIN(before.len, 76));
    if (str_take(&wide, S("PK\6\6"))) {
        entries = little_endian(wide, 28, 8);
        directory_end = number_add(little_endian(wide, 36, 8), little_endian(wide, 44, 8));
        before.len -= 76;
    }
    /* Were the directory elsewhere, this would be the end of a second zip that was never read. */
    int64_t record_start = trailer->total_bytes - (int64_t)(trailer->tail.len - before.len);
    bool same_count = entries == entries_found || entries == entries_found % 65536;
    bool ends_here = (int64_t)record.len == END_RECORD_BYTES - 4 + little_endian(record, 16, 2) ||
                     !record.ptr[record.len - 1];
    return same_count && ends_here && directory_end == record_start ? TRAILER_AGREES
                                                                    : TRAILER_DIFFERS;
}

int64_t trailer_7z_size(str head)
{
    enum { START_HEADER_BYTES = 32 };
    int64_t rest = number_add(little_endian(head, 12, 8), little_endian(head, 20, 8));

    return number_add(START_HEADER_BYTES, rest);
}
