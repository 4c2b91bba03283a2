/*
 * A dump as an SQLite file. Call database_locate if the log's place is known, database_add_bytes
 * for each piece unless it has a path, and then database_finish.
 */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_READ_DATABASE_H
#define MEMGATE_ANALYZERS_MEMSCOPE_READ_DATABASE_H

#include "analyzers/analyzer.h"
#include "analyzers/memscope/read/events.h"
#include "base/error.h"

/* Zero is empty. */
struct database {
    struct claimed_log log;
    /* SQLite must seek, so a log that is packed or piped goes to a private temporary file. */
    bool is_copied, copy_failed;
    int copy_fd;
    char *copy_path;
    struct error error;
};

void database_locate(struct database *database, struct claimed_log log);
void database_add_bytes(struct database *database, str bytes);
/* Reads the rows and releases it. Returns whether it is a dump. */
bool database_finish(struct database *database, struct events *events, struct source *out);

#endif
