/* The private folder of one run, and the environment that makes processes write there. */
#ifndef MEMGATE_RECORD_WORKSPACE_H
#define MEMGATE_RECORD_WORKSPACE_H

#include "base/arena.h"
#include "base/file.h"
#include "record/record.h"

/* Zero is empty. */
struct workspace {
    char *folder;
    char *root;              /* The current folder. */
    VEC(char *) environment; /* Ends with NULL. */
};

bool workspace_create(struct workspace *workspace, const struct record_request *request,
                      struct error *err);
/* Removes the folder. */
void workspace_destroy(struct workspace *workspace);

/* Adds a whole file to `out`. */
bool workspace_read(struct buf *out, const char *path, struct error *err);
bool workspace_write(const struct workspace *workspace, const char *name, str bytes,
                     struct error *err);

#endif
