#include "run.h"

#include "output.h"
#include "record/record.h"
#include "terminal.h"
#include "verdict.h"

#define DEFAULT_FOLDER "memgate-logs"

static struct record_request request_of(const struct options *options)
{
    const struct arguments *command = &options->command_words,
                           *programs = &options->values[OPTION_PROGRAMS];

    return (struct record_request){command->list.items,
                                   command->list.count,
                                   programs->list.items,
                                   programs->list.count,
                                   options->operands.list.items[0],
                                   !options_value(options, OPTION_NO_CHECKER)};
}

const char *run_command_line(const struct options *options, struct arena *arena)
{
    struct record_request request = request_of(options);
    struct buf line = {0};

    record_add_invocation(&line, &request);
    for (size_t i = 0; i < request.word_count; i++)
        text_add_shell_word(&line, request.command[i]);

    const char *kept = text_clean(arena, buf_str(&line));
    buf_release(&line);
    return kept;
}

/* The policy and the baseline are read by now, so a mistake in them costs no run of the tests. */
static bool record_and_scan(const struct options *options, const struct policy *policy,
                            struct run *run, struct error *err)
{
    struct record_request request = request_of(options);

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
