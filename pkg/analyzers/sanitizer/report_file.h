/* A sanitizer creates the file of `log_path` only to write to it, so it is never rightly empty. */
#ifndef MEMGATE_ANALYZERS_SANITIZER_REPORT_FILE_H
#define MEMGATE_ANALYZERS_SANITIZER_REPORT_FILE_H

#include "model/source.h"

/* Reports such a file if it ends before a line that could wake the reader. */
void report_file_inspect(str head, struct source *out);

#endif
