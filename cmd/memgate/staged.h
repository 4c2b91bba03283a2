/* A file that is written under another name and then renamed, so that it is whole or absent. */
#ifndef MEMGATE_CMD_STAGED_H
#define MEMGATE_CMD_STAGED_H

#include "base/error.h"

struct staged {
    char *path;
    char *draft; /* Write here. For a device or a pipe, it is the path itself. */
};

/* Also removes a draft that a killed run left. */
struct staged staged_begin(const char *path);
bool staged_commit(struct staged *staged, struct error *err);
/* Removes the draft if it was not committed. */
void staged_release(struct staged *staged);

/* Creates the folder and those above it. */
bool staged_make_folder(const char *path, struct error *err);
/* Whether both exist and are one file. */
bool staged_is_same_file(const char *a, const char *b);

#endif
