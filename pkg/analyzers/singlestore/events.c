#include "analyzers/singlestore/events.h"

#include "analyzers/singlestore/tables.h"

/* The first event of each cause shows its tables on the page, up to this many. */
enum { MOST_FEATURED_EVENTS = 10 };

/* An `agg name`, across the log. */
struct recurring_query {
    const char *name, *text;
    int64_t events, events_led, peak_bytes;
    size_t place; /* Among the sums of the event at hand, from 1; else 0. */
};

enum { QUERIES, TREE, OTHERS, DETAIL_COUNT };

/* What stays of an event. */
struct kept_event {
    struct event_summary summary;
    struct engine_thread writer;
    struct table details[DETAIL_COUNT];
};

void oom_event_release(struct oom_event *event)
{
    vec_release(&event->queries);
    vec_release(&event->dump.others);
}

const char *oom_events_name(struct oom_events *events, str name, struct source *out)
{
    size_t index = intern_index(&events->names, &out->arena, name);

    return events->names.texts.items[index];
}

size_t oom_events_query(struct oom_events *events, str name, str text, struct source *out)
{
    size_t index = intern_index(&events->query_names, &out->arena, name);

    if (index == events->queries.count)
        vec_push(&events->queries, (struct recurring_query){events->query_names.texts.items[index],
                                                            source_text(out, text)});
    return index;
}

static int64_t bytes_of(const struct query_use *use)
{
    return number_round(use->megabytes * (double)MIB);
}

static int largest_then_first_seen(const void *left, const void *right, void *queries)
{
    const struct query_use *a = left, *b = right;
    const struct recurring_query *known = queries;
    int order = COMPARE(b->megabytes, a->megabytes);

    return order ? order : COMPARE(known[a->query].place, known[b->query].place);
}

/* Returns the bytes of all. The event has at least one query. */
static int64_t sum_queries(struct oom_events *events, struct oom_event *event)
{
    struct query_use *sums = event->queries.items, total = {0};
    size_t count = 0;

    VEC_EACH (const struct query_use, use, &event->queries) {
        struct recurring_query *query = &events->queries.items[use->query];

        total.megabytes += use->megabytes;
        if (query->place) {
            sums[query->place - 1].megabytes += use->megabytes;
            sums[query->place - 1].activity = use->activity;
        } else {
            sums[count++] = *use;
            query->place = count;
        }
    }
    event->queries.count = count;
    qsort_r(sums, count, sizeof *sums, largest_then_first_seen, events->queries.items);
    for (size_t i = 0; i < count; i++) {
        struct recurring_query *query = &events->queries.items[sums[i].query];

        query->place = 0;
        query->events++;
        query->events_led += !i;
        query->peak_bytes = MAX(query->peak_bytes, bytes_of(&sums[i]));
    }
    return bytes_of(&total);
}

static void fill_details(const struct oom_events *events, const struct oom_event *event,
                         struct kept_event *kept)
{
    struct table *details = kept->details;

    details[QUERIES].kind = &singlestore_query_table;
    details[TREE].kind = &singlestore_tree_table;
    details[OTHERS].kind = &singlestore_other_table;
    VEC_EACH (const struct query_use, use, &event->queries)
        TABLE_ROW(
            &details[QUERIES], [QUERY_NAME] = cell_text(events->queries.items[use->query].name),
            [QUERY_ACTIVITY] = cell_text(use->activity), [QUERY_BYTES] = cell_whole(bytes_of(use)),
            [QUERY_SHARE] = cell_share(bytes_of(use), kept->summary.query_bytes));
    if (event->dump.node_count)
        dump_fill_tree(&event->dump, &details[TREE]);
    if (event->dump.others.count)
        dump_fill_others(&event->dump, &details[OTHERS]);
}

bool oom_events_add(struct oom_events *events, struct oom_event *event)
{
    const struct allocator_size *server = &event->dump.nodes[TREE_ROOT];

    if (!time_span_holds(events->span, event->start.time))
        return false;

    struct event_summary summary = {
        .start = event->start,
        .failure = event->failure,
        .server_bytes = server->name ? server->bytes : NUMBER_NONE,
        .query_bytes = NUMBER_NONE,
        .top_allocator = dump_largest(&event->dump, event->failure.limit == LIMIT_TABLES),
        .grew_most = dump_grew_most(&event->dump),
    };
    if (event->queries.count) {
        summary.query_bytes = sum_queries(events, event);
        summary.top_query.name = events->queries.items[event->queries.items->query].name;
        summary.top_query.bytes = bytes_of(event->queries.items);
    }
    vec_push(&events->kept, (struct kept_event){summary, event->writer});
    if (events->kept.count <= MOST_DETAILED_EVENTS)
        fill_details(events, event, vec_last(&events->kept));
    return true;
}

static void add_event_row(struct table *table, const struct kept_event *kept, const char *consumer,
                          struct source *out)
{
    const struct event_summary *event = &kept->summary;
    struct log_time time = event->start.time;
    int64_t limit_bytes = event->failure.limit_bytes;

    /* clang-format off */
    TABLE_ROW(table,
        [EVENT_NUMBER] = cell_whole((int64_t)table_row_count(table) + 1),
        [EVENT_TIME] = cell_text(time.is_known ? source_text(out, str_of(log_time_text(time.clock_ms).text)) : NULL),
        [EVENT_LINE] = cell_whole(event->start.line),
        [EVENT_THREAD] = cell_whole(kept->writer.thread),
        [EVENT_NTID] = cell_whole(kept->writer.ntid),
        [EVENT_CONNECTION] = cell_whole(kept->writer.connection),
        [EVENT_FAILURE] = cell_text(oom_limit_name(event->failure.limit)),
        [EVENT_LIMIT_BYTES] = cell_whole(limit_bytes ? limit_bytes : NUMBER_NONE),
        [EVENT_SERVER_BYTES] = cell_whole(event->server_bytes),
        [EVENT_QUERY_BYTES] = cell_whole(event->query_bytes),
        [EVENT_GREW_MOST] = cell_text(event->grew_most.name),
        [EVENT_GROWTH_BYTES] = cell_whole(event->grew_most.change_bytes),
        [EVENT_CONSUMER] = cell_text(consumer),
        [EVENT_CLOCK_MS] = cell_whole(time.is_known ? time.clock_ms : NUMBER_NONE));
    /* clang-format on */
}

static void hand_over_details(const struct kept_event *kept, size_t number, bool is_featured,
                              struct source *out)
{
    const char *caption = NULL;

    for (size_t i = 0; i < DETAIL_COUNT; i++) {
        if (!kept->details[i].cells.count)
            continue;
        if (!caption)
            caption = source_format(out, "Event %zu", number);

        struct table *table = source_table(out, kept->details[i].kind, caption);
        table->cells = kept->details[i].cells;
        table->line = kept->summary.start.line;
        table->repeat = !is_featured;
    }
}

static int most_memory_first(const void *left, const void *right)
{
    const struct recurring_query *a = left, *b = right;

    return a->peak_bytes != b->peak_bytes ? COMPARE(b->peak_bytes, a->peak_bytes)
           : a->events != b->events       ? COMPARE(b->events, a->events)
                                          : strcmp(a->name, b->name);
}

static void add_recurring(struct oom_events *events, struct source *out)
{
    struct table *table = NULL;

    vec_sort(&events->queries, most_memory_first);
    VEC_EACH (const struct recurring_query, query, &events->queries) {
        if (!query->events)
            continue;
        if (!table)
            table = source_table(out, &singlestore_recurring_table, NULL);
        TABLE_ROW(table, [RECURRING_NAME] = cell_text(query->name),
                  [RECURRING_EVENTS] = cell_whole(query->events),
                  [RECURRING_LED] = cell_whole(query->events_led),
                  [RECURRING_PEAK_BYTES] = cell_whole(query->peak_bytes),
                  [RECURRING_TEXT] = cell_text(query->text));
    }
}

static int earliest_first(const void *left, const void *right)
{
    const struct event_start *a = &((const struct kept_event *)left)->summary.start;
    const struct event_start *b = &((const struct kept_event *)right)->summary.start;
    int order = COMPARE(a->time.clock_ms, b->time.clock_ms);

    return order ? order : COMPARE(a->line, b->line);
}

void oom_events_finish(struct oom_events *events, struct source *out)
{
    struct table *table =
        events->kept.count ? source_table(out, &singlestore_event_table, NULL) : NULL;
    struct oom_findings findings = {events->tool};

    add_recurring(events, out);
    vec_sort(&events->kept, earliest_first);
    VEC_EACH (const struct kept_event, kept, &events->kept) {
        size_t finding = oom_findings_number(&findings, &kept->summary, out);
        bool is_first = oom_findings_add(&findings, finding, &kept->summary, out);

        add_event_row(table, kept, oom_findings_consumer(&findings, finding), out);
        hand_over_details(kept, table_row_count(table), is_first && finding < MOST_FEATURED_EVENTS,
                          out);
    }
    oom_findings_release(&findings);
    vec_release(&events->kept);
    vec_release(&events->queries);
    intern_release(&events->query_names);
    intern_release(&events->names);
}
