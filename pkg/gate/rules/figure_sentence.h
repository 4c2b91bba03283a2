/* How a check words one subject's figure. */
#ifndef MEMGATE_GATE_RULES_FIGURE_SENTENCE_H
#define MEMGATE_GATE_RULES_FIGURE_SENTENCE_H

#include "model/subject.h"

/*
 * With `is_of_change`: "csv_import peaks at 20 MiB, up 67% from 12 MiB: +8 MiB in build_index
 * (index.c:41)". Without, it names those who hold the memory.
 */
const char *figure_sentence(struct arena *arena, const struct subject_figure *figure,
                            bool is_of_change);
/* "csv_import", or "csv_import (massif)" if another tool measured the same. */
const char *figure_subject_name(struct arena *arena, const struct subject_figure *figure);

#endif
