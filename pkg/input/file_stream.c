#include "input/file_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void file_stream_fault(struct fault *fault, int error_number)
{
    char reason[128];

    fault_set(fault, FAULT_UNREADABLE,
              "it cannot be read (%s); check its permissions, and that it or its link's "
              "target is there",
              strerror_r(error_number, reason, sizeof reason));
}

static size_t fill(struct stream *stream, char *out, size_t capacity)
{
    struct file_stream *file = (struct file_stream *)stream;
    ssize_t got = TEMP_FAILURE_RETRY(read(file->fd, out, capacity));

    if (got < 0)
        file_stream_fault(&stream->fault, errno);
    else if (got && file->on_read)
        file->on_read(file->context, (size_t)got);
    return (size_t)MAX(got, 0);
}

struct file_stream file_stream_open(const char *path, bool is_stream)
{
    int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | (is_stream ? 0 : O_NONBLOCK);
    struct file_stream file = {.stream.fill = fill};

    file.fd = path ? open(path, flags) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (file.fd < 0)
        file_stream_fault(&file.stream.fault, errno);
    return file;
}

void file_stream_close(struct file_stream *file)
{
    if (file->fd >= 0)
        close(file->fd);
}
