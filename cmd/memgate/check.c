#include "verdict.h"

enum status command_check(const struct options *options)
{
    return verdict_reach(options, setup_scan);
}
