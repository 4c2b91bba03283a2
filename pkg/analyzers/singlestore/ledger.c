#include "analyzers/singlestore/ledger.h"

#include "analyzers/singlestore/singlestore.h"
#include "base/hash.h"

/* The first event of each cause shows its tables on the page, up to this many. */
enum { MOST_FEATURED_EVENTS = 10 };

/* An `agg name`, across the log. */
struct query {
    const char *name, *text;
    int64_t events, events_led, peak_bytes;
    size_t place; /* Among the sums of the event at hand, from 1; else 0. */
};

/* What stays of an event. */
struct record {
    struct moment start;
    struct writer writer;
    struct failure failure;
    int64_t server_bytes, query_bytes; /* Or NUMBER_NONE. */
    struct reading top_query, top_allocator, grew_most;
    struct table details[3];
};

const struct table_kind singlestore_event_table = {
    "singlestore.events", "SingleStore events",
    "Each OOM event, with the memory in use and the allocator that had grown most.", CHART_SERIES,
    COLUMNS({"Event", COLUMN_ID, ROLE_LABEL}, {"Time"}, {"Line", COLUMN_ID}, {"Thread", COLUMN_ID},
            {"NTID", COLUMN_ID}, {"Connection", COLUMN_ID}, {"Failure"}, {"Limit", COLUMN_BYTES},
            {"Server memory", COLUMN_BYTES, ROLE_VALUE}, {"Query memory", COLUMN_BYTES},
            {"Grew most", COLUMN_CODE}, {"Growth", COLUMN_BYTES})};

const struct table_kind singlestore_query_table = {
    "singlestore.queries", "SingleStore query memory",
    "The memory of the queries that ran during an event, summed by aggregator name.", CHART_SHARES,
    COLUMNS({"Query", COLUMN_CODE, ROLE_LABEL}, {"Activity", COLUMN_CODE},
            {"Memory", COLUMN_BYTES, ROLE_VALUE}, {"Share", COLUMN_PERCENT})};

#define READING_COLUMNS                                                                            \
    {"Allocator", COLUMN_CODE, ROLE_LABEL}, {"Memory", COLUMN_BYTES, ROLE_VALUE},                  \
        {"Change", COLUMN_BYTES},                                                                  \
    {                                                                                              \
        "As logged"                                                                                \
    }

const struct table_kind singlestore_tree_table = {
    "singlestore.allocators", "SingleStore allocators",
    "The server's memory during an event; each allocator is part of the one above it.", CHART_TREE,
    COLUMNS(READING_COLUMNS, {"Depth", COLUMN_COUNT, ROLE_DEPTH}, {"Note"})};

const struct table_kind singlestore_other_table = {
    "singlestore.other_allocators", "SingleStore other allocators",
    "Sizes in the dump that have no known place in the tree; they may overlap with it.", CHART_BARS,
    COLUMNS(READING_COLUMNS)};

static const struct table_kind recurring_table = {
    "singlestore.recurring", "SingleStore recurring queries",
    "In how many events each query ran, and in how many it held the most memory.", CHART_BARS,
    COLUMNS({"Query", COLUMN_CODE, ROLE_LABEL}, {"Events", COLUMN_COUNT, ROLE_VALUE},
            {"Largest in", COLUMN_COUNT}, {"Peak memory", COLUMN_BYTES}, {"Text", COLUMN_CODE})};

static const struct {
    const char *name, *title, *advice;
} shortages[SHORTAGE_COUNT] = {
    [SHORT_UNKNOWN] = {"out of memory", "SingleStore ran out of memory",
                       "Compare the server's memory with maximum_memory and with the host's."},
    [SHORT_MAXIMUM] = {"maximum_memory", "SingleStore reached maximum_memory",
                       "Make the largest consumer smaller, cap queries with a resource pool, or "
                       "give the node more memory and raise maximum_memory."},
    [SHORT_TABLES] = {"maximum_table_memory", "SingleStore reached maximum_table_memory",
                      "Delete rows, move rowstore tables to the columnstore, or add memory and "
                      "raise maximum_table_memory."},
    [SHORT_SYSTEM] = {"refused by the kernel", "SingleStore was refused memory by the kernel",
                      "Set maximum_memory below what the host or container can give, and check "
                      "vm.max_map_count."},
};

void event_release(struct event *event)
{
    vec_release(&event->queries);
    vec_release(&event->dump.others);
}

const char *ledger_name(struct ledger *ledger, str name, struct source *out)
{
    size_t index = map_intern(&ledger->name_index, hash_str(0, name), ledger->names.count);

    if (index == ledger->names.count)
        vec_push(&ledger->names, text_clean(&out->arena, name));
    return ledger->names.items[index];
}

size_t ledger_query(struct ledger *ledger, str name, str text, struct source *out)
{
    size_t index = map_intern(&ledger->query_index, hash_str(0, name), ledger->queries.count);

    if (index == ledger->queries.count)
        vec_push(&ledger->queries,
                 (struct query){text_clean(&out->arena, name), source_text(out, text)});
    return index;
}

static int64_t bytes_of(const struct query_use *use)
{
    return number_round(use->megabytes * (double)MIB);
}

static int largest_then_first_seen(const void *left, const void *right, void *queries)
{
    const struct query_use *a = left, *b = right;
    const struct query *known = queries;
    int order = COMPARE(b->megabytes, a->megabytes);

    return order ? order : COMPARE(known[a->query].place, known[b->query].place);
}

/* Returns the bytes of all. The event has at least one query. */
static int64_t sum_queries(struct ledger *ledger, struct event *event)
{
    struct query_use *sums = event->queries.items, total = {0};
    size_t count = 0;

    VEC_EACH (const struct query_use, use, &event->queries) {
        struct query *query = &ledger->queries.items[use->query];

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
    qsort_r(sums, count, sizeof *sums, largest_then_first_seen, ledger->queries.items);
    for (size_t i = 0; i < count; i++) {
        struct query *query = &ledger->queries.items[sums[i].query];

        query->place = 0;
        query->events++;
        query->events_led += !i;
        query->peak_bytes = MAX(query->peak_bytes, bytes_of(&sums[i]));
    }
    return bytes_of(&total);
}

static void fill_details(const struct ledger *ledger, const struct event *event,
                         struct record *record)
{
    struct table *queries = &record->details[0], *tree = queries + 1, *others = queries + 2;

    queries->kind = &singlestore_query_table;
    tree->kind = &singlestore_tree_table;
    others->kind = &singlestore_other_table;
    VEC_EACH (const struct query_use, use, &event->queries)
        TABLE_ROW(queries, cell_text(ledger->queries.items[use->query].name),
                  cell_text(use->activity), cell_whole(bytes_of(use)),
                  cell_share(bytes_of(use), record->query_bytes));
    if (event->dump.node_count)
        dump_fill_tree(&event->dump, tree);
    if (event->dump.others.count)
        dump_fill_others(&event->dump, others);
}

static struct reading reading_or_none(const struct reading *reading)
{
    return reading && reading->name ? *reading
                                    : (struct reading){NULL, NULL, NUMBER_NONE, NUMBER_NONE};
}

void ledger_add(struct ledger *ledger, struct event *event)
{
    struct record record = {
        .start = event->start,
        .writer = event->writer,
        .failure = event->failure,
        .server_bytes = reading_or_none(&event->dump.nodes[TREE_ROOT]).bytes,
        .query_bytes = NUMBER_NONE,
        .top_allocator = reading_or_none(dump_largest(&event->dump)),
        .grew_most = reading_or_none(dump_grew_most(&event->dump)),
    };

    if (event->queries.count) {
        record.query_bytes = sum_queries(ledger, event);
        record.top_query.name = ledger->queries.items[event->queries.items->query].name;
        record.top_query.bytes = bytes_of(event->queries.items);
    }
    if (ledger->records.count < MOST_DETAILED_EVENTS)
        fill_details(ledger, event, &record);
    vec_push(&ledger->records, record);
}

/* "Select_orders_d8482026667c45c7": the hash changes with the query's shape and the version. */
static str without_hash(str name)
{
    enum { SHORTEST_HASH = 12 };
    str stem, hash;
    uint64_t value;

    if (str_cut_last(name, S("_"), &stem, &hash) && stem.len && hash.len >= SHORTEST_HASH &&
        number_take_hex(&hash, &value) && !hash.len)
        return stem;
    return name;
}

static void add_sentence(struct buf *text, const char *subject, const char *verb, int64_t bytes)
{
    if (subject && bytes > 0)
        buf_printf(text, "%s%s %s %s.", text->len ? " " : "", subject, verb,
                   units_bytes(bytes).text);
}

static void describe(struct buf *text, const struct record *it)
{
    bool of_tables = it->failure.shortage == SHORT_TABLES;
    bool has_total = it->server_bytes != NUMBER_NONE;

    add_sentence(text, "The limit", "is", it->failure.limit_bytes);
    add_sentence(text, "The request", "was for", it->failure.requested_bytes);
    add_sentence(text, "The server", "held",
                 has_total || of_tables ? it->server_bytes : it->failure.used_bytes);
    add_sentence(text, of_tables ? "Tables" : NULL, "held", it->failure.used_bytes);
    add_sentence(text, "Queries", "held", it->query_bytes);
    add_sentence(text, it->top_query.name, "was the largest query, with", it->top_query.bytes);
    add_sentence(text, it->top_allocator.name, "was the largest allocator, with",
                 it->top_allocator.bytes);
    add_sentence(text, it->grew_most.name, "grew most, by", it->grew_most.change_bytes);
}

static struct measure measure_of(size_t metric, int64_t value)
{
    return value == NUMBER_NONE
               ? (struct measure){0}
               : (struct measure){&singlestore_analyzer.tool.metrics[metric], value};
}

/* Returns whether it is the first event of its cause. */
static bool add_finding(const struct record *it, struct map *causes, struct source *out)
{
    const struct tool *tool = &singlestore_analyzer.tool;
    str consumer = it->top_query.name ? without_hash(str_of(it->top_query.name))
                                      : str_of(it->top_allocator.name);
    uint64_t seed = hash_int(cause_seed(tool, KIND_OOM, 1), it->failure.shortage);
    struct cause cause = {tool, KIND_OOM, hash_str(seed, consumer),
                          .advice = shortages[it->failure.shortage].advice};
    struct buf title = {0}, detail = {0};
    bool is_first = map_add(causes, cause.fingerprint);

    buf_add(&title, str_of(shortages[it->failure.shortage].title));
    if (consumer.len)
        buf_add(&title, it->top_query.name ? S("; largest query: ") : S("; largest allocator: "));
    buf_add(&title, consumer);
    cause.title = buf_cstr(&title);
    if (is_first) {
        describe(&detail, it);
        cause.detail = buf_cstr(&detail);
    }
    source_add(out, &(struct occurrence){
                        cause, it->start.line, .count = 1, .bytes = it->failure.requested_bytes,
                        .adds = {measure_of(SINGLESTORE_EVENTS, 1),
                                 measure_of(SINGLESTORE_PEAK_SERVER, it->server_bytes),
                                 measure_of(SINGLESTORE_PEAK_QUERY, it->query_bytes)}});
    buf_release(&title);
    buf_release(&detail);
    return is_first;
}

static void add_event_row(struct table *table, const struct record *it, struct source *out)
{
    int64_t number = (int64_t)table_row_count(table) + 1;

    TABLE_ROW(table, cell_whole(number), cell_text(source_text(out, str_of(it->start.stamp))),
              cell_whole(it->start.line), cell_whole(it->writer.thread),
              cell_whole(it->writer.ntid), cell_whole(it->writer.connection),
              cell_text(shortages[it->failure.shortage].name),
              cell_whole(it->failure.limit_bytes ? it->failure.limit_bytes : NUMBER_NONE),
              cell_whole(it->server_bytes), cell_whole(it->query_bytes),
              cell_text(it->grew_most.name), cell_whole(it->grew_most.change_bytes));
}

static void hand_over_details(const struct record *it, size_t number, bool is_featured,
                              struct source *out)
{
    const char *caption = NULL;

    for (size_t i = 0; i < COUNT_OF(it->details); i++) {
        if (!it->details[i].cells.count)
            continue;
        if (!caption)
            caption = source_format(out, "Event %zu", number);

        struct table *table = source_table(out, it->details[i].kind, caption);
        table->cells = it->details[i].cells;
        table->line = it->start.line;
        table->repeat = !is_featured;
    }
}

static int most_frequent_first(const void *left, const void *right)
{
    const struct query *a = left, *b = right;

    return a->events != b->events           ? COMPARE(b->events, a->events)
           : a->peak_bytes != b->peak_bytes ? COMPARE(b->peak_bytes, a->peak_bytes)
                                            : strcmp(a->name, b->name);
}

static void add_recurring(struct ledger *ledger, struct source *out)
{
    struct table *table = NULL;

    vec_sort(&ledger->queries, most_frequent_first);
    VEC_EACH (const struct query, it, &ledger->queries) {
        if (!it->events)
            break;
        if (!table)
            table = source_table(out, &recurring_table, NULL);
        TABLE_ROW(table, cell_text(it->name), cell_whole(it->events), cell_whole(it->events_led),
                  cell_whole(it->peak_bytes), cell_text(it->text));
    }
}

static int earliest_first(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    int order = COMPARE(a->start.time_ms, b->start.time_ms);

    return order ? order : COMPARE(a->start.line, b->start.line);
}

void ledger_finish(struct ledger *ledger, struct source *out)
{
    struct table *events =
        ledger->records.count ? source_table(out, &singlestore_event_table, NULL) : NULL;
    struct map causes = {0};

    add_recurring(ledger, out);
    vec_sort(&ledger->records, earliest_first);
    for (size_t i = 0; i < ledger->records.count; i++) {
        const struct record *it = &ledger->records.items[i];
        bool is_first = add_finding(it, &causes, out);

        add_event_row(events, it, out);
        hand_over_details(it, i + 1, is_first && causes.count <= MOST_FEATURED_EVENTS, out);
    }
    map_release(&causes);
    vec_release(&ledger->records);
    vec_release(&ledger->queries);
    vec_release(&ledger->names);
    map_release(&ledger->query_index);
    map_release(&ledger->name_index);
}
