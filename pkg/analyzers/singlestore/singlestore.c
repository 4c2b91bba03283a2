/* OOM events in SingleStore's engine log, and the errors that its clients get. */
#include "analyzers/singlestore/singlestore.h"

#include "analyzers/singlestore/drafts.h"

/* Bounds the wait for an old engine's rows where the lines that follow have no time. */
enum { MOST_LINES_TO_WAIT = 10000 };

static const struct setting settings[] = {
    {"query_text", "Put the SQL of queries in reports; it may hold customer data", SETTING_FLAG},
    {0},
};

struct state {
    bool keeps_query_text;
    struct calendar calendar;
    struct drafts drafts;
    /* The rows of old engines have no trigger, so every line is read while they may come. */
    int64_t wait_from_ms, lines_to_wait;
};

static void on_start(void *state, const struct analyzer_setup *setup)
{
    ((struct state *)state)->keeps_query_text = settings_number(setup->settings, &settings[0]);
}

static void wait_for_rows(struct state *it, const struct entry *entry)
{
    it->wait_from_ms = entry->time_ms;
    it->lines_to_wait = entry->stamp.len ? MOST_LINES_TO_WAIT : 0;
}

static enum want on_line(void *state, const struct line *line, struct source *out)
{
    struct state *it = state;
    struct arrival at = {.line = line, .out = out};
    struct dump_row row;
    struct query_line query;
    struct failure failure;
    bool is_damaged = false;

    it->drafts.last_line = line->number;
    entry_read(&at.entry, line->text, &it->calendar);
    if (at.entry.stamp.len && llabs(at.entry.time_ms - it->wait_from_ms) > EVENT_PAUSE_MS)
        it->lines_to_wait = 0;
    it->lines_to_wait -= it->lines_to_wait > 0;

    if (entry_as_row(&at.entry, &row) && drafts_add_row(&it->drafts, &at, &row)) {
        is_damaged = row.is_damaged;
        if (row.is_traced)
            it->lines_to_wait = 0;
        else
            wait_for_rows(it, &at.entry);
    } else if (line->triggers && entry_as_query(&at.entry, &query)) {
        if (!it->keeps_query_text)
            query.text = (str){0};
        is_damaged = query.is_damaged;
        drafts_add_query(&it->drafts, &at, &query);
    } else if (line->triggers && entry_as_failure(&at.entry, &failure)) {
        drafts_add_failure(&it->drafts, &at, &failure);
        wait_for_rows(it, &at.entry);
    }
    /* Whether any line follows a damaged one tells a cut log from a malformed row. */
    return it->lines_to_wait || is_damaged ? WANT_NEXT_LINE : WANT_TRIGGER;
}

static void on_finish(void *state, struct source *out)
{
    drafts_finish(&((struct state *)state)->drafts, out);
}

static const struct metric metrics[] = {
    [SINGLESTORE_EVENTS] = {"singlestore.oom_events", "OOM events", UNIT_COUNT, COMBINE_SUM,
                            KIND_OOM},
    [SINGLESTORE_PEAK_SERVER] = {"singlestore.peak_server_bytes",
                                 "Highest Total_server_memory of an event", UNIT_BYTES,
                                 COMBINE_MAX},
    [SINGLESTORE_PEAK_QUERY] = {"singlestore.peak_query_bytes",
                                "Highest sum of the queries' memory in an event", UNIT_BYTES,
                                COMBINE_MAX},
    {0},
};

const struct analyzer singlestore_analyzer = {
    .tool = {"singlestore", "SingleStore", "OOM events in engine logs, and errors 1712 and 1720",
             metrics, settings, .silent_when_healthy = true},
    .triggers =
        (const char *const[]){"trace_SendRow: ", "Total_server_memory :", "Current query memory:",
                              "ReportOOMError", "buffer manager memory", "maximum_memory",
                              "maximum_table_memory", "Not enough memory available",
                              "memory from kernel", "allocating transaction buffer", NULL},
    .state_size = sizeof(struct state),
    .start = on_start,
    .line = on_line,
    .finish = on_finish,
    .printer = &singlestore_printer,
};
