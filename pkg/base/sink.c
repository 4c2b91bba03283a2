#include "base/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"

enum { LARGE_BYTES = 128 << 10 };

static void note_errno(struct sink *sink)
{
    if (!sink->failed)
        error_set(&sink->error, "%s", strerror(errno));
    sink->failed = true;
}

static void flush(struct sink *sink)
{
    sink->failed = sink->failed || !file_write_all(sink->fd, buf_str(&sink->buf), &sink->error);
    sink->buf.len = 0;
}

void sink_open(struct sink *sink, const char *path)
{
    *sink = (struct sink){0};
    sink->fd = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)
                    : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (sink->fd < 0)
        note_errno(sink);
}

void sink_relieve(struct sink *sink)
{
    if (sink->buf.len >= LARGE_BYTES)
        flush(sink);
}

bool sink_close(struct sink *sink, struct error *err)
{
    flush(sink);
    if (sink->fd >= 0 && close(sink->fd) != 0)
        note_errno(sink);
    buf_release(&sink->buf);
    if (sink->failed)
        *err = sink->error;
    return !sink->failed;
}
