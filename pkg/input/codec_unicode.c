/* UTF-16 and UTF-32 become UTF-8. iconv takes the byte order from the mark. */
#include "input/codec.h"

#include <errno.h>
#include <iconv.h>

#include "base/buf.h"

struct unicode {
    iconv_t converter;
    struct buf in, out; /* Characters straddle the blocks of both sides. */
    size_t given, narrow_run;
    bool after_line_feed, is_mixed;
};

static void *unicode_open(const char *encoding)
{
    struct unicode *unicode = alloc_zeroed(1, sizeof *unicode);

    unicode->converter = iconv_open("UTF-8", encoding);
    return unicode;
}

static bool is_open(const struct unicode *unicode)
{
    return (intptr_t)unicode->converter != -1;
}

/* Wide text has a NUL beside each line feed. Read as wide, an 8-bit line would pass for Chinese. */
static bool has_narrow_line(struct unicode *unicode, str bytes)
{
    enum { TELLING_BYTES = 24 };

    for (size_t i = 0; i < bytes.len; i++) {
        unsigned char c = (unsigned char)bytes.ptr[i];

        if (unicode->after_line_feed && c && unicode->narrow_run > TELLING_BYTES)
            return true;
        unicode->after_line_feed = c == '\n';
        unicode->narrow_run = c && c < 0x80 ? unicode->narrow_run + 1 : 0;
    }
    return false;
}

static bool convert(struct unicode *unicode, str more)
{
    buf_add(&unicode->in, more);

    char *in = unicode->in.ptr;
    size_t in_left = unicode->in.len, capacity = 2 * in_left, room = capacity;
    unicode->out.len = unicode->given = 0;
    char *out = buf_reserve(&unicode->out, capacity);
    bool valid = iconv(unicode->converter, &in, &in_left, &out, &room) == 0 || errno == EINVAL;

    unicode->out.len = capacity - room;
    memmove(unicode->in.ptr, in, in_left);
    unicode->in.len = in_left;
    return valid;
}

static enum codec_status unicode_step(void *state, struct codec_io *io)
{
    struct unicode *unicode = state;

    if (!is_open(unicode))
        return CODEC_CORRUPT;
    if (unicode->given == unicode->out.len && unicode->is_mixed)
        return CODEC_MIXED;
    if (unicode->given == unicode->out.len && (io->in.len || unicode->in.len)) {
        unicode->is_mixed = has_narrow_line(unicode, io->in);
        if (!convert(unicode, io->in) && !unicode->out.len)
            return CODEC_CORRUPT;
        codec_io_leave(io, 0, io->room);
    } else if (unicode->given == unicode->out.len) {
        return has_narrow_line(unicode, S(".")) ? CODEC_MIXED : CODEC_BOUNDARY;
    }
    str ready = str_head(str_skip(buf_str(&unicode->out), unicode->given), io->room);
    if (ready.len)
        memcpy(io->out, ready.ptr, ready.len);
    unicode->given += ready.len;
    codec_io_leave(io, io->in.len, io->room - ready.len);
    return CODEC_MORE;
}

static void unicode_close(void *state)
{
    struct unicode *unicode = state;

    if (is_open(unicode))
        iconv_close(unicode->converter);
    buf_release(&unicode->in);
    buf_release(&unicode->out);
    free(unicode);
}

static void *utf16_open(void)
{
    return unicode_open("UTF-16");
}

static void *utf32_open(void)
{
    return unicode_open("UTF-32");
}

const struct codec codec_utf16 = {"UTF-16", utf16_open, unicode_step, unicode_close};
const struct codec codec_utf32 = {"UTF-32", utf32_open, unicode_step, unicode_close};
