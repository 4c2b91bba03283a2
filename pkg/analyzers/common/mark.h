/*
 * A program that prints without a line feed leaves its line open, so the next message of any writer
 * stands behind that text. These find such a message, unless the line only quotes it.
 */
#ifndef MEMGATE_ANALYZERS_COMMON_MARK_H
#define MEMGATE_ANALYZERS_COMMON_MARK_H

#include "base/str.h"

/* Moves *line to the last place where `words` stand. */
bool mark_find(str *line, str words);
/* The same, and past them. */
bool mark_take(str *line, str words);
/* As mark_find, for words that alone would raise an alarm: not in the midst of a sentence. */
bool mark_find_outside_prose(str *line, str words);
/* Whether a message at this place in the line goes on a sentence: "handler for Bus error". */
bool mark_is_in_prose(str line, str message);
/* Takes a shell's word for a signal from the start of *text. Gives its number, or 0. */
int mark_take_signal(str *text);

#endif
