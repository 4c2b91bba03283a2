#include "terminal.h"

enum status command_init(const struct options *options)
{
    (void)options;
    terminal_say("this build has no starter files");
    return STATUS_ERROR;
}
