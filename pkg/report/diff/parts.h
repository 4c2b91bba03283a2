/* The functions, owners or kernels behind the change of a figure. */
#ifndef MEMGATE_REPORT_DIFF_PARTS_H
#define MEMGATE_REPORT_DIFF_PARTS_H

#include "base/buf.h"
#include "model/subject.h"

/* Adds indented lines for the parts that grew or shrank; nothing if none did. */
void diff_add_parts(struct buf *out, const struct breakdown_change *change, bool verbose);
/* Adds the lines of `text`, each after `indent` spaces. */
void diff_add_indented(struct buf *out, str text, size_t indent);

#endif
