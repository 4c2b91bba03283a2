#include "input/codec.h"

#include <lz4frame.h>

static void *lz4_open(void)
{
    LZ4F_dctx *lz4 = NULL;

    LZ4F_createDecompressionContext(&lz4, LZ4F_VERSION);
    return alloc_checked(lz4);
}

static enum codec_status lz4_step(void *state, struct codec_io *io)
{
    /* A call that fails does not say what it wrote, so none both decodes and checks a sum. */
    enum { CHECKSUM_BYTES = 4 };
    size_t used = 0, written = io->room;
    size_t wanted = LZ4F_decompress(state, io->out, &written, "", &used, NULL);

    if (!LZ4F_isError(wanted) && wanted && !written && io->in.len) {
        used = MIN(wanted > CHECKSUM_BYTES ? wanted - CHECKSUM_BYTES : wanted, io->in.len);
        written = io->room;
        wanted = LZ4F_decompress(state, io->out, &written, io->in.ptr, &used, NULL);
    }
    codec_io_leave(io, io->in.len - used, io->room - written);
    return LZ4F_isError(wanted) ? CODEC_CORRUPT : wanted ? CODEC_MORE : CODEC_BOUNDARY;
}

static void lz4_close(void *state)
{
    LZ4F_freeDecompressionContext(state);
}

const struct codec codec_lz4 = {"lz4", lz4_open, lz4_step, lz4_close};
