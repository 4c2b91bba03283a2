/* The libraries of preload/. The build embeds them, so that memgate stays one file. */
#ifndef MEMGATE_RECORD_LIBRARIES_H
#define MEMGATE_RECORD_LIBRARIES_H

#include "base/str.h"

/* `name` is follow.so, allocate.so or hooks.so. */
str library_bytes(const char *name);

#endif
