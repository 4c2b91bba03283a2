/* msMemScope's dumps, its overviews of the host heap, and its lines in job logs. */
#include "analyzers/memscope/analyse/judge.h"
#include "analyzers/memscope/metrics.h"
#include "analyzers/memscope/read/console.h"
#include "analyzers/memscope/read/csv.h"
#include "analyzers/memscope/read/database.h"
#include "analyzers/memscope/read/file_name.h"
#include "analyzers/memscope/read/host_heap.h"
#include "analyzers/memscope/read/plain_rows.h"
#include "analyzers/memscope/show/print.h"

extern const struct analyzer memscope_analyzer;

enum { SKIP_STEPS, DURATION_STEPS, MARK, MARK_INDEX, WRAPPERS };
enum { HEADER_TRIGGER = 1 };

static const struct setting settings[] = {
    [SKIP_STEPS] = SKIP_STEPS_SETTING,
    [DURATION_STEPS] = DURATION_STEPS_SETTING,
    [MARK] = {"mark", "Also judge HAL memory between three MSTX marks of this name", SETTING_TEXT},
    [MARK_INDEX] = {"mark_index", "The first of the three, counting from 0", SETTING_NUMBER},
    [WRAPPERS] = TRACE_WRAPPERS_SETTING,
    {0},
};

struct memscope_state {
    struct events events;
    struct csv csv;
    struct database database;
    struct job_console console;
    struct host_overview overview;
};

static void on_start(void *state, const struct analyzer_setup *setup)
{
    ((struct memscope_state *)state)->events.setup = (struct memscope_setup){
        .tool = &memscope_analyzer.tool,
        .rule = {settings_number(setup->settings, &settings[SKIP_STEPS]),
                 settings_number(setup->settings, &settings[DURATION_STEPS])},
        .mark_index = settings_number(setup->settings, &settings[MARK_INDEX]),
        .mark = settings_text(setup->settings, &settings[MARK]),
        .wrappers = settings_list(setup->settings, &settings[WRAPPERS]),
    };
}

static enum want on_line(void *state, const struct line *line, struct source *out)
{
    struct memscope_state *log = state;

    if (line->triggers & HEADER_TRIGGER && csv_read_header(&log->csv, line, out))
        return WANT_NEXT_LINE;
    if (host_overview_read(&log->overview, line, &log->events.setup, out))
        return WANT_NEXT_LINE;
    if (!log->csv.header_line || !csv_read(&log->csv, line, &log->events, out))
        console_read(&log->console, line, &memscope_analyzer.tool, out);
    return log->csv.header_line || log->console.gap_lines ? WANT_NEXT_LINE : WANT_TRIGGER;
}

static void on_lines(void *state, struct dense_text *dense, struct source *out)
{
    struct memscope_state *log = state;

    (void)out;
    if (csv_expects_plain_row(&log->csv))
        plain_rows_take(dense, &log->events);
}

static void on_locate(void *state, struct claimed_log log)
{
    database_locate(&((struct memscope_state *)state)->database, log);
}

static void on_bytes(void *state, str bytes, struct source *out)
{
    (void)out;
    database_add_bytes(&((struct memscope_state *)state)->database, bytes);
}

static void on_finish(void *state, struct source *out)
{
    struct memscope_state *log = state;

    csv_finish(&log->csv, &memscope_analyzer.tool, out);
    if (database_finish(&log->database, &log->events, out) || log->csv.is_dump)
        judge_dump(&log->events, out);
    console_finish(&log->console, &memscope_analyzer.tool, out);
    host_overview_finish(&log->overview, &log->events.setup, out);
    events_release(&log->events);
}

static bool is_database(str head)
{
    return str_starts(head, S("SQLite format 3\0"));
}

static void inspect(str head, struct source *out)
{
    csv_inspect(head, out);
    if (!is_database(head) && !out->problems.count)
        file_name_check(head, out);
}

static const struct checker checker = {
    .to_see_check = "mark the job's steps, and let it exit normally",
};

const struct analyzer memscope_analyzer = {
    .tool = {"memscope", "msMemScope",
             "dumps as CSV or SQLite, overviews of the host heap, and its lines in job logs",
             memscope_metrics, settings, .checker = &checker, .expected_again = true,
             .step_noun = "step", .instance_noun = "process", .subject_noun = "pool"},
    .triggers = (const char *const[]){"Event Type", " Mb(s) at ", " Mb(s) leaked in ",
                                      " memory leaks on device ", " Gap Analysis of Device ",
                                      "No hal memory leaks", " Host Leak Overview: ", NULL},
    .state_size = sizeof(struct memscope_state),
    .start = on_start,
    .line = on_line,
    .take_lines = on_lines,
    .inspect = inspect,
    .claims = is_database,
    .locate = on_locate,
    .bytes = on_bytes,
    .finish = on_finish,
    .printer = &memscope_printer,
};
