/*
 * Device 0 of two nodes or jobs is one subject, since a dump names neither, and folders change
 * their names and their roles. So that the lower figure does not hide behind the higher, a
 * subject's processes are put in order by each figure, and each place is compared with itself.
 * Places count from the best, because a process that is added can then only make them better. The
 * worst process has no place: its figure is the subject's. Nor has one whose folder is new.
 *
 * Call places_of once the observations are gathered, ask for methods, and release it.
 */
#ifndef MEMGATE_GATE_COMPARE_PLACES_H
#define MEMGATE_GATE_COMPARE_PLACES_H

#include "gate/compare/compare.h"

struct places {
    VEC(const char *) methods;
    struct map by_measure;
};

struct places places_of(const struct comparison *comparison);
/* For one of the observation's measures: "process 1 from the lowest", or the observation's own. */
const char *places_method(const struct places *places, const struct observation *observation,
                          const struct measure *measure);
/* A figure's method without its place: "kernel heap", or nothing. */
str places_own_method(const char *method);
void places_release(struct places *places);

#endif
