/* The commands. Each returns the exit status, having printed any error. */
#ifndef MEMGATE_CMD_COMMANDS_H
#define MEMGATE_CMD_COMMANDS_H

#include "options.h"

enum status { STATUS_PASS, STATUS_FAIL, STATUS_ERROR, STATUS_INCOMPLETE };

enum status command_run(const struct options *options);
enum status command_check(const struct options *options);
enum status command_show(const struct options *options);
enum status command_merge(const struct options *options);
enum status command_diff(const struct options *options);
enum status command_init(const struct options *options);
enum status command_ci(const struct options *options);
enum status command_metrics(const struct options *options);

#endif
