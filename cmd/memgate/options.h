/* The command line, as typed. Values are checked where they are used. */
#ifndef MEMGATE_CMD_OPTIONS_H
#define MEMGATE_CMD_OPTIONS_H

#include "base/buf.h"
#include "base/error.h"

enum command {
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_SHOW,
    COMMAND_MERGE,
    COMMAND_DIFF,
    COMMAND_INIT,
    COMMAND_CI,
    COMMAND_METRICS,
    COMMAND_COUNT
};
extern const char *const command_names[COMMAND_COUNT];

enum option_id {
    OPTION_NO_CHECKER,
    OPTION_PROGRAMS,
    OPTION_LOGS,
    OPTION_OUT,
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_EXPORT,
    OPTION_VERBOSE,
    OPTION_POLICY,
    OPTION_MAX,
    OPTION_MIN,
    OPTION_MAX_INCREASE,
    OPTION_REQUIRE,
    OPTION_ALLOW,
    OPTION_BASELINE,
    OPTION_BASELINE_OPTIONAL,
    OPTION_WRITE_BASELINE,
    OPTION_ACCEPT,
    OPTION_ACCEPT_ONLY,
    OPTION_HISTORY,
    OPTION_CHANGED,
    OPTION_CI,
    OPTION_LABEL,
    OPTION_INCLUDE,
    OPTION_EXCLUDE,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_SYMBOLS,
    OPTION_SHARD,
    OPTION_MAX_LOG_SIZE,
    OPTION_BUILD,
    OPTION_JOBS,
    OPTION_QUIET,
    OPTION_HELP,
    OPTION_COUNT
};

struct arguments {
    VEC(const char *) list;
};

struct options {
    enum command command;
    struct arguments values[OPTION_COUNT]; /* "" for a flag. */
    struct arguments operands;
    struct arguments command_words; /* For `run`: all that follows "--". */
};

/* argv[0] is the command's name. Release the options also after a failure. */
bool options_parse(struct options *options, enum command command, int argc, char **argv,
                   struct error *err);
void options_release(struct options *options);
/* NULL if it was not given. */
const char *options_value(const struct options *options, enum option_id id);
/* Puts "--name value: " before the error that is already set, and returns false. */
bool options_blame(enum option_id id, const char *value, struct error *err);
/* Adds a line for each option of the command. */
void options_describe(struct buf *out, enum command command);

#endif
