/* Untrusted bytes become one line of text that every report format can carry. */
#ifndef MEMGATE_BASE_TEXT_H
#define MEMGATE_BASE_TEXT_H

#include "base/arena.h"
#include "base/buf.h"

enum { TEXT_LONGEST_BYTES = 4096 };

/*
 * Tabs and line ends become spaces. Invalid UTF-8, control characters and the characters that
 * reorder text become U+FFFD. Text past TEXT_LONGEST_BYTES is cut and ends in an ellipsis.
 * Cleaning twice changes nothing.
 */
void text_add_clean(struct buf *out, str text);
const char *text_clean(struct arena *arena, str text);
PRINTF_LIKE(2) const char *text_format(struct arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) const char *text_vformat(struct arena *arena,
                                                               const char *format, va_list args);
/* Adds a blank and the word, quoted for a shell if it needs that. */
void text_add_shell_word(struct buf *out, const char *word);
/* "" for one, else "s". */
const char *text_plural(int64_t count);
/* As one value of a policy, in quotes if it needs them. */
void text_add_yaml(struct buf *out, const char *text);

#endif
