/* Starts the command, and the few helpers that tell about it. */
#ifndef MEMGATE_RECORD_LAUNCH_H
#define MEMGATE_RECORD_LAUNCH_H

#include "base/buf.h"
#include "record/record.h"

struct launched {
    int pid;
    int status;                   /* As `wait` gives it. */
    uint64_t resident_peak_bytes; /* Or 0. */
};

/* Returns when the command has ended. Meanwhile it passes on signals, and passes on and keeps
 * output. */
bool launch_command(struct launched *launched, const struct record_request *request,
                    char *const *environment, const char *output_path, struct error *err);
/* Adds what a program prints when it runs in `folder`. words[0] is its path. */
void launch_and_read(struct buf *out, const char *const *words, char *const *environment,
                     const char *folder);
bool launch_read_all(int fd, struct buf *out);

#endif
