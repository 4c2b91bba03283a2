/*
 * What every preloaded library stands on. It runs before libc's constructors and before any
 * sanitizer is ready, and in the children of vfork. So it calls the kernel directly, has its own
 * string functions, and never uses the heap.
 */
#ifndef MEMGATE_RECORD_PRELOAD_SYSTEM_H
#define MEMGATE_RECORD_PRELOAD_SYSTEM_H

#include <dlfcn.h>
#include <linux/limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/events.h"

#define EXPORTED __attribute__((visibility("default")))
/* Sets a pointer to the function that ours stands in front of. */
#define FIND_NEXT(pointer, name) (*(void **)&(pointer) = dlsym(RTLD_NEXT, name))

/* Zeroed pages that cost nothing until they are used, and that no leak check scans; or NULL. */
void *pages_map(size_t size);
void pages_unmap(void *pages, size_t size);

/* Growing bytes, always terminated. Zero is empty. */
struct bytes {
    char *ptr;
    size_t len, capacity;
    bool failed; /* Memory ran out, and something is missing. */
};

void bytes_add(struct bytes *bytes, const void *data, size_t size);
/* Adds each text, up to a NULL. */
__attribute__((sentinel)) void bytes_join(struct bytes *bytes, ...);
void bytes_add_decimal(struct bytes *bytes, uint64_t number);
/* These add nothing if they fail. */
void bytes_add_file(struct bytes *bytes, const char *path);
void bytes_add_folder(struct bytes *bytes); /* The current one. */
void bytes_add_real_path(struct bytes *bytes, const char *path);
const char *bytes_text(const struct bytes *bytes);
void bytes_release(struct bytes *bytes);

/* What follows `prefix`, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);
const char *text_base_name(const char *path);
/* The entry "NAME=value", or NULL. */
char **variable_entry(char *const *environment, const char *name);
/* NULL if it is not set. */
const char *variable_value(char *const *environment, const char *name);

uint64_t clock_ns(void);

#endif
