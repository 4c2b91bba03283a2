#include "analyzers/singlestore/findings.h"

#include "analyzers/singlestore/nodes.h"
#include "base/hash.h"

struct oom_finding {
    struct cause cause; /* Its detail is set when its first event is added. */
    const char *consumer;
};

const struct metric singlestore_metrics[] = {
    [SINGLESTORE_EVENTS] = {"singlestore.oom_events", "OOM events", UNIT_COUNT, COMBINE_SUM,
                            KIND_OOM},
    [SINGLESTORE_PEAK_SERVER] = {"singlestore.peak_server_bytes",
                                 "Highest Total_server_memory of an event", UNIT_BYTES,
                                 COMBINE_MAX},
    [SINGLESTORE_PEAK_QUERY] = {"singlestore.peak_query_bytes",
                                "Highest sum of the queries' memory in an event", UNIT_BYTES,
                                COMBINE_MAX, .is_quiet = true},
    {0},
};

static const struct {
    const char *name, *title, *advice;
} limits[LIMIT_KIND_COUNT] = {
    [LIMIT_UNKNOWN] = {"out of memory", "SingleStore ran out of memory",
                       "Compare the server's memory with maximum_memory and with the host's."},
    [LIMIT_MAXIMUM] = {"maximum_memory", "SingleStore reached maximum_memory",
                       "Make the largest consumer smaller, cap queries with a resource pool, or "
                       "give the node more memory and raise maximum_memory."},
    [LIMIT_TABLES] = {"maximum_table_memory", "SingleStore reached maximum_table_memory",
                      "Delete rows, move rowstore tables to the columnstore, or add memory and "
                      "raise maximum_table_memory."},
    [LIMIT_SYSTEM] = {"refused by the kernel", "SingleStore was refused memory by the kernel",
                      "Set maximum_memory below what the host or container can give, and check "
                      "vm.max_map_count."},
    [LIMIT_POOL] = {"resource pool", "SingleStore reached the memory limit of a resource pool",
                    "Make the pool's queries smaller, run fewer of them at once, or raise its "
                    "MEMORY_PERCENTAGE."},
};

const char *oom_limit_name(enum oom_limit limit)
{
    return limits[limit].name;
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

/*
 * A query that merely ran while tables filled the server is another one on each day. So queries
 * must hold a quarter of the server, or most of its largest allocator, which is then their own.
 */
static bool are_queries_to_blame(const struct event_summary *event)
{
    const struct oom_message *failure = &event->failure;
    int64_t held_bytes = event->server_bytes > 0 ? event->server_bytes
                         : failure->used_bytes   ? failure->used_bytes
                                                 : failure->limit_bytes;

    if (!event->top_query.name || failure->limit == LIMIT_TABLES)
        return false;
    if (str_eq(str_of(event->top_allocator.name), S("Alloc_query_execution")) &&
        event->query_bytes > event->top_allocator.bytes / 2)
        return true;
    return held_bytes > 0 ? event->query_bytes > held_bytes / 4
                          : event->query_bytes >= event->top_allocator.bytes;
}

/* Sets *lead to the words that come before it in a title. */
static str consumer_of(const struct event_summary *event, const char **lead)
{
    if (event->failure.limit == LIMIT_POOL) {
        *lead = ": ";
        return event->failure.pool;
    }
    if (are_queries_to_blame(event)) {
        *lead = "; largest query: ";
        return without_hash(str_of(event->top_query.name));
    }
    *lead = "; largest allocator: ";
    return str_of(event->top_allocator.name);
}

size_t oom_findings_number(struct oom_findings *findings, const struct event_summary *event,
                           struct source *out)
{
    enum oom_limit limit = event->failure.limit;
    const char *lead;
    str consumer = consumer_of(event, &lead);
    uint64_t fingerprint =
        hash_str(hash_int(cause_seed(findings->tool, KIND_OOM, 1), limit), consumer);
    size_t number = map_intern(&findings->index, fingerprint, findings->list.count);

    if (number == findings->list.count) {
        struct cause cause = {findings->tool, KIND_OOM, fingerprint,
                              .advice = limits[limit].advice};

        cause.title = source_format(out, "%s%s%.*s", limits[limit].title, consumer.len ? lead : "",
                                    STR_ARG(consumer));
        vec_push(&findings->list, (struct oom_finding){cause, source_text(out, consumer)});
    }
    return number;
}

const char *oom_findings_consumer(const struct oom_findings *findings, size_t number)
{
    return findings->list.items[number].consumer;
}

static void add_sentence(struct buf *text, const char *subject, const char *verb, int64_t bytes)
{
    if (subject && bytes > 0)
        buf_printf(text, "%s%s %s %s.", text->len ? " " : "", subject, verb,
                   units_bytes(bytes).text);
}

static const char *describe(const struct event_summary *event, struct source *out)
{
    const struct oom_message *failure = &event->failure;
    const char *part = failure->limit == LIMIT_TABLES ? "Tables"
                       : failure->limit == LIMIT_POOL ? "The pool's queries"
                                                      : NULL;
    struct buf text = {0};

    if (event->start.time.is_known)
        buf_printf(&text, "This is the event at %s.",
                   log_time_text(event->start.time.clock_ms).text);
    add_sentence(&text, "The limit", "is", failure->limit_bytes);
    add_sentence(&text, "The request", "was for", failure->requested_bytes);
    add_sentence(&text, "The server", "held",
                 event->server_bytes != NUMBER_NONE || part ? event->server_bytes
                                                            : failure->used_bytes);
    add_sentence(&text, part, "held", failure->used_bytes);
    add_sentence(&text, "Queries", "held", event->query_bytes);
    add_sentence(&text, event->top_query.name, "was the largest query, with",
                 event->top_query.bytes);
    add_sentence(&text, event->top_allocator.name, "was the largest allocator, with",
                 event->top_allocator.bytes);
    add_sentence(&text, event->grew_most.name, "grew most, by", event->grew_most.change_bytes);

    const char *detail = text_clean(&out->arena, buf_str(&text));
    buf_release(&text);
    return detail;
}

static struct measure measure_of(size_t metric, int64_t value)
{
    return value == NUMBER_NONE ? (struct measure){0}
                                : (struct measure){&singlestore_metrics[metric], value};
}

bool oom_findings_add(struct oom_findings *findings, size_t number,
                      const struct event_summary *event, struct source *out)
{
    struct oom_finding *finding = &findings->list.items[number];
    bool is_first = !finding->cause.detail;

    if (is_first)
        finding->cause.detail = describe(event, out);
    source_add(out, &(struct occurrence){
                        finding->cause, event->start.line, .count = 1,
                        .bytes = event->failure.requested_bytes,
                        .observation = node_observation(out, findings->tool),
                        .clock_ms = event->start.time.clock_ms,
                        .adds = {measure_of(SINGLESTORE_EVENTS, 1),
                                 measure_of(SINGLESTORE_PEAK_SERVER, event->server_bytes),
                                 measure_of(SINGLESTORE_PEAK_QUERY, event->query_bytes)}});
    return is_first;
}

void oom_findings_release(struct oom_findings *findings)
{
    vec_release(&findings->list);
    map_release(&findings->index);
}
