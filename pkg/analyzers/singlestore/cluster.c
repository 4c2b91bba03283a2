#include "analyzers/singlestore/cluster.h"

#include "analyzers/singlestore/nodes.h"
#include "analyzers/singlestore/tables.h"
#include "base/hash.h"
#include "base/log_time.h"

/* One query runs on every leaf, and they fail within moments of each other. */
enum { INCIDENT_PAUSE_MS = 30000, MOST_NAMED_NODES = 4 };

/* Numbers may be NUMBER_NONE, and texts NULL. */
struct node_event {
    size_t node, order;
    int64_t clock_ms, server_bytes, query_bytes;
    const char *failure, *consumer, *grew_most;
};

/* An incident, a node, a finding or a query. */
struct event_group {
    int64_t events, incidents, first_ms, last_ms, server_bytes, query_bytes;
    const struct node_event *fullest; /* The first, if none gives the server's memory. */
    size_t last_incident, order;
    VEC(size_t) nodes;
    const char *query, *query_text;
    int64_t events_led;
};

struct event_groups {
    VEC(struct event_group) list;
    struct map index, members; /* The latter holds each group's nodes. */
};

struct cluster {
    struct interned nodes;
    VEC(struct node_event) events;
    struct event_groups incidents, by_node, findings, queries;
};

static const struct table_kind incident_table = {
    "singlestore.incidents", "SingleStore incidents",
    "Events on any node that follow within 30 seconds. The figures are the fullest event's.",
    CHART_EVENTS,
    COLUMNS({"Start", COLUMN_TIME, ROLE_LABEL}, {"Blamed", COLUMN_CODE},
            {"Events", COLUMN_COUNT, ROLE_VALUE}, {"Nodes", COLUMN_COUNT}, {"Which"},
            {"Seconds", COLUMN_REAL}, {"Failure"}, {"Server memory", COLUMN_BYTES},
            {"Grew most", COLUMN_CODE})};

static const struct table_kind node_table = {
    "singlestore.nodes", "SingleStore nodes",
    "Each node that had an event. One that has far more than the others holds more than its share.",
    CHART_BARS,
    COLUMNS({"Node", COLUMN_TEXT, ROLE_LABEL}, {"Events", COLUMN_COUNT, ROLE_VALUE},
            {"Incidents", COLUMN_COUNT}, {"First"}, {"Last"}, {"Peak server memory", COLUMN_BYTES},
            {"Peak query memory", COLUMN_BYTES})};

static const struct table_kind finding_table = {
    "singlestore.causes", "SingleStore findings over time",
    "Each finding, with its first and last event on any node.", CHART_NONE,
    COLUMNS({"Failure"}, {"Blamed", COLUMN_CODE}, {"Events", COLUMN_COUNT},
            {"Incidents", COLUMN_COUNT}, {"First"}, {"Last"}, {"Nodes", COLUMN_COUNT}, {"Which"})};

static const struct table_kind query_table = {
    "singlestore.cluster_queries", "SingleStore queries, all nodes",
    "The most that each query held, in how many events it was the largest, and in how many it ran.",
    CHART_BARS,
    COLUMNS({"Query", COLUMN_CODE, ROLE_LABEL}, {"Peak memory", COLUMN_BYTES, ROLE_VALUE},
            {"Largest in", COLUMN_COUNT}, {"Events", COLUMN_COUNT}, {"Nodes", COLUMN_COUNT},
            {"Which"}, {"Text", COLUMN_CODE})};

/* A results file describes its own kinds of table, and an older one has other columns. */
static bool is_of_kind(const struct table *table, const struct table_kind *kind)
{
    return strcmp(table->kind->name, kind->name) == 0;
}

/* `column` is one of today's table of events or of recurring queries. */
static const struct cell *cell_at(const struct table *table, size_t row, size_t column)
{
    static const struct cell empty;
    const struct table_kind *today = is_of_kind(table, &singlestore_event_table)
                                         ? &singlestore_event_table
                                         : &singlestore_recurring_table;

    if (table->kind == today)
        return &table_row(table, row)[column];
    for (size_t i = 0; i < table->kind->column_count; i++) {
        if (!strcmp(table->kind->columns[i].title, today->columns[column].title))
            return &table_row(table, row)[i];
    }
    return &empty;
}

static int64_t whole_at(const struct table *table, size_t row, size_t column)
{
    const struct cell *cell = cell_at(table, row, column);

    return cell->type == CELL_WHOLE ? cell->whole : NUMBER_NONE;
}

static const char *text_at(const struct table *table, size_t row, size_t column)
{
    const struct cell *cell = cell_at(table, row, column);

    return cell->type == CELL_TEXT ? cell->text : NULL;
}

static struct event_group *join_group(struct event_groups *groups, uint64_t key, size_t node)
{
    size_t index = map_intern(&groups->index, key, groups->list.count);

    if (index == groups->list.count)
        vec_push(&groups->list, (struct event_group){0, 0, NUMBER_NONE, NUMBER_NONE, NUMBER_NONE,
                                                     NUMBER_NONE, .order = index});
    if (map_add(&groups->members, hash_int(index, node)))
        vec_push(&groups->list.items[index].nodes, node);
    return &groups->list.items[index];
}

static void read_row(struct cluster *cluster, const struct table *table, size_t row, size_t node)
{
    if (is_of_kind(table, &singlestore_event_table)) {
        vec_push(&cluster->events,
                 (struct node_event){
                     node, cluster->events.count, whole_at(table, row, EVENT_CLOCK_MS),
                     whole_at(table, row, EVENT_SERVER_BYTES),
                     whole_at(table, row, EVENT_QUERY_BYTES), text_at(table, row, EVENT_FAILURE),
                     text_at(table, row, EVENT_CONSUMER), text_at(table, row, EVENT_GREW_MOST)});
        return;
    }

    const char *name = text_at(table, row, RECURRING_NAME);
    struct event_group *query = join_group(&cluster->queries, hash_str(0, str_of(name)), node);

    query->query = name;
    query->query_text = query->query_text ? query->query_text : text_at(table, row, RECURRING_TEXT);
    query->events = number_add(query->events, MAX(whole_at(table, row, RECURRING_EVENTS), 0));
    query->events_led = number_add(query->events_led, MAX(whole_at(table, row, RECURRING_LED), 0));
    query->query_bytes = MAX(query->query_bytes, whole_at(table, row, RECURRING_PEAK_BYTES));
}

static void read_logs(struct cluster *cluster, const struct run *run, struct source *out)
{
    VEC_EACH (struct source *const, source, &run->sources) {
        VEC_EACH (struct table *const, table, &(*source)->tables) {
            if (!is_of_kind(*table, &singlestore_event_table) &&
                !is_of_kind(*table, &singlestore_recurring_table))
                continue;

            struct buf path = {0};
            node_add_path(&path, (*source)->name);

            size_t node = intern_index(&cluster->nodes, &out->arena, buf_str(&path));
            buf_release(&path);
            for (size_t row = 0, rows = table_row_count(*table); row < rows; row++)
                read_row(cluster, *table, row, node);
        }
    }
}

static void shorten_names(struct interned *nodes)
{
    str folders = str_of(nodes->texts.items[0]);

    VEC_EACH (const char *const, name, &nodes->texts)
        folders = node_common_folders(folders, str_of(*name));
    VEC_EACH (const char *, name, &nodes->texts)
        *name += folders.len;
}

/* Those without a time come last. */
static int earliest_first(const void *left, const void *right)
{
    const struct node_event *a = left, *b = right;
    int order = COMPARE(a->clock_ms == NUMBER_NONE, b->clock_ms == NUMBER_NONE);

    order = order ? order : COMPARE(a->clock_ms, b->clock_ms);
    return order ? order : COMPARE(a->order, b->order);
}

static void add_event(struct event_groups *groups, uint64_t key, const struct node_event *event,
                      size_t incident)
{
    struct event_group *group = join_group(groups, key, event->node);

    if (!group->events++)
        group->first_ms = event->clock_ms;
    if (!group->fullest || event->server_bytes > group->server_bytes)
        group->fullest = event;
    group->incidents += group->last_incident != incident;
    group->last_incident = incident;
    group->last_ms = MAX(group->last_ms, event->clock_ms);
    group->server_bytes = MAX(group->server_bytes, event->server_bytes);
    group->query_bytes = MAX(group->query_bytes, event->query_bytes);
}

/* Nothing ties an event without a time to another, so it is an incident of its own. */
static void group_events(struct cluster *cluster)
{
    size_t incident = 0;

    vec_sort(&cluster->events, earliest_first);
    VEC_EACH (const struct node_event, event, &cluster->events) {
        incident += !incident || event->clock_ms == NUMBER_NONE ||
                    event->clock_ms > number_add(event[-1].clock_ms, INCIDENT_PAUSE_MS);
        add_event(&cluster->incidents, incident, event, incident);
        add_event(&cluster->by_node, event->node, event, incident);
        add_event(&cluster->findings,
                  hash_str(hash_str(0, str_of(event->failure)), str_of(event->consumer)), event,
                  incident);
    }
}

static struct cell time_cell(int64_t clock_ms, struct source *out)
{
    return cell_text(
        clock_ms == NUMBER_NONE ? NULL : source_text(out, str_of(log_time_text(clock_ms).text)));
}

/* A single node needs no naming. */
static struct cell node_count_cell(const struct cluster *cluster, const struct event_group *group)
{
    return cell_whole(cluster->nodes.texts.count > 1 ? (int64_t)group->nodes.count : NUMBER_NONE);
}

/* In the order in which they joined, so that an incident starts with the node that failed first. */
static struct cell node_names_cell(const struct cluster *cluster, const struct event_group *group,
                                   struct source *out)
{
    size_t count = group->nodes.count,
           named = count > MOST_NAMED_NODES ? MOST_NAMED_NODES - 1 : count;
    struct buf text = {0};

    for (size_t i = 0; cluster->nodes.texts.count > 1 && i < named; i++)
        buf_printf(&text, "%s%s", i ? ", " : "", cluster->nodes.texts.items[group->nodes.items[i]]);
    if (named < count)
        buf_printf(&text, " and %zu more", count - named);

    struct cell cell = cell_text(source_text(out, buf_str(&text)));
    buf_release(&text);
    return cell;
}

#define NODE_CELLS(group) node_count_cell(cluster, group), node_names_cell(cluster, group, out)

static void add_incidents(const struct cluster *cluster, struct source *out)
{
    struct table *table = source_table(out, &incident_table, NULL);

    VEC_EACH (const struct event_group, incident, &cluster->incidents.list) {
        double ms = (double)incident->last_ms - (double)incident->first_ms;

        TABLE_ROW(table, cell_whole(incident->first_ms), cell_text(incident->fullest->consumer),
                  cell_whole(incident->events), NODE_CELLS(incident),
                  incident->events > 1 ? cell_real(ms / 1000) : (struct cell){0},
                  cell_text(incident->fullest->failure), cell_whole(incident->server_bytes),
                  cell_text(incident->fullest->grew_most));
    }
}

/* On a tie, the first to fail. */
static int most_events_first(const void *left, const void *right)
{
    const struct event_group *a = left, *b = right;

    return a->events != b->events ? COMPARE(b->events, a->events) : COMPARE(a->order, b->order);
}

static int most_memory_first(const void *left, const void *right)
{
    const struct event_group *a = left, *b = right;
    int order = COMPARE(b->query_bytes, a->query_bytes);

    return order ? order : most_events_first(a, b);
}

static void add_nodes(struct cluster *cluster, struct source *out)
{
    struct table *table = source_table(out, &node_table, NULL);

    vec_sort(&cluster->by_node.list, most_events_first);
    VEC_EACH (const struct event_group, node, &cluster->by_node.list)
        TABLE_ROW(table, cell_text(cluster->nodes.texts.items[node->fullest->node]),
                  cell_whole(node->events), cell_whole(node->incidents),
                  time_cell(node->first_ms, out), time_cell(node->last_ms, out),
                  cell_whole(node->server_bytes), cell_whole(node->query_bytes));
}

static void add_findings(struct cluster *cluster, struct source *out)
{
    struct table *table = source_table(out, &finding_table, NULL);

    vec_sort(&cluster->findings.list, most_events_first);
    VEC_EACH (const struct event_group, finding, &cluster->findings.list)
        TABLE_ROW(table, cell_text(finding->fullest->failure),
                  cell_text(finding->fullest->consumer), cell_whole(finding->events),
                  cell_whole(finding->incidents), time_cell(finding->first_ms, out),
                  time_cell(finding->last_ms, out), NODE_CELLS(finding));
}

static void add_queries(struct cluster *cluster, struct source *out)
{
    struct table *table = source_table(out, &query_table, NULL);

    vec_sort(&cluster->queries.list, most_memory_first);
    VEC_EACH (const struct event_group, query, &cluster->queries.list)
        TABLE_ROW(table, cell_text(query->query), cell_whole(query->query_bytes),
                  cell_whole(query->events_led), cell_whole(query->events), NODE_CELLS(query),
                  cell_text(query->query_text));
}

static void release_groups(struct event_groups *groups)
{
    VEC_EACH (struct event_group, group, &groups->list)
        vec_release(&group->nodes);
    vec_release(&groups->list);
    map_release(&groups->index);
    map_release(&groups->members);
}

void cluster_add_tables(const struct run *run, struct source *out)
{
    struct cluster cluster = {0};

    read_logs(&cluster, run, out);
    if (cluster.events.count) {
        shorten_names(&cluster.nodes);
        group_events(&cluster);
        add_incidents(&cluster, out);
        if (cluster.nodes.texts.count > 1)
            add_nodes(&cluster, out);
        add_findings(&cluster, out);
        if (cluster.queries.list.count)
            add_queries(&cluster, out);
    }
    release_groups(&cluster.incidents);
    release_groups(&cluster.by_node);
    release_groups(&cluster.findings);
    release_groups(&cluster.queries);
    vec_release(&cluster.events);
    intern_release(&cluster.nodes);
}
