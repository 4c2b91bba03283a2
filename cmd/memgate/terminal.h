/* Standard output and standard error. */
#ifndef MEMGATE_CMD_TERMINAL_H
#define MEMGATE_CMD_TERMINAL_H

#include "base/buf.h"
#include "commands.h"

/* One line on standard error, cleaned, after "memgate: ". */
PRINTF_LIKE(1) void terminal_say(const char *format, ...);
/* Says why, and returns STATUS_ERROR. */
enum status terminal_fail(const struct error *err);
/* Writes whole lines to standard output, and empties `text`. */
bool terminal_print(struct buf *text, struct error *err);
/* Prints and releases `text`; the status says whether that worked. */
enum status terminal_finish(struct buf *text);
bool terminal_has_colour(void);

#endif
