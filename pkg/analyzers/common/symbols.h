/* Turns code addresses into functions, files and lines, from the ELF files of --symbols. */
#ifndef MEMGATE_ANALYZERS_COMMON_SYMBOLS_H
#define MEMGATE_ANALYZERS_COMMON_SYMBOLS_H

#include "base/error.h"

struct symbols;

/* Each argument is "ELF" or "ELF@ADDRESS". Returns NULL on failure. */
struct symbols *symbols_open(const char *const *arguments, size_t count, struct error *err);
/* Takes NULL. */
void symbols_close(struct symbols *symbols);

#endif
