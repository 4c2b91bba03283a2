/* What CI systems, terminals and launchers put before a line. */
#ifndef MEMGATE_SCAN_PREFIX_H
#define MEMGATE_SCAN_PREFIX_H

#include <stdint.h>

#include "base/str.h"

/* Removes every known prefix, in any order, and hashes those that name a writer onto *origin. */
str prefix_strip(str line, bool may_have_tab, uint64_t *origin);
/* Takes "2027-01-01T08:00:00.123Z ", with any fraction and zone. */
bool prefix_take_iso_time(str *line);

#endif
