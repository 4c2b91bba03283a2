#include "analyzers/profile/figures.h"

#include <inttypes.h>

#include "base/hash.h"

const struct metric profile_metrics[PROFILE_METRIC_COUNT + 1] = {
    [PROFILE_PEAK_HEAP] = {"profile.peak_heap_bytes", "Useful heap at its peak", UNIT_BYTES,
                           COMBINE_MAX, .verb = "peaks at"},
    [PROFILE_PEAK_RSS] = {"profile.peak_rss_bytes", "Resident memory at its peak", UNIT_BYTES,
                          COMBINE_MAX, .verb = "has a resident peak of"},
    [PROFILE_ALLOCATIONS] = {"profile.allocations", "Blocks allocated, freed or not", UNIT_COUNT,
                             COMBINE_SUM, .verb = "has an allocation count of"},
    [PROFILE_ALLOCATED] = {"profile.allocated_bytes", "The size of those blocks", UNIT_BYTES,
                           COMBINE_SUM, .verb = "allocates"},
    [PROFILE_UNFREED] = {"profile.unfreed_bytes", "Heap left at exit, reachable or not", UNIT_BYTES,
                         COMBINE_SUM, .verb = "exits with"},
};

struct observation *profile_observe(const struct profile_context *context, const char *method,
                                    str command, int64_t line)
{
    struct observation *observation = source_observe(context->out, context->tool, line);
    str program = str_take_word(&command);

    observation->command = source_command_name(context->out, program, command);
    observation->method = method;
    return observation;
}

uint64_t profile_command_key(const struct observation *observation)
{
    return hash_str(hash_str(0, S("massif")), str_of(observation->command.name));
}

void profile_report_cut(struct source *out, int64_t line, const char *what)
{
    source_problem(out, PROBLEM_TRUNCATED, line,
                   "the %s ends early, so its peak may be missing; let the tool finish, check "
                   "that the disk has room, and copy the whole file",
                   what);
}

void profile_report_damage(struct source *out, int64_t line, const char *what, const char *reason)
{
    source_problem(out, PROBLEM_UNREADABLE, line,
                   "the %s is damaged: %s; record it again, to a file of its own", what, reason);
}

void profile_note_signal(struct observation *observation, int64_t signal, struct source *out)
{
    /* Those whose numbers are the same on every Unix. */
    static const char *const names[] = {
        [1] = "HUP",  [2] = "INT",   [3] = "QUIT",  [4] = "ILL",   [6] = "ABRT", [8] = "FPE",
        [9] = "KILL", [11] = "SEGV", [13] = "PIPE", [14] = "ALRM", [15] = "TERM"};
    const char *name = (uint64_t)signal < COUNT_OF(names) ? names[signal] : NULL;

    observation->end = END_DIED;
    observation->ending = name ? source_format(out, "was killed by SIG%s", name)
                               : source_format(out, "was killed by signal %" PRId64, signal);
}

static const struct table_kind heap_table = {
    "profile.heap",
    "Heap over time",
    "The useful heap of a profiled command; where samples were many, the highest of each span.",
    CHART_SERIES,
    COLUMNS({"Time", COLUMN_COUNT, ROLE_LABEL}, {"Heap", COLUMN_BYTES, ROLE_VALUE},
            {"Mark", COLUMN_TEXT, ROLE_MARK}),
};

void profile_report_heap(const struct timeline *timeline, const struct observation *observation,
                         const char *unit, struct source *out)
{
    const char *name = observation->command.name ? observation->command.name : out->short_name;

    if (timeline->count < 2)
        return;

    struct table *table =
        source_table(out, &heap_table,
                     source_format(out, "%s (%s, time in %s)", name, observation->method, unit));
    table->line = observation->line;
    timeline_add_rows(timeline, table);
}
