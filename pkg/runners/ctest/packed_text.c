#include "runners/ctest/packed_text.h"

#include <zlib.h>

/* Passes over padding and line breaks. zlib's checksum notices any other loss. */
static void decode_base64(struct buf *bytes, str base64)
{
    static const char digits[64] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0, bit_count = 0;

    for (size_t i = 0; i < base64.len; i++) {
        const char *digit = memchr(digits, base64.ptr[i], sizeof digits);

        if (!digit)
            continue;
        bits = bits << 6 | (unsigned)(digit - digits);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            buf_add_char(bytes, (char)(bits >> bit_count));
        }
    }
}

bool packed_text_open(struct buf *text, str base64)
{
    enum { STEP_BYTES = 1 << 16 };
    struct buf bytes = {0};

    decode_base64(&bytes, base64);
    text->len = 0;

    z_stream stream = {.next_in = (Bytef *)bytes.ptr, .avail_in = (uInt)bytes.len};
    int status = inflateInit(&stream);
    while (status == Z_OK && text->len < PACKED_TEXT_LONGEST_BYTES) {
        stream.next_out = (Bytef *)buf_reserve(text, STEP_BYTES);
        stream.avail_out = STEP_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        text->len += STEP_BYTES - stream.avail_out;
    }
    inflateEnd(&stream);
    buf_release(&bytes);
    return status == Z_STREAM_END;
}
