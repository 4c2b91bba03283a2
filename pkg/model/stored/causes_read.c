#include "model/stored/causes_read.h"

/* Borrows from the record; the pool cleans and copies it. */
static struct frame frame_of(struct decoder *decoder, const struct json *object)
{
    return (struct frame){
        json_member_text(object, "function").ptr, json_member_text(object, "file").ptr,
        json_member_text(object, "module").ptr, decode_whole(decoder, json_member(object, "line"))};
}

static struct stack keep_stack(struct causes_reader *reader, const struct json *object)
{
    struct decoder *decoder = &reader->decoder;
    VEC(struct frame) frames = {0};

    JSON_EACH (item, decode_array(decoder, decode_need(decoder, object, "frames")))
        vec_push(&frames, frame_of(decoder, item));

    struct stack stack =
        cause_pool_keep_stack(reader->pool, (struct stack){json_member_text(object, "title").ptr,
                                                           frames.items, frames.count});
    vec_release(&frames);
    return stack;
}

bool causes_take_stack(void *context, const struct json *object)
{
    struct causes_reader *reader = context;
    int64_t id = decode_count(context, json_member(object, "id"));

    if (id) {
        map_put(&reader->stack_by_id, (uint64_t)id, reader->stacks.count);
        vec_push(&reader->stacks, keep_stack(reader, object));
    }
    return !reader->decoder.has_failed;
}

struct stack causes_stack(struct causes_reader *reader, const struct json *value)
{
    int64_t id = decode_count(&reader->decoder, value);
    size_t index = map_get(&reader->stack_by_id, (uint64_t)id);

    if (index != MAP_ABSENT)
        return (struct stack){NULL, reader->stacks.items[index].frames,
                              reader->stacks.items[index].frame_count};
    if (id)
        decode_fail(&reader->decoder, "it lacks the stack %lld", (long long)id);
    return (struct stack){0};
}

bool causes_take_detail(void *context, const struct json *value)
{
    struct causes_reader *reader = context;

    vec_push(&reader->details, decode_text(context, value));
    return !reader->decoder.has_failed;
}

static struct cause cause_without_stacks(struct decoder *decoder, const struct json *object)
{
    struct cause cause = decode_cause_name(decoder, object);

    cause.is_coarse = decode_flag(json_member(object, "coarse"));
    cause.advice = json_member_text(object, "advice").ptr;
    cause.detail = json_member_text(object, "detail").ptr;
    cause.blame = frame_of(decoder, json_member(object, "blame"));
    return cause;
}

bool causes_take_cause(void *context, const struct json *object)
{
    struct causes_reader *reader = context;
    struct listed_cause listed = {cause_without_stacks(context, object)};
    const struct json *list = decode_array(context, json_member(object, "stacks"));
    VEC(struct stack) stacks = {0};

    for (const struct json *item = json_first(list); item && item->next; item = item->next->next) {
        vec_push(&stacks, causes_stack(reader, item->next));
        vec_last(&stacks)->title = item->text.ptr;
    }
    JSON_EACH (item, decode_array(context, json_member(object, "adds"))) {
        if (listed.metric_count == OCCURRENCE_MEASURES)
            decode_fail(context, "an occurrence adds to too many metrics");
        else
            listed.metrics[listed.metric_count++] = decode_metric(context, item->text);
    }
    listed.cause.callers = causes_stack(reader, json_member(object, "callers"));
    listed.cause.is_indirect = decode_flag(json_member(object, "indirect"));
    listed.cause.is_stack_cut = decode_flag(json_member(object, "stack_cut"));
    listed.cause.stacks = stacks.items;
    listed.cause.stack_count = stacks.count;
    listed.hash = cause_hash(&listed.cause);
    if (!reader->decoder.has_failed) {
        listed.cause = *cause_pool_keep(reader->pool, &listed.cause, listed.hash);
        vec_push(&reader->causes, listed);
    }
    vec_release(&stacks);
    return !reader->decoder.has_failed;
}

static const struct json *take_column(const struct json **column)
{
    const struct json *value = *column;

    *column = value ? value->next : NULL;
    return value;
}

static const struct kill_report *kill_of(struct decoder *decoder, const struct json *object)
{
    if (!object)
        return NULL;

    struct kill_report *kill = arena_new(decoder->arena, struct kill_report, 1);
    JSON_EACH (key, decode_array(decoder, json_member(object, "keys"))) {
        if (kill->key_count < MOST_KILL_KEYS)
            kill->keys[kill->key_count++] = decode_hash(decoder, key);
    }
    kill->sure_count = decode_index(decoder, json_member(object, "sure"), kill->key_count);
    kill->witness = decode_index(decoder, json_member(object, "witness"), MOST_KILL_WITNESSES - 1);
    kill->earliest_ms = decode_whole(decoder, json_member(object, "earliest_ms"));
    kill->latest_ms = decode_whole(decoder, json_member(object, "latest_ms"));
    return kill;
}

static struct occurrence_extras extras_of(struct decoder *decoder, const struct json *object)
{
    struct occurrence_extras extras;

    extras.identity = decode_hash(decoder, json_member(object, "identity"));
    extras.rank = decode_whole(decoder, json_member(object, "rank"));
    extras.superseded_by = decode_hash(decoder, json_member(object, "superseded_by"));
    extras.bytes_per_step = decode_count(decoder, json_member(object, "bytes_per_step"));
    extras.rate_noise = decode_count(decoder, json_member(object, "rate_noise"));
    extras.first_ms = decode_count(decoder, json_member(object, "first_ms"));
    extras.last_ms = decode_count(decoder, json_member(object, "last_ms"));
    extras.kill = kill_of(decoder, json_member(object, "kill"));
    return extras;
}

static void add_row(struct causes_reader *reader, const struct json *row, struct source *source)
{
    enum { FIXED_COLUMNS = 8 };
    struct decoder *decoder = &reader->decoder;
    const struct json *next = row->first;
    size_t cause_number = decode_index(decoder, take_column(&next), reader->causes.count);
    size_t detail = decode_index(decoder, take_column(&next), reader->details.count);
    const struct listed_cause *listed =
        cause_number ? &reader->causes.items[cause_number - 1] : NULL;

    if (!listed || row->count < FIXED_COLUMNS + listed->metric_count) {
        decode_fail(decoder, "an occurrence lacks its cause or a column");
        return;
    }

    struct stored_occurrence stored = {.add_count = (uint32_t)listed->metric_count};
    struct cause cause = listed->cause;
    cause.detail = detail ? reader->details.items[detail - 1] : NULL;
    stored.cause = cause_pool_keep(source->causes, &cause, listed->hash);
    stored.line = decode_count(decoder, take_column(&next));
    stored.count = decode_count(decoder, take_column(&next));
    stored.bytes = decode_count(decoder, take_column(&next));
    stored.process = decode_whole(decoder, take_column(&next));
    stored.test = decode_test(decoder, source, take_column(&next));

    size_t observation = decode_index(decoder, take_column(&next), source->observations.count);
    stored.observation = observation ? source->observations.items[observation - 1] : NULL;
    stored.adds = arena_new(decoder->arena, struct measure, stored.add_count);
    for (size_t i = 0; i < stored.add_count; i++)
        stored.adds[i] = (struct measure){
            listed->metrics[i], decode_value(decoder, listed->metrics[i], take_column(&next))};
    stored.extras = next ? extras_keep(decoder->arena, extras_of(decoder, next)) : &no_extras;
    stored.is_fatal = next && decode_flag(json_member(next, "fatal"));
    source_saw(source, cause.tool);
    vec_push(&source->occurrences, stored);
}

/* Version 1 wrote the whole cause into each occurrence. */
static void add_version_1_occurrence(struct causes_reader *reader, const struct json *object,
                                     struct source *source)
{
    struct decoder *decoder = &reader->decoder;
    struct occurrence occurrence = {cause_without_stacks(decoder, object)};
    struct amount amount = decode_amount(decoder, object);
    VEC(struct stack) stacks = {0};
    size_t add_count = 0;

    JSON_EACH (item, decode_array(decoder, json_member(object, "stacks")))
        vec_push(&stacks, keep_stack(reader, item));
    JSON_EACH (member, decode_need(decoder, object, "adds")) {
        if (add_count == OCCURRENCE_MEASURES)
            decode_fail(decoder, "an occurrence adds to too many metrics");
        else
            occurrence.adds[add_count++] = decode_measure(decoder, member);
    }
    occurrence.cause.stacks = stacks.items;
    occurrence.cause.stack_count = stacks.count;
    occurrence.count = amount.count;
    occurrence.bytes = amount.bytes;
    occurrence.line = decode_count(decoder, json_member(object, "line"));
    occurrence.process = (int64_t)decode_hash(decoder, json_member(object, "process"));
    occurrence.identity = decode_hash(decoder, json_member(object, "identity"));
    occurrence.rank = decode_whole(decoder, json_member(object, "rank"));
    occurrence.superseded_by = decode_hash(decoder, json_member(object, "hearsay"));
    if (!decoder->has_failed)
        source_add(source, &occurrence);
    vec_release(&stacks);
}

void causes_add_occurrence(struct causes_reader *reader, const struct json *item,
                           struct source *source)
{
    (reader->decoder.version == 1 ? add_version_1_occurrence : add_row)(reader, item, source);
}

void causes_reader_release(struct causes_reader *reader)
{
    vec_release(&reader->stacks);
    map_release(&reader->stack_by_id);
    vec_release(&reader->details);
    vec_release(&reader->causes);
    decoder_release(&reader->decoder);
}
