/* The analysis of check_leaks: HAL blocks allocated between two marks, and live at a third. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_MARKS_H
#define MEMGATE_ANALYZERS_MEMSCOPE_ANALYSE_MARKS_H

#include "analyzers/memscope/analyse/scope.h"

/* Zero is empty. */
struct mark_tables {
    struct table *devices, *leaks;
};

enum { FIRST_MARK, SECOND_MARK, THIRD_MARK, MARK_COUNT };

/* Finds the IDs of the device's three marks, if it has them. */
bool marks_find(uint32_t marks[MARK_COUNT], const struct dump_process *process, int32_t device,
                const struct memscope_setup *setup);
/* `scope` is the device's HAL pool. Returns whether it leaks. */
bool marks_report(struct mark_tables *tables, const uint32_t marks[MARK_COUNT],
                  const struct pool_scope *scope);

#endif
