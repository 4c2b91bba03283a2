/* Runs every analyzer over every log, on worker threads. */
#ifndef MEMGATE_SCAN_SCAN_H
#define MEMGATE_SCAN_SCAN_H

#include "analyzers/analyzer.h"
#include "input/input.h"

/*
 * Adds a source to `run` for each log, sorted by name. Damaged input becomes problems of the
 * sources; the call fails only if a PATH does not exist.
 */
bool scan_paths(struct run *run, const char *const *paths, size_t count,
                const struct input_options *options, const struct analyzer_setup *setup,
                struct error *err);

#endif
