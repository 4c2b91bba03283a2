/*
 * Runs a command, and writes what its processes did to a folder of logs. It judges nothing:
 * analyzers/record reads the logs like any others.
 */
#ifndef MEMGATE_RECORD_RECORD_H
#define MEMGATE_RECORD_RECORD_H

#include "base/buf.h"
#include "base/error.h"

struct record_request {
    const char *const *command;
    size_t word_count;
    const char *const *programs; /* Globs. One that starts with "!" leaves programs out. */
    size_t program_count;
    const char *folder;
    bool has_checker;
};

/* Adds "memgate run OPTIONS --", with the options that decide what is recorded. */
void record_add_invocation(struct buf *out, const struct record_request *request);
/* Fails if the command cannot be started or the record cannot be written, not if the command fails.
 */
bool record_command(const struct record_request *request, struct error *err);

#endif
