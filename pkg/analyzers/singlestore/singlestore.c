#include "analyzers/singlestore/grouping.h"
#include "analyzers/singlestore/nodes.h"
#include "analyzers/singlestore/print.h"

extern const struct analyzer singlestore_analyzer;

/* Bounds the wait for an old engine's rows where the lines that follow have no time. */
enum { MOST_LINES_TO_WAIT = 10000 };

static const struct setting settings[] = {
    {"query_text", "Put the SQL of queries in reports; it may hold customer data", SETTING_FLAG},
    {0},
};

struct engine_reader {
    bool keeps_query_text;
    struct event_grouper grouper;
    /* The rows of old engines have no trigger, so every line is read while they may come. */
    int64_t wait_from_ms, lines_to_wait;
    bool has_line_in_span;
};

static void on_start(void *state, const struct analyzer_setup *setup)
{
    struct engine_reader *reader = state;

    reader->keeps_query_text = settings_number(setup->settings, &settings[0]);
    reader->grouper.events.tool = &singlestore_analyzer.tool;
    reader->grouper.events.span = setup->span;
}

static void wait_for_rows(struct engine_reader *reader, const struct engine_entry *entry)
{
    reader->wait_from_ms = entry->time.clock_ms;
    reader->lines_to_wait = entry->time.is_known ? MOST_LINES_TO_WAIT : 0;
}

/* Returns whether the next line is wanted. */
static bool read_report(struct engine_reader *reader, struct engine_line given)
{
    const struct line *line = given.line;
    struct dump_row row;
    struct query_line query;
    struct oom_message failure;
    bool is_damaged = false;

    if (given.entry.time.is_known &&
        llabs(given.entry.time.clock_ms - reader->wait_from_ms) > EVENT_PAUSE_MS)
        reader->lines_to_wait = 0;
    reader->lines_to_wait -= reader->lines_to_wait > 0;

    if (entry_as_row(&given.entry, &row) && grouper_add_row(&reader->grouper, &given, &row)) {
        is_damaged = row.is_damaged;
        if (row.is_traced)
            reader->lines_to_wait = 0;
        else
            wait_for_rows(reader, &given.entry);
    } else if (line->triggers && entry_as_query(&given.entry, &query)) {
        if (!reader->keeps_query_text)
            query.text = (str){0};
        is_damaged = query.is_damaged;
        grouper_add_query(&reader->grouper, &given, &query);
    } else if (line->triggers && oom_message_read(&failure, &given.entry)) {
        if (failure.pool.len)
            failure.pool =
                str_of(oom_events_name(&reader->grouper.events, failure.pool, given.out));
        grouper_add_failure(&reader->grouper, &given, &failure);
        wait_for_rows(reader, &given.entry);
    }
    /* Whether any line follows a damaged one tells a cut log from a malformed row. */
    return reader->lines_to_wait || is_damaged;
}

/* A node's log is read line by line until one shows that it was alive within the span. */
static enum want on_line(void *state, const struct line *line, struct source *out)
{
    struct engine_reader *reader = state;
    struct engine_line given = {.line = line, .out = out};

    reader->grouper.last_line = line->number;
    entry_read(&given.entry, line->text);
    reader->has_line_in_span |=
        given.entry.time.is_known && time_span_holds(reader->grouper.events.span, given.entry.time);

    bool wants_more = (line->triggers || reader->lines_to_wait) && read_report(reader, given);
    return wants_more ||
                   (!reader->has_line_in_span && node_observation(out, &singlestore_analyzer.tool))
               ? WANT_NEXT_LINE
               : WANT_TRIGGER;
}

static void on_finish(void *state, struct source *out)
{
    struct engine_reader *reader = state;
    struct observation *node = node_observation(out, &singlestore_analyzer.tool);
    const struct time_span *span = reader->grouper.events.span;

    if (node && span) {
        node->is_outside_span = !reader->has_line_in_span;
        if (span->until.is_known)
            node->last_us = MIN(node->last_us, MAX(span->until.clock_ms, 0) * 1000);
    }
    grouper_finish(&reader->grouper, out);
}

/* A healthy node's log has no trigger. A job's log that only quotes one starts differently. */
static bool is_of_a_node(str head)
{
    enum { MOST_LINES = 8, PREFIX_BYTES = 256 };

    for (int i = 0; i < MOST_LINES && head.len; i++) {
        if (entry_is_in(str_head(str_take_field(&head, '\n'), PREFIX_BYTES)))
            return true;
    }
    return false;
}

static void inspect(str head, struct source *out)
{
    if (is_of_a_node(head))
        node_observe(out, &singlestore_analyzer.tool);
}

/* A node's last time may stand before a backtrace or a query of any length. */
static bool find_last_time(str line, struct source *out)
{
    struct observation *node = node_observation(out, &singlestore_analyzer.tool);
    struct engine_entry entry;

    if (!node)
        return false;
    entry_read(&entry, line);
    if (entry.time.is_known)
        node->last_us = MAX(entry.time.clock_ms, 0) * 1000;
    return !entry.time.is_known;
}

const struct analyzer singlestore_analyzer = {
    .tool = {"singlestore", "SingleStore",
             "OOM events in engine logs, and memory errors in clients' logs", singlestore_metrics,
             settings, .silent_when_healthy = true, .step_noun = "current log",
             .instance_noun = "node", .subject_noun = "node"},
    .triggers =
        (const char *const[]){"trace_SendRow: ", "Total_server_memory :", "Current query memory:",
                              "ReportOOMError", "buffer manager memory", "maximum_memory",
                              "maximum_table_memory", "Not enough memory available",
                              "memory from kernel", "memory from the operating system (Error",
                              "for its resource pool", "allocating transaction buffer", NULL},
    .state_size = sizeof(struct engine_reader),
    .start = on_start,
    .line = on_line,
    .inspect = inspect,
    .wakes = is_of_a_node,
    .look_back = find_last_time,
    .finish = on_finish,
    .printer = &singlestore_printer,
};
