/* Which node a log is of. An engine log does not say, so its path has to. */
#ifndef MEMGATE_ANALYZERS_SINGLESTORE_NODES_H
#define MEMGATE_ANALYZERS_SINGLESTORE_NODES_H

#include "base/buf.h"
#include "model/source.h"

/* Adds "logs/leaf-2" for logs/leaf-2/tracelogs/memsql.log.1.gz, or logs/leaf-2-20260302.log. */
void node_add_path(struct buf *out, const char *log);
/* The folders, each with its slash, that `folders` and `path` both start with. */
str node_common_folders(str folders, str path);

/* Says that the log is a node's, so that a later run must have that node too. Its current log is
 * its one step. */
void node_observe(struct source *out, const struct tool *tool);
/* NULL unless node_observe was called, as for a client's log. */
struct observation *node_observation(const struct source *source, const struct tool *tool);

#endif
