#include "options.h"

#include <getopt.h>

#include "base/nearest.h"
#include "report/reporter.h"

enum {
    RUN = 1 << COMMAND_RUN,
    CHECK = 1 << COMMAND_CHECK | RUN,
    SHOW = 1 << COMMAND_SHOW,
    MERGE = 1 << COMMAND_MERGE,
    DIFF = 1 << COMMAND_DIFF,
    INIT = 1 << COMMAND_INIT,
    CI = 1 << COMMAND_CI,
    EVERY = (1 << COMMAND_COUNT) - 1,
    /* Long options come back from getopt as this plus their id. */
    FIRST_LONG_CODE = 256,
};

const char *const command_names[COMMAND_COUNT] = {"run",  "check", "show", "merge",
                                                  "diff", "init",  "ci",   "metrics"};

static const struct spec {
    const char *name;
    const char *argument; /* NULL for a flag. */
    const char *meaning;
    int commands;
    char letter;
    bool repeats;
} specs[OPTION_COUNT] = {
    [OPTION_NO_CHECKER] = {"--no-checker", NULL, "record only ends and resident peaks", RUN},
    [OPTION_PROGRAMS] = {"--programs", "GLOB", "check these programs too; with !GLOB, not these",
                         RUN, .repeats = true},
    [OPTION_LOGS] = {"--logs", "DIR", "folder for the record (default: memgate-logs)", RUN},
    [OPTION_OUT] = {"--out", "DIR", "folder for the reports (default: memgate-report)",
                    CHECK | MERGE, 'o'},
    [OPTION_FORMAT] = {"--format", "LIST", "by default all of", CHECK | MERGE, .repeats = true},
    [OPTION_OUTPUT] = {"--output", "FILE", "write the text to FILE", SHOW, 'o'},
    [OPTION_EXPORT] = {"--export", "FILE.xlsx", "also write a workbook", SHOW},
    [OPTION_VERBOSE] = {"--verbose", NULL, "print every row, and each log that was read",
                        SHOW | DIFF, 'v'},
    [OPTION_POLICY] = {"--policy", "FILE", "the policy (default: ./memgate.yml, if it exists)",
                       CHECK | SHOW | MERGE | DIFF, 'p'},
    [OPTION_MAX] = {"--max", "METRIC=VALUE", "fail above this value", CHECK | MERGE,
                    .repeats = true},
    [OPTION_MIN] = {"--min", "METRIC=VALUE", "fail below this value", CHECK | MERGE,
                    .repeats = true},
    [OPTION_MAX_INCREASE] = {"--max-increase", "METRIC=VALUE",
                             "fail this far above the baseline: a size, count, N% or auto",
                             CHECK | MERGE, .repeats = true},
    [OPTION_REQUIRE] = {"--require", "ANALYZER", "that tool's output must be among the logs",
                        CHECK | MERGE, .repeats = true},
    [OPTION_ALLOW] = {"--allow", "PROBLEM", "report this kind of problem, but let it pass",
                      CHECK | MERGE, .repeats = true},
    [OPTION_BASELINE] = {"--baseline", "FILE", "an earlier results.json, or a written baseline",
                         CHECK | MERGE | CI, 'b'},
    [OPTION_BASELINE_OPTIONAL] = {"--baseline-optional", NULL,
                                  "judge without the baseline if it is absent", CHECK | MERGE},
    [OPTION_WRITE_BASELINE] = {"--write-baseline", "FILE", "accept this run's figures, into FILE",
                               CHECK | MERGE},
    [OPTION_ACCEPT] = {"--accept", NULL,
                       "accept this run's findings and figures, and judge by them", CHECK | MERGE},
    [OPTION_ACCEPT_ONLY] = {"--accept-only", "WHAT", "the same for one metric or fingerprint",
                            CHECK | MERGE, .repeats = true},
    [OPTION_HISTORY] = {"--history", "FILE", "an earlier results.json, for trends and noise alone",
                        CHECK | MERGE},
    [OPTION_CHANGED] = {"--changed", "FILE",
                        "lists the files of the change under review, one a line", CHECK | MERGE},
    [OPTION_CI] = {"--ci", "DIR", "judge as this CI job should, by the last results in DIR",
                   CHECK | MERGE},
    [OPTION_LABEL] = {"--label", "TEXT", "names this run in trends", CHECK | MERGE},
    [OPTION_INCLUDE] = {"--include", "GLOB", "read only these logs, inside archives too",
                        CHECK | SHOW | DIFF, .repeats = true},
    [OPTION_EXCLUDE] = {"--exclude", "GLOB", "leave these out, inside archives too",
                        CHECK | SHOW | DIFF, .repeats = true},
    [OPTION_SINCE] = {"--since", "TIME", "leave out events that are dated before TIME",
                      CHECK | SHOW | DIFF},
    [OPTION_UNTIL] = {"--until", "TIME", "leave out events that are dated after TIME",
                      CHECK | SHOW | DIFF},
    [OPTION_SYMBOLS] = {"--symbols", "ELF[@ADDRESS]",
                        "turn code addresses into functions and lines", CHECK | SHOW | DIFF,
                        .repeats = true},
    [OPTION_SHARD] = {"--shard", "I/N", "take the I-th of N shares of the files", CHECK & ~RUN},
    [OPTION_MAX_LOG_SIZE] = {"--max-log-size", "SIZE",
                             "largest decoded size of one log (default: 16GiB)",
                             CHECK | SHOW | DIFF},
    [OPTION_BUILD] = {"--build", "SYSTEM", "cmake, meson, autotools, cargo or other", INIT},
    [OPTION_JOBS] = {"--jobs", "N", "worker threads (default: the CPUs available)",
                     CHECK | SHOW | MERGE | DIFF, 'j'},
    [OPTION_QUIET] = {"--quiet", NULL, "print only errors", CHECK | MERGE | DIFF, 'q'},
    [OPTION_HELP] = {"--help", NULL, "print this text", EVERY, 'h'},
};

static bool applies(const struct spec *spec, enum command command)
{
    return spec->commands & 1 << command;
}

static int id_of(int code, enum command command)
{
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (applies(&specs[id], command) &&
            (code == FIRST_LONG_CODE + id || (specs[id].letter && code == specs[id].letter)))
            return id;
    }
    return -1;
}

static bool report_unknown(enum command command, str typed, struct error *err)
{
    struct nearest nearest = {.typed = str_take_field(&typed, '=')};

    for (const struct spec *spec = specs; spec < specs + OPTION_COUNT; spec++) {
        if (applies(spec, command))
            nearest_offer(&nearest, spec->name);
        else if (str_eq(nearest.typed, str_of(spec->name)))
            return error_set(err, "%s is not an option of '%s'", spec->name,
                             command_names[command]);
    }
    return nearest_error(&nearest, "option", err);
}

static bool take_option(struct options *options, int code, char **argv, struct error *err)
{
    bool is_error = code == '?' || code == ':';
    int id = id_of(is_error ? optopt : code, options->command);

    if (id < 0 && optopt)
        return error_set(err, "unknown option '-%c'; see memgate %s --help", optopt,
                         command_names[options->command]);
    if (id < 0)
        return report_unknown(options->command, str_of(argv[optind - 1]), err);

    const struct spec *spec = &specs[id];
    if (spec->argument && (is_error || !*optarg))
        return error_set(err, "%s needs a value: %s", spec->name, spec->argument);
    if (is_error)
        return error_set(err, "%s takes no value", spec->name);
    if (spec->argument && !spec->repeats && options->values[id].list.count)
        return error_set(err, "%s is given twice", spec->name);
    vec_push(&options->values[id].list, spec->argument ? optarg : "");
    return true;
}

bool options_parse(struct options *options, enum command command, int argc, char **argv,
                   struct error *err)
{
    struct option longs[OPTION_COUNT + 1] = {0};
    char letters[2 * OPTION_COUNT + 3] = "-:";
    size_t long_count = 0;
    struct error later;
    bool ok = true;

    *options = (struct options){.command = command};
    for (int id = 0; id < OPTION_COUNT; id++) {
        const struct spec *spec = &specs[id];

        if (!applies(spec, command))
            continue;
        longs[long_count++] =
            (struct option){spec->name + 2, spec->argument != NULL, NULL, FIRST_LONG_CODE + id};
        letters[strlen(letters)] = spec->letter;
        if (spec->letter && spec->argument)
            letters[strlen(letters)] = ':';
    }
    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        if (code == 1)
            vec_push(&options->operands.list, optarg);
        else if (!take_option(options, code, argv, ok ? err : &later))
            ok = false;
        /* A mistyped option may name a file that must not be taken for a stale report. */
        if (!ok && code != 1) {
            const char *word = argv[optind - 1], *equals = strchr(word, '=');

            vec_push(&options->operands.list, equals ? equals + 1 : word);
        }
    }
    for (; optind < argc; optind++)
        vec_push(&(command == COMMAND_RUN ? &options->command_words : &options->operands)->list,
                 argv[optind]);
    return ok;
}

void options_release(struct options *options)
{
    for (size_t i = 0; i < OPTION_COUNT; i++)
        vec_release(&options->values[i].list);
    vec_release(&options->operands.list);
    vec_release(&options->command_words.list);
}

const char *options_value(const struct options *options, enum option_id id)
{
    return options->values[id].list.count ? options->values[id].list.items[0] : NULL;
}

bool options_blame(enum option_id id, const char *value, struct error *err)
{
    return error_prefix(err, "%s %.200s", specs[id].name, value);
}

void options_describe(struct buf *out, enum command command)
{
    enum { MEANING_COLUMN = 35 };

    for (const struct spec *spec = specs; spec < specs + OPTION_COUNT; spec++) {
        size_t start = out->len;

        if (!applies(spec, command))
            continue;
        if (spec->letter)
            buf_printf(out, "  -%c, ", spec->letter);
        else
            buf_add(out, S("      "));
        buf_printf(out, "%s %s", spec->name, spec->argument ? spec->argument : "");
        buf_printf(out, "%*s%s", MEANING_COLUMN - (int)(out->len - start), "", spec->meaning);
        for (size_t i = 0; spec == &specs[OPTION_FORMAT] && reporters[i]; i++)
            buf_printf(out, "%c%s", i ? ',' : ' ', reporters[i]->format);
        buf_add_char(out, '\n');
    }
}
