#include "github.h"

void github_announce(const struct run *run)
{
    (void)run;
}
