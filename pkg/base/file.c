#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const char *file_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

int file_open_temporary(char **path, struct error *err)
{
    char *name = alloc_format("%s/memgate-XXXXXX", file_temporary_folder());
    int fd = mkostemp(name, O_CLOEXEC);

    if (fd < 0) {
        error_set(err, "cannot create a file in %s: %s", file_temporary_folder(), strerror(errno));
    } else if (path) {
        *path = name;
        return fd;
    } else {
        unlink(name);
    }
    free(name);
    return fd;
}

bool file_write_all(int fd, str bytes, struct error *err)
{
    while (bytes.len) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes.ptr, bytes.len));

        if (written < 0)
            return error_set(err, "%s", strerror(errno));
        bytes = str_skip(bytes, (size_t)written);
    }
    return true;
}
