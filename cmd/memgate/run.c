#include "output.h"
#include "record/record.h"
#include "terminal.h"
#include "verdict.h"

#define DEFAULT_FOLDER "memgate-logs"

/* The policy and the baseline are read by now, so a mistake in them costs no run of the tests. */
static bool record_and_scan(const struct options *options, const struct policy *policy,
                            struct run *run, struct error *err)
{
    const struct arguments *command = &options->command_words,
                           *programs = &options->values[OPTION_PROGRAMS];
    struct record_request request = {command->list.items,
                                     command->list.count,
                                     programs->list.items,
                                     programs->list.count,
                                     options->operands.list.items[0],
                                     !options_value(options, OPTION_NO_CHECKER)};

    return record_command(&request, err) && setup_scan(options, policy, run, err);
}

enum status command_run(const struct options *options)
{
    const char *folder = options_value(options, OPTION_LOGS);
    struct options as_check = *options;
    struct error err;

    if (options->operands.list.count || !options->command_words.list.count) {
        error_set(&err, "run needs a command after --, as in 'memgate run -- ctest'");
        output_discard(options);
        return terminal_fail(&err);
    }
    folder = folder ? folder : DEFAULT_FOLDER;
    as_check.operands.list.items = &folder;
    as_check.operands.list.count = 1;
    return verdict_reach(&as_check, record_and_scan);
}
