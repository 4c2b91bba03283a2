/* Globs on source names. */
#ifndef MEMGATE_BASE_GLOB_H
#define MEMGATE_BASE_GLOB_H

#include <stdbool.h>

/*
 * `*`, `?` and `[...]` stay within one folder. A part that is `**` stands for any number of
 * folders, none included. A glob without a slash matches the base name.
 */
bool glob_match(const char *glob, const char *name);

#endif
