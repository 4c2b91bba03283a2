/* Analyzes every process of a dump, and says where that could not be done. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_JUDGE_H
#define MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_JUDGE_H

#include "analyzers/memscope/read/events.h"

void judge_dump(struct events *events, struct source *out);

#endif
