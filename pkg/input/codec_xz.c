#include "input/codec.h"

#include <lzma.h>

static void *xz_open(void)
{
    lzma_stream *xz = alloc_zeroed(1, sizeof *xz);
    lzma_ret result = lzma_auto_decoder(xz, UINT64_C(1) << CODEC_MOST_MEMORY_LOG2, 0);

    return alloc_checked(result == LZMA_OK ? xz : NULL);
}

static enum codec_status xz_step(void *state, struct codec_io *io)
{
    lzma_stream *xz = state;

    xz->next_in = (const uint8_t *)io->in.ptr;
    xz->avail_in = io->in.len;
    xz->next_out = (uint8_t *)io->out;
    xz->avail_out = io->room;
    lzma_ret result = lzma_code(xz, LZMA_RUN);
    codec_io_leave(io, xz->avail_in, xz->avail_out);
    if (result == LZMA_STREAM_END)
        return CODEC_BOUNDARY;
    if (result == LZMA_MEMLIMIT_ERROR || result == LZMA_MEM_ERROR)
        return CODEC_TOO_LARGE;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? CODEC_MORE : CODEC_CORRUPT;
}

static void xz_close(void *state)
{
    lzma_end(state);
    free(state);
}

const struct codec codec_xz = {"xz", xz_open, xz_step, xz_close};
const struct codec codec_lzma = {"lzma", xz_open, xz_step, xz_close};
