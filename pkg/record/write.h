/* Writes record.log, which analyzers/record reads. */
#ifndef MEMGATE_RECORD_WRITE_H
#define MEMGATE_RECORD_WRITE_H

#include "base/sink.h"
#include "record/history.h"

/* The version follows. */
#define RECORD_OPENING "memgate record, version "

/* Adds all that follows the first line. `status` is the command's, as `wait` gives it. */
void write_record(struct sink *sink, const struct history *history, bool has_checker, int status);

#endif
