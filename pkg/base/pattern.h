/* Reads a line by the format that printed it. */
#ifndef MEMGATE_BASE_PATTERN_H
#define MEMGATE_BASE_PATTERN_H

#include "base/str.h"

/*
 * Matches the start of *text and advances past it. On a mismatch, *text is unchanged but earlier
 * outputs may be set. An output may be NULL. There is no backtracking, so time is linear.
 *
 *   space  any run of blanks, or none          %d  int64_t, with an optional sign
 *   %%     a percent sign                      %g  int64_t, with optional commas
 *   %w     str, up to the next blank           %x  uint64_t, without "0x"
 *   %$     the end of the text                 %f  double
 *   %s     str, up to the first place where the literal text that follows it in the pattern
 *          stands, exactly; at the end of the pattern, all that is left
 */
bool pattern_take(str *text, const char *pattern, ...);
/* The same, from the first place where the pattern's leading literal text stands, exactly. */
bool pattern_find(str *text, const char *pattern, ...);

#endif
