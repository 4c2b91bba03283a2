/*
 * Whether an ASan build may go on after an error. Without -fsanitize-recover=address, the option
 * that allows it would let a double free pass, and turn a failing test into a passing one.
 */
#ifndef MEMGATE_RECORD_PRELOAD_RECOVERY_H
#define MEMGATE_RECORD_PRELOAD_RECOVERY_H

#include <stdbool.h>

bool program_can_recover(void);

#endif
