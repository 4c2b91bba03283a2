/* What a dump's path tells that its content cannot: that it should be a dump, and of which node. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_READ_FILE_NAME_H
#define MEMGATE_ANALYZERS_MEMSCOPE_READ_FILE_NAME_H

#include "model/source.h"

/* "memscope_dump_20260102.csv" or ".db", compressed or not. */
bool file_name_is_of_dump(const char *path);
/*
 * A dump names no host and no rank, and neither does the path that the collector gives it. So its
 * node is the folder that its user put it in: "node-b".
 */
const char *file_name_node(struct source *dump);
/* The path up to the folders of the devices, which one process shares. Empty in another layout. */
str file_name_job_folder(const char *path);
/* For a log that is no database: reports one that is named as a dump and does not start as one. */
void file_name_check(str head, struct source *out);

#endif
