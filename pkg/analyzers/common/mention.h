/* Tells a message that was printed from one that source code or prose only quotes. */
#ifndef MEMGATE_ANALYZERS_COMMON_MENTION_H
#define MEMGATE_ANALYZERS_COMMON_MENTION_H

#include "base/str.h"

/*
 * Whether `message`, a part of `line`, stands in a comment or a string literal. The quotes of JSON
 * and logfmt records and of Python's repr are no literals: real failures are logged that way.
 */
bool mention_only(str line, str message);

#endif
