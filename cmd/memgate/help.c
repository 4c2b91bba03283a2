#include "help.h"

static const struct {
    const char *operands, *purpose, *examples;
} pages[COMMAND_COUNT] = {
    [COMMAND_RUN] = {"[options] -- COMMAND...",
                     "Run tests, record their leaks and peaks, and judge them",
                     "  memgate run -- ctest --test-dir build -j4\n"
                     "  memgate run --baseline memgate-baseline.json -- make check\n"
                     "  memgate run --no-checker -- pytest\n"},
    [COMMAND_CHECK] = {"[options] PATH...", "Scan logs, judge them, and write the reports",
                       "  memgate check nightly.tar.gz logs/ --max leaks.bytes=1MiB --out report/\n"
                       "  memgate check logs/ --accept --write-baseline memgate-baseline.json\n"
                       "  memgate check logs/ --baseline memgate-baseline.json\n"
                       "  dmesg | memgate check -\n"},
    [COMMAND_SHOW] = {"[options] PATH...", "Print the full analysis, without a gate",
                      "  memgate show uart.log.gz --symbols tinyara.axf --export heap.xlsx\n"
                      "  memgate show memsql.log -o oom.txt\n"},
    [COMMAND_MERGE] = {"[options] RESULTS.json...",
                       "Join shards or jobs, judge them, and write the reports",
                       "  memgate merge shard-*/results.json --baseline last/results.json\n"},
    [COMMAND_DIFF] = {"[options] OLD NEW", "Print what changed between two runs, without a gate",
                      "  memgate diff before.heaptrack.zst after.heaptrack.zst\n"
                      "  memgate diff last/results.json logs/\n"},
    [COMMAND_INIT] = {"[options] [github|jenkins|gitlab]",
                      "Write a starter memgate.yml, and a pipeline",
                      "  memgate init\n"
                      "  memgate init github --build meson\n"},
    [COMMAND_CI] = {"[options] [NAME]", "Print what --ci makes of this CI job, and its gate's name",
                    "  memgate ci nightly\n"},
    [COMMAND_METRICS] = {"", "List the analyzers, their metrics and their settings",
                         "  memgate metrics | grep valgrind\n"},
};

void help_overview(struct buf *out)
{
    buf_add(out, S("memgate is the memory gate for CI: it reads logs, and fails on leaks,\n"
                   "out-of-memory events, memory errors and growth.\n\n"
                   "Usage: memgate COMMAND [options] ...\n\nCommands:\n"));
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        buf_printf(out, "  %-9s%s\n", command_names[i], pages[i].purpose);
    buf_printf(out, "\nExamples:\n  memgate run -- ctest --test-dir build\n%s",
               pages[COMMAND_CHECK].examples);
    buf_add(out, S("\nExit status: 0 pass, 1 fail, 2 bad usage or a failed write, 3 incomplete.\n"
                   "See also: memgate COMMAND --help, memgate --version, man memgate\n"));
}

void help_command(struct buf *out, enum command command)
{
    buf_printf(out, "Usage: memgate %s %s\n\n%s.\n", command_names[command],
               pages[command].operands, pages[command].purpose);
    if (command == COMMAND_CHECK || command == COMMAND_SHOW)
        buf_add(out, S("PATH is a file, a folder, an archive, or - for standard input.\n"));
    if (command == COMMAND_DIFF)
        buf_add(out, S("Each is logs (a file, a folder or an archive) or a results.json.\n"));
    buf_add(out, S("\nOptions:\n"));
    options_describe(out, command);
    buf_printf(out, "\nExamples:\n%s", pages[command].examples);
}
