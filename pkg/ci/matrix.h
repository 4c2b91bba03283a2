/* Names for the jobs of a matrix. Users have stored files under them, so they must not change. */
#ifndef MEMGATE_CI_MATRIX_H
#define MEMGATE_CI_MATRIX_H

#include "base/arena.h"
#include "base/buf.h"

/* Adds a line for each value in a JSON text, in the order of their keys. Other text is one value.
 */
void matrix_add_values(struct buf *values, str text);
/* `name` with those of the values that it does not hold as words, as in "gate-gcc-debug". */
const char *matrix_name(struct arena *arena, str name, str values);

#endif
