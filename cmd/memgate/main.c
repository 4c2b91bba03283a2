#include <locale.h>
#include <malloc.h>
#include <signal.h>

#include "base/nearest.h"
#include "base/version.h"
#include "help.h"
#include "output.h"
#include "terminal.h"

static enum status (*const commands[COMMAND_COUNT])(const struct options *) = {
    [COMMAND_RUN] = command_run,   [COMMAND_CHECK] = command_check,
    [COMMAND_SHOW] = command_show, [COMMAND_MERGE] = command_merge,
    [COMMAND_DIFF] = command_diff, [COMMAND_INIT] = command_init,
    [COMMAND_CI] = command_ci,     [COMMAND_METRICS] = command_metrics,
};

static void prepare_process(void)
{
    /* In the C locale, libarchive gives no name for a member that is not ASCII. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A file size limit then fails a write, which is reported, and does not kill us. */
    signal(SIGXFSZ, SIG_IGN);
#ifdef M_MMAP_THRESHOLD
    /* Each small file takes and frees a few blocks; keep them rather than fault them in again. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

static enum status run_command(enum command command, int argc, char **argv)
{
    struct options options;
    struct buf text = {0};
    struct error err;
    enum status status;

    if (!options_parse(&options, command, argc, argv, &err)) {
        if ((command == COMMAND_RUN || command == COMMAND_CHECK || command == COMMAND_MERGE) &&
            !options_value(&options, OPTION_HELP))
            output_discard(&options);
        status = terminal_fail(&err);
    } else if (options_value(&options, OPTION_HELP)) {
        help_command(&text, command);
        status = terminal_finish(&text);
    } else {
        status = commands[command](&options);
    }
    options_release(&options);
    return status;
}

static enum status run(int argc, char **argv)
{
    bool is_help = argc > 1 && !strcmp(argv[1], "help");
    str word = str_of(argv[1 + is_help]);
    struct buf text = {0};
    struct error err;

    if (argc < 2) {
        terminal_say("a command is needed, as in 'memgate check logs/'; see memgate --help");
        return STATUS_ERROR;
    }
    if (str_eq(word, S("--version")) || str_eq(word, S("-V"))) {
        buf_add(&text, S("memgate " MEMGATE_VERSION "\n"));
    } else if (argc == 1 + is_help || str_eq(word, S("--help")) || str_eq(word, S("-h"))) {
        help_overview(&text);
    } else {
        int command = nearest_pick(word, command_names, COMMAND_COUNT, "command", &err);

        if (command < 0)
            return terminal_fail(&err);
        if (!is_help)
            return run_command((enum command)command, argc - 1, argv + 1);
        help_command(&text, (enum command)command);
    }
    return terminal_finish(&text);
}

int main(int argc, char **argv)
{
    prepare_process();
    return (int)run(argc, argv);
}
