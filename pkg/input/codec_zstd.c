#include "input/codec.h"

#include <zstd.h>
#include <zstd_errors.h>

static void *zstd_open(void)
{
    ZSTD_DCtx *zstd = alloc_checked(ZSTD_createDCtx());

    ZSTD_DCtx_setParameter(zstd, ZSTD_d_windowLogMax, CODEC_MOST_MEMORY_LOG2);
    return zstd;
}

static enum codec_status zstd_step(void *state, struct codec_io *io)
{
    /* A call that fails does not say what it wrote, so first take what is held, without input. */
    ZSTD_inBuffer in = {io->in.ptr, 0, 0};
    ZSTD_outBuffer out = {io->out, io->room, 0};
    size_t wanted = ZSTD_decompressStream(state, &out, &in);

    if (!ZSTD_isError(wanted) && wanted && !out.pos) {
        in.size = MIN(wanted, io->in.len);
        wanted = ZSTD_decompressStream(state, &out, &in);
    }
    codec_io_leave(io, io->in.len - in.pos, out.size - out.pos);
    if (ZSTD_getErrorCode(wanted) == ZSTD_error_frameParameter_windowTooLarge)
        return CODEC_TOO_LARGE;
    return ZSTD_isError(wanted) ? CODEC_CORRUPT : wanted ? CODEC_MORE : CODEC_BOUNDARY;
}

static void zstd_close(void *state)
{
    ZSTD_freeDCtx(state);
}

const struct codec codec_zstd = {"zstd", zstd_open, zstd_step, zstd_close};
