#include "analyzers/profile/gnu_time.h"

#include <inttypes.h>

#include "analyzers/common/mention.h"
#include "base/pattern.h"

/* A report has 23 lines, and other writers may add to them. */
enum { PATIENCE = 500, MOST_OPEN_REPORTS = 256, SIGNAL_REACH_LINES = 30 };

struct time_report {
    int64_t line;
    uint64_t origin;
    struct buf command;
    int64_t signal;
    int64_t resident_bytes, status; /* Or NUMBER_NONE. */
    int64_t short_status; /* In the default form, which gives it first, and only if it is not 0. */
    bool is_unfiltered;   /* It has lines that a grep for the memory would drop. */
};

/* Takes what `nice`, `stdbuf`, `timeout` or `taskset` reads before the command that it starts. */
static void take_launcher_arguments(str *command, bool has_operand)
{
    static const str with_value = S_INIT("-n -i -o -e -k -s --adjustment --input --output --error "
                                         "--kill-after --signal");

    while (str_starts(str_trim_left(*command), S("-"))) {
        str option = str_take_word(command), known = with_value;

        while (known.len) {
            if (str_eq(str_take_word(&known), option))
                str_take_word(command);
        }
    }
    if (has_operand)
        str_take_word(command);
}

/* "nice timeout -k 5 60 ./prog" is a run of prog. */
static str without_launchers(str command)
{
    for (str rest = command;; command = rest) {
        str program = str_base_name(str_take_word(&rest));
        bool has_operand = str_eq(program, S("timeout")) || str_eq(program, S("taskset"));

        if (!has_operand && !str_eq(program, S("nice")) && !str_eq(program, S("stdbuf")))
            return command;
        take_launcher_arguments(&rest, has_operand);
    }
}

/*
 * `time` drops the quotes of "env 'AUTH=Bearer TOKEN' prog", so any word after `env` may be a part
 * of a variable, and is only hashed. Leading variables are left out, as they may differ in each
 * run.
 */
static struct observation *observe(const struct profile_context *context,
                                   const struct time_report *report)
{
    str command = without_launchers(buf_str(&report->command)), rest = command;
    str program = str_take_word(&rest);
    struct observation *observation = profile_observe(context, "time", command, report->line);

    if (str_eq(str_base_name(program), S("env")) || str_contains(program, S("="))) {
        for (str next = rest; str_contains(str_take_word(&next), S("="));)
            rest = next;
        observation->command = source_command_name(context->out, S("env"), rest);
    }
    return observation;
}

static void set_end(const struct time_report *report, struct observation *observation,
                    struct source *out)
{
    enum { TIMED_OUT = 124, CANNOT_RUN = 126, NOT_FOUND = 127, SIGNALS = 128, LAST_SIGNAL = 31 };
    int64_t status = report->status;

    if (report->signal) {
        profile_note_signal(observation, report->signal, out);
    } else if (status == CANNOT_RUN || status == NOT_FOUND) {
        observation->end = END_DIED;
        observation->ending = source_format(out, "could not be run (status %" PRId64 ")", status);
    } else if (status == TIMED_OUT || (status > SIGNALS && status <= SIGNALS + LAST_SIGNAL)) {
        /* So a shell or `timeout` passes on a kill, but a program may exit with any status. */
        observation->end = END_NOT_PASSED;
    } else if (status != NUMBER_NONE) {
        observation->end = status ? END_FAILED : END_PASSED;
    }
}

static void end_report(struct gnu_time *time, struct time_report *report,
                       const struct profile_context *context)
{
    bool has_figure = report->resident_bytes != NUMBER_NONE;

    if (has_figure || report->is_unfiltered || report->signal) {
        struct observation *observation = observe(context, report);

        profile_measure(observation, PROFILE_PEAK_RSS, report->resident_bytes);
        set_end(report, observation, context->out);
        if (report->is_unfiltered && (!has_figure || report->status == NUMBER_NONE))
            profile_report_cut(context->out, report->line, "report of time -v");
    }
    buf_release(&report->command);
    time->open.count--;
    memmove(report, report + 1,
            (size_t)(time->open.items + time->open.count - report) * sizeof *report);
}

static struct time_report *begin_report(struct gnu_time *time,
                                        const struct profile_context *context,
                                        const struct line *line, str command)
{
    struct time_report report = {line->number, line->origin, .resident_bytes = NUMBER_NONE,
                                 .status = NUMBER_NONE};

    if (time->open.count == MOST_OPEN_REPORTS)
        end_report(time, time->open.items, context);
    if (time->signal_origin == line->origin &&
        line->number - time->signal_line <= SIGNAL_REACH_LINES) {
        report.signal = time->signal;
        time->signal = 0;
    }
    buf_set(&report.command, command);
    vec_push(&time->open, report);
    time->patience = PATIENCE;
    return vec_last(&time->open);
}

/* The writer's oldest report that lacks its figure, or NULL. */
static struct time_report *awaiting_figure(struct gnu_time *time, uint64_t origin)
{
    VEC_EACH (struct time_report, report, &time->open) {
        if (report->origin == origin && report->resident_bytes == NUMBER_NONE)
            return report;
    }
    return NULL;
}

/* A filtered report may never get a status, and must not take that of a later one. */
static struct time_report *awaiting_status(struct gnu_time *time, uint64_t origin)
{
    struct time_report *latest = NULL;

    VEC_EACH (struct time_report, report, &time->open) {
        if (report->origin != origin || report->resident_bytes == NUMBER_NONE)
            continue;
        if (report->is_unfiltered)
            return report;
        latest = report;
    }
    return latest;
}

/* Any of the open reports may be the one that goes on, and each must then come to its end. */
static void note_unfiltered(struct gnu_time *time, uint64_t origin)
{
    VEC_EACH (struct time_report, report, &time->open)
        report->is_unfiltered |= report->origin == origin && report->resident_bytes == NUMBER_NONE;
}

/* Like pattern_find, but not in source code or a command that only quotes the words. */
static bool find_words(const struct line *line, str words, str *rest)
{
    str before;

    return str_cut(line->text, words, &before, rest) &&
           !mention_only(line->text, str_skip(line->text, before.len));
}

static void read_trigger(struct gnu_time *time, const struct profile_context *context,
                         const struct line *line)
{
    int64_t number;
    str rest;

    if (find_words(line, S("Command being timed: \""), &rest)) {
        rest = str_trim(rest);
        str_take_suffix(&rest, S("\""));
        begin_report(time, context, line, rest);
    } else if (find_words(line, S("Maximum resident set size (kbytes):"), &rest) &&
               pattern_take(&rest, " %d %$", &number) && number >= 0) {
        struct time_report *report = awaiting_figure(time, line->origin);

        report = report ? report : begin_report(time, context, line, S(""));
        report->resident_bytes = number_multiply(number, KIB);
    } else if (find_words(line, S("avgtext+"), &rest) &&
               pattern_take(&rest, "%davgdata %gmaxresident)k", NULL, &number)) {
        /* "0.31user 0.02system 0:00.34elapsed 99%CPU (0avgtext+0avgdata 5120maxresident)k" */
        struct time_report *report = begin_report(time, context, line, S(""));

        report->resident_bytes = number_multiply(number, KIB);
        rest = line->previous(line);
        pattern_find(&rest, "Command exited with non-zero status %d", &report->short_status);
    } else if (str_cut(line->text, S("Command terminated by signal "), NULL, &rest) &&
               pattern_take(&rest, "%d %$", &time->signal)) {
        time->signal_line = line->number;
        time->signal_origin = line->origin;
    }
}

static void read_other_line(struct gnu_time *time, const struct profile_context *context,
                            const struct line *line)
{
    struct time_report *report;
    str rest = line->text;
    int64_t status;

    if (str_contains(rest, S("Percent of CPU this job got: ")) ||
        str_contains(rest, S("System time (seconds): "))) {
        note_unfiltered(time, line->origin);
    } else if (pattern_find(&rest, "Exit status: %d %$", &status) &&
               (report = awaiting_status(time, line->origin))) {
        report->status = status;
        end_report(time, report, context);
    } else if (pattern_find(&rest, "minor)pagefaults %dswaps", NULL) &&
               (report = awaiting_status(time, line->origin))) {
        /* With this line, no filter has dropped the one that tells of a failure. */
        report->status = report->short_status;
        end_report(time, report, context);
    }
}

static void end_reports(struct gnu_time *time, const struct profile_context *context)
{
    while (time->open.count)
        end_report(time, time->open.items, context);
}

bool gnu_time_read(struct gnu_time *time, const struct profile_context *context,
                   const struct line *line)
{
    if (line->triggers)
        read_trigger(time, context, line);
    else if (time->open.count)
        read_other_line(time, context, line);
    if (time->open.count && !--time->patience)
        end_reports(time, context);
    return time->open.count > 0;
}

void gnu_time_finish(struct gnu_time *time, const struct profile_context *context)
{
    end_reports(time, context);
    vec_release(&time->open);
}
