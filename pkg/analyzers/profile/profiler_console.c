#include "analyzers/profile/profiler_console.h"

#include "analyzers/common/mention.h"
#include "analyzers/profile/dhat_totals.h"
#include "base/pattern.h"

enum profiler { PROFILER_UNKNOWN, PROFILER_MASSIF, PROFILER_DHAT };

struct console_process {
    enum profiler profiler; /* By its banner, which a forked child and dhat-rs lack. */
    int64_t line;
    struct buf command;
    int64_t signal;
    struct dhat_totals totals;
    bool has_total, has_peak, has_end;
};

/* Takes "==4121== ", "==00:00:00:01.234 4121== " or "dhat: ", and all before it. */
static bool take_prefix(str *text, int64_t *pid)
{
    for (str rest = *text, before; str_cut(rest, S("== "), &before, &rest);) {
        size_t start = before.len;

        while (start && char_is_digit(before.ptr[start - 1]))
            start--;

        str digits = str_skip(before, start);
        if (str_contains(before, S("==")) && number_take(&digits, pid) && *pid > 0) {
            *text = rest;
            return true;
        }
    }
    *pid = 0;
    return str_cut(*text, S("dhat: "), NULL, text);
}

static void report(const struct console_process *process, const struct profile_context *context)
{
    bool is_dhat = process->profiler == PROFILER_DHAT || process->has_peak;
    /* Killed from outside, neither writes its file or its totals. Nor do they after an exec. */
    bool is_unended = process->profiler && !process->has_total;
    bool has_died = process->signal && (process->profiler || is_dhat);

    if (!process->has_peak && !is_unended && !has_died)
        return;

    struct observation *observation =
        profile_observe(context, is_dhat ? dhat_method(&process->totals) : "massif",
                        buf_str(&process->command), process->line);
    if (has_died) {
        profile_note_signal(observation, process->signal, context->out);
    } else if (process->has_peak && process->has_total && process->has_end) {
        observation->end = END_PASSED;
        observation->superseded_by = dhat_totals_key(&process->totals);
        dhat_totals_measure(&process->totals, observation);
    } else if (process->profiler == PROFILER_MASSIF) {
        observation->superseded_by = profile_command_key(observation);
    } else if (process->has_peak) {
        profile_report_cut(context->out, process->line, "summary of DHAT");
    }
}

static void end_process(struct console_process *process, const struct profile_context *context)
{
    report(process, context);
    buf_release(&process->command);
    *process = (struct console_process){.totals.pid = process->totals.pid};
}

/* The console escapes blanks and quotes, and the files do not. */
static void read_command(struct console_process *process, str command)
{
    process->command.len = 0;
    for (size_t i = 0; i < command.len; i++) {
        i += command.ptr[i] == '\\' && i + 1 < command.len;
        buf_add_char(&process->command, command.ptr[i]);
    }
}

static void read_message(struct console_process *process, const struct profile_context *context,
                         str text, int64_t line)
{
    struct dhat_totals *totals = &process->totals;
    int64_t bytes, blocks;

    if (str_starts(text, S("Massif, a heap")) || str_starts(text, S("DHAT, a dynamic"))) {
        /* A second banner under one PID is a traced exec, which is no kill. */
        process->profiler = process->signal ? process->profiler : PROFILER_UNKNOWN;
        end_process(process, context);
        process->profiler = *text.ptr == 'M' ? PROFILER_MASSIF : PROFILER_DHAT;
        process->line = line;
    } else if (str_take(&text, S("Command: "))) {
        if (process->command.len)
            end_process(process, context);
        if (process->profiler)
            read_command(process, text);
    } else if (pattern_take(&text, "Total: %g %w in %g", &bytes, NULL, &blocks)) {
        if (process->has_total)
            end_process(process, context);
        totals->allocated_bytes = bytes;
        totals->allocations = blocks;
        process->has_total = true;
        process->line = line;
    } else if (pattern_take(&text, "At t-gmax: %g bytes in", &totals->peak_bytes)) {
        process->has_peak = true;
        process->line = line;
    } else if (pattern_take(&text, "At t-end: %g bytes in", &totals->unfreed_bytes)) {
        process->has_end = true;
        end_process(process, context);
    } else {
        pattern_take(&text, "Process terminating with default action of signal %d",
                     &process->signal);
    }
}

void profiler_console_read(struct profiler_console *console, const struct profile_context *context,
                           const struct line *line)
{
    str text = line->text;
    int64_t pid;

    if (!take_prefix(&text, &pid) || mention_only(line->text, text))
        return;

    uint64_t key = hash_int(line->origin, (uint64_t)pid);
    size_t index = map_intern(&console->index, key, console->processes.count);
    if (index == console->processes.count)
        vec_push(&console->processes, (struct console_process){.totals.pid = pid});
    read_message(&console->processes.items[index], context, text, line->number);
}

void profiler_console_finish(struct profiler_console *console,
                             const struct profile_context *context)
{
    VEC_EACH (struct console_process, process, &console->processes)
        end_process(process, context);
    vec_release(&console->processes);
    map_release(&console->index);
}
