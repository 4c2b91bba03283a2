/* A dump as an SQLite file. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_DATABASE_H
#define MEMGATE_ANALYZERS_MEMSCOPE_DATABASE_H

#include "analyzers/memscope/events.h"
#include "base/error.h"

/* Zero is empty. SQLite needs to seek, so the bytes go to a private temporary file. */
struct database {
    bool is_started, has_failed;
    int fd;
    char *path;
    struct error error;
};

void database_add_bytes(struct database *database, str bytes);
/* Reads its rows and releases it. Returns whether it is a dump. */
bool database_finish(struct database *database, struct events *events, struct source *out);

#endif
