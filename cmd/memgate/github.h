/* What `check` and `merge` add when they run in GitHub Actions. */
#ifndef MEMGATE_CMD_GITHUB_H
#define MEMGATE_CMD_GITHUB_H

#include "model/run.h"

/* Does nothing unless GITHUB_ACTIONS is set. */
void github_announce(const struct run *run);

#endif
