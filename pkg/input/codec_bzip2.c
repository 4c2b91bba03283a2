#include "input/codec.h"

#include <bzlib.h>

static void *bzip2_open(void)
{
    bz_stream *bzip2 = alloc_zeroed(1, sizeof *bzip2);

    return alloc_checked(BZ2_bzDecompressInit(bzip2, 0, 0) == BZ_OK ? bzip2 : NULL);
}

static enum codec_status bzip2_step(void *state, struct codec_io *io)
{
    bz_stream *bzip2 = state;

    bzip2->next_in = (char *)io->in.ptr;
    bzip2->avail_in = (unsigned)io->in.len;
    bzip2->next_out = io->out;
    bzip2->avail_out = (unsigned)io->room;
    int result = BZ2_bzDecompress(bzip2);
    codec_io_leave(io, bzip2->avail_in, bzip2->avail_out);
    return result == BZ_STREAM_END ? CODEC_BOUNDARY : result == BZ_OK ? CODEC_MORE : CODEC_CORRUPT;
}

static void bzip2_close(void *state)
{
    BZ2_bzDecompressEnd(state);
    free(state);
}

const struct codec codec_bzip2 = {"bzip2", bzip2_open, bzip2_step, bzip2_close};
