/* Whole files and private temporary files. */
#ifndef MEMGATE_BASE_FILE_H
#define MEMGATE_BASE_FILE_H

#include "base/buf.h"
#include "base/error.h"

/* $TMPDIR, or /tmp. */
const char *file_temporary_folder(void);
/*
 * Opens a new file in that folder which only this user can read, or returns -1. With a NULL `path`
 * it has no name and vanishes when closed; otherwise the caller unlinks and frees *path.
 */
int file_open_temporary(char **path, struct error *err);
/* Writes all of `bytes`. */
bool file_write_all(int fd, str bytes, struct error *err);

#endif
