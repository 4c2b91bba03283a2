/* Turns code addresses into functions, files and lines, from the ELF files of --symbols. */
#ifndef MEMGATE_ANALYZERS_COMMON_SYMBOLS_H
#define MEMGATE_ANALYZERS_COMMON_SYMBOLS_H

#include "analyzers/common/trace.h"
#include "base/error.h"

struct symbols;

/* Where a log says that the text of a loadable binary stands. */
struct placement {
    const char *name; /* "app1", for an ELF file called app1, app1_dbg or app1.elf. */
    uint64_t start, size;
};

/* Each argument is "ELF" or "ELF@ADDRESS". Returns NULL on failure. */
struct symbols *symbols_open(const char *const *arguments, size_t count, struct error *err);
/*
 * Adds the frames of the call that returns to `address`: several if it was inlined, none if no file
 * knows it. `placement` is the one that holds the address, or NULL. Any thread may call this.
 */
void symbols_trace(struct symbols *symbols, uint64_t address, const struct placement *placement,
                   struct trace *trace);
/* Takes NULL. */
void symbols_close(struct symbols *symbols);

#endif
