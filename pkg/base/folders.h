/* What a log's path says of the machine that wrote it, where its text does not. */
#ifndef MEMGATE_BASE_FOLDERS_H
#define MEMGATE_BASE_FOLDERS_H

#include "base/buf.h"

/* Adds the path without its dates: "leaf-1" for "leaf-1-2026-03-02" and "leaf-1_20260302T0130". */
void folders_add_undated(struct buf *out, str path);
/* The last part of the path that is not one of `common`, which ends with NULL. May be empty. */
str folders_last_own(str path, const char *const *common);

#endif
