/* Why an operation failed, in words for the user. Only cmd/ prints it. */
#ifndef MEMGATE_BASE_ERROR_H
#define MEMGATE_BASE_ERROR_H

#include <stdbool.h>

#include "base/alloc.h"

struct error {
    char message[1024];
};

/* Both return false, for `return error_set(...)`. */
PRINTF_LIKE(2) bool error_set(struct error *err, const char *format, ...);
/* Puts "context: " before the message. */
PRINTF_LIKE(2) bool error_prefix(struct error *err, const char *format, ...);

#endif
