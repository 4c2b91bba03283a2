#include "model/stored/decode.h"

#include <stdio.h>

#include "model/results.h"

void decode_fail(struct decoder *decoder, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (!decoder->has_failed)
        vsnprintf(decoder->err->message, sizeof decoder->err->message, format, args);
    va_end(args);
    decoder->has_failed = true;
}

static void fail_as_foreign(struct decoder *decoder)
{
    decoder->has_failed = false;
    decode_fail(decoder, "it is neither a results.json nor a baseline of memgate");
}

bool decode_format(void *context, const struct json *value)
{
    struct decoder *decoder = context;

    if (str_eq(value->text, S(RESULTS_FORMAT)))
        decoder->file = FILE_RESULTS;
    else if (str_eq(value->text, S(BASELINE_FORMAT)))
        decoder->file = FILE_BASELINE;
    else
        fail_as_foreign(decoder);
    return !decoder->has_failed;
}

bool decode_version(void *context, const struct json *value)
{
    struct decoder *decoder = context;

    if (!json_whole(value, &decoder->version) || decoder->version < 1)
        fail_as_foreign(decoder);
    else if (decoder->version > RESULTS_VERSION && decoder->file)
        decode_fail(
            decoder,
            "its format version %lld is newer than this memgate reads (%d); upgrade memgate",
            (long long)decoder->version, RESULTS_VERSION);
    return !decoder->has_failed;
}

bool decode_file(struct decoder *decoder, const struct json_route *routes, str text)
{
    str_take(&text, S("\xEF\xBB\xBF"));
    if (!json_stream_read(routes, decoder, text, decoder->err))
        return false;
    if (!decoder->file || !decoder->version)
        fail_as_foreign(decoder);
    return !decoder->has_failed;
}

void decoder_release(struct decoder *decoder)
{
    intern_release(&decoder->names);
}

const struct json *decode_need(struct decoder *decoder, const struct json *object, const char *key)
{
    const struct json *member = json_member(object, key);

    if (!member || member->kind == JSON_IS_NULL)
        decode_fail(decoder, "a record has no \"%s\"", key);
    return member;
}

static void fail_on(struct decoder *decoder, const struct json *value, const char *wanted)
{
    if (value->key.len)
        decode_fail(decoder, "\"%.80s\" must be %s", value->key.ptr, wanted);
    else
        decode_fail(decoder, "an item of a list must be %s", wanted);
}

const struct json *decode_array(struct decoder *decoder, const struct json *value)
{
    if (!value || value->kind == JSON_IS_ARRAY)
        return value;
    fail_on(decoder, value, "a list");
    return NULL;
}

static bool is_text(struct decoder *decoder, const struct json *value)
{
    if (value && value->kind != JSON_IS_TEXT && value->kind != JSON_IS_NULL)
        fail_on(decoder, value, "a text");
    return value && value->kind == JSON_IS_TEXT;
}

const char *decode_text(struct decoder *decoder, const struct json *value)
{
    return is_text(decoder, value) ? text_clean(decoder->arena, value->text) : NULL;
}

const char *decode_name(struct decoder *decoder, const struct json *value)
{
    if (!is_text(decoder, value))
        return NULL;
    return value->text.len ? intern_text(&decoder->names, decoder->arena, value->text) : "";
}

int64_t decode_whole(struct decoder *decoder, const struct json *value)
{
    int64_t number = 0;

    if (!value || json_whole(value, &number))
        return number;
    fail_on(decoder, value, "a whole number");
    return 0;
}

int64_t decode_count(struct decoder *decoder, const struct json *value)
{
    int64_t number = decode_whole(decoder, value);

    if (number < 0)
        fail_on(decoder, value, "a whole number from 0");
    return MAX(number, 0);
}

size_t decode_index(struct decoder *decoder, const struct json *value, size_t most)
{
    uint64_t number = (uint64_t)decode_count(decoder, value);

    if (number <= most)
        return (size_t)number;
    decode_fail(decoder, "the number %llu refers to nothing", (unsigned long long)number);
    return 0;
}

bool decode_flag(const struct json *value)
{
    return value && value->kind == JSON_IS_FLAG && value->text.len;
}

uint64_t decode_hash(struct decoder *decoder, const struct json *value)
{
    uint64_t hash = 0;

    if (!is_text(decoder, value))
        return 0;

    str digits = value->text;
    if (!number_take_hex(&digits, &hash) || digits.len)
        decode_fail(decoder, "'%.40s' is not a hash", value->text.ptr);
    return hash;
}

static void fail_on_unknown(struct decoder *decoder, str name)
{
    decode_fail(decoder, "'%.*s' is unknown; if a later memgate wrote the file, upgrade",
                STR_ARG(str_head(name, 80)));
}

int decode_choice(struct decoder *decoder, const struct json *value, const char *const *names,
                  size_t count)
{
    for (size_t i = 0; value && i < count; i++) {
        if (str_eq(value->text, str_of(names[i])))
            return (int)i;
    }
    if (value)
        fail_on_unknown(decoder, value->text);
    return 0;
}

const struct tool *decode_tool(struct decoder *decoder, const struct json *value)
{
    str name = value ? value->text : S("");
    const struct tool *tool = catalog_tool(decoder->catalog, name);

    if (!tool)
        fail_on_unknown(decoder, name);
    return tool ? tool : decoder->catalog->tools[0];
}

const struct metric *decode_metric(struct decoder *decoder, str name)
{
    const struct metric *metric = catalog_metric(decoder->catalog, name);

    if (!metric)
        fail_on_unknown(decoder, name);
    return metric ? metric : run_metrics;
}

int64_t decode_value(struct decoder *decoder, const struct metric *metric, const struct json *value)
{
    int64_t whole = -1;
    double percent;

    if (!value || value->kind == JSON_IS_NULL)
        return NUMBER_NONE;

    str digits = value->kind == JSON_IS_NUMBER ? value->text : (str){0};
    if (metric->unit == UNIT_PERCENT && number_take_real(&digits, &percent) && !digits.len)
        whole = number_round(percent * PERCENT_SCALE);
    else if (!json_whole(value, &whole))
        whole = -1;
    if (whole < 0)
        decode_fail(decoder, "%s has no valid value", metric->name);
    return MAX(whole, 0);
}

struct measure decode_measure(struct decoder *decoder, const struct json *member)
{
    const struct metric *metric = decode_metric(decoder, member->key);
    int64_t value = decode_value(decoder, metric, member);

    if (value == NUMBER_NONE)
        decode_fail(decoder, "%s has no valid value", metric->name);
    return (struct measure){metric, MAX(value, 0)};
}

const struct measure *decode_measures(struct decoder *decoder, const struct json *object,
                                      size_t *count)
{
    struct measure *measures =
        arena_new(decoder->arena, struct measure, object ? object->count : 0);

    *count = 0;
    if (object && object->kind != JSON_IS_OBJECT)
        fail_on(decoder, object, "a set of metrics");
    JSON_EACH (member, object)
        measures[(*count)++] = decode_measure(decoder, member);
    return measures;
}

struct amount decode_amount(struct decoder *decoder, const struct json *object)
{
    struct amount amount = {decode_count(decoder, decode_need(decoder, object, "count"))};

    amount.bytes = decode_count(decoder, decode_need(decoder, object, "bytes"));
    amount.bytes_per_step = decode_count(decoder, json_member(object, "bytes_per_step"));
    amount.rate_noise = decode_count(decoder, json_member(object, "rate_noise"));
    amount.later_runs = decode_count(decoder, json_member(object, "later_runs"));
    return amount;
}

static struct stack decode_top(struct decoder *decoder, const struct json *list)
{
    size_t count = list ? MIN(list->count / 2, MOST_TOP_FRAMES) : 0;
    struct frame *frames = arena_new(decoder->arena, struct frame, count);
    const struct json *item = json_first(list);

    for (size_t i = 0; i < count; i++, item = item->next->next) {
        frames[i].function = decode_name(decoder, item);
        frames[i].file = decode_name(decoder, item->next);
    }
    return (struct stack){NULL, frames, count};
}

struct cause decode_cause_name(struct decoder *decoder, const struct json *object)
{
    struct cause cause = {0};

    cause.fingerprint = decode_hash(decoder, decode_need(decoder, object, "fingerprint"));
    cause.title = decode_text(decoder, decode_need(decoder, object, "title"));
    cause.tool = decode_tool(decoder, decode_need(decoder, object, "analyzer"));
    cause.kind = (enum finding_kind)decode_choice(decoder, decode_need(decoder, object, "kind"),
                                                  finding_kind_names, KIND_COUNT);
    if (json_member(object, "found_by"))
        cause.found_by = decode_tool(decoder, json_member(object, "found_by"));
    cause.site = decode_hash(decoder, json_member(object, "site"));
    cause.sort = decode_hash(decoder, json_member(object, "sort"));
    cause.top = decode_top(decoder, decode_array(decoder, json_member(object, "top")));
    return cause;
}

struct command_name decode_command_name(struct decoder *decoder, struct command_name stored)
{
    str program = program_without_build_hash(str_of(stored.program)), rest = str_of(stored.name);

    if (program.len == str_of(stored.program).len || !str_take(&rest, str_of(stored.program)))
        return stored;
    return (struct command_name){
        text_clean(decoder->arena, program),
        text_format(decoder->arena, "%.*s%.*s", STR_ARG(program), STR_ARG(rest))};
}

const struct test_try *decode_test(struct decoder *decoder, const struct source *source,
                                   const struct json *value)
{
    size_t number = decode_index(decoder, value, source->tests.count);

    return number ? source->tests.items[number - 1] : NULL;
}
