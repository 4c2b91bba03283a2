/* The analysis of check_leaks: HAL blocks allocated between two marks, and live at a third. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_MARKS_H
#define MEMGATE_ANALYZERS_MEMSCOPE_MARKS_H

#include "analyzers/memscope/findings.h"

/* Zero is empty. */
struct mark_tables {
    struct table *devices, *leaks;
};

/* Returns whether the device, given by its index, has the three marks. */
bool marks_judge(struct mark_tables *tables, const struct process *process,
                 const struct timeline *timeline, size_t device, const struct scope *scope);

#endif
