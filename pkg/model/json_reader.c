#include "model/json_reader.h"

#include "model/results.h"

static str skip_space(str text)
{
    while (text.len && (char_is_blank(*text.ptr) || *text.ptr == '\n' || *text.ptr == '\r'))
        text = str_skip(text, 1);
    return text;
}

static bool take_mark(str *text, str mark)
{
    *text = skip_space(*text);
    return str_take(text, mark);
}

/* The offset of the quote that closes the string which opens at `at`, or the length. */
static size_t string_end(str text, size_t at)
{
    for (;;) {
        const char *quote = memchr(text.ptr + at + 1, '"', text.len - at - 1);
        size_t backslashes = 0;

        if (!quote)
            return text.len;
        at = (size_t)(quote - text.ptr);
        while (text.ptr[at - 1 - backslashes] == '\\')
            backslashes++;
        if (backslashes % 2 == 0)
            return at;
    }
}

/* Takes all up to the comma, colon or bracket that follows a value. Empty if none does. */
static str take_value(str *text)
{
    str rest = skip_space(*text);
    size_t depth = 0;

    for (size_t at = 0; at < rest.len; at++) {
        char c = rest.ptr[at];

        if (c == '"') {
            at = string_end(rest, at);
        } else if (c == '{' || c == '[') {
            depth++;
        } else if (depth) {
            depth -= c == '}' || c == ']';
        } else if (c == '}' || c == ']' || c == ',' || c == ':') {
            *text = str_skip(rest, at);
            return str_head(rest, at);
        }
    }
    return (str){0};
}

static bool malformed(struct json_reader *reader)
{
    return error_set(reader->err, "it is not a whole JSON file from memgate");
}

bool json_find_members(struct json_reader *reader, str object, struct json_member *members,
                       size_t count)
{
    str_take(&object, S("\xEF\xBB\xBF"));
    if (!take_mark(&object, S("{")))
        return malformed(reader);
    for (bool more = !str_starts(skip_space(object), S("}")); more;
         more = take_mark(&object, S(","))) {
        str key = take_value(&object);
        str value = take_mark(&object, S(":")) ? take_value(&object) : (str){0};

        if (!value.len || !str_take(&key, S("\"")))
            return malformed(reader);
        key = str_take_field(&key, '"');
        for (size_t i = 0; i < count; i++) {
            if (str_eq(key, str_of(members[i].key)))
                members[i].text = value;
        }
    }
    return (take_mark(&object, S("}")) && !skip_space(object).len) || malformed(reader);
}

static bool lacks(struct json_reader *reader, const struct json_member *member)
{
    return error_set(reader->err, "it has no \"%s\"", member->key);
}

json_t *json_parse(struct json_reader *reader, const struct json_member *member)
{
    json_error_t error;

    if (!member->text.len) {
        lacks(reader, member);
        return NULL;
    }
    json_t *value = json_loadb(member->text.ptr, member->text.len, JSON_DECODE_ANY, &error);
    if (!value)
        error_set(reader->err, "bad JSON in \"%s\": %s", member->key, error.text);
    return value;
}

bool json_each_text(struct json_reader *reader, const struct json_member *array, bool optional,
                    bool (*take)(struct json_reader *reader, str item, void *context),
                    void *context)
{
    str rest = array->text;

    if (!rest.len)
        return optional || lacks(reader, array);
    if (!take_mark(&rest, S("[")))
        return error_set(reader->err, "\"%s\" is not a list", array->key);
    for (bool more = !str_starts(skip_space(rest), S("]")); more; more = take_mark(&rest, S(","))) {
        str item = take_value(&rest);

        if (!item.len)
            return malformed(reader);
        if (!take(reader, item, context))
            return error_prefix(reader->err, "in \"%s\"", array->key);
    }
    return (take_mark(&rest, S("]")) && !skip_space(rest).len) || malformed(reader);
}

struct parsed_taker {
    bool (*take)(struct json_reader *reader, json_t *item, void *context);
    void *context;
};

static bool take_parsed(struct json_reader *reader, str text, void *context)
{
    const struct parsed_taker *taker = context;
    json_t *item = json_parse(reader, &(struct json_member){"an item", text});
    bool ok = item && taker->take(reader, item, taker->context);

    json_decref(item);
    return ok;
}

bool json_each(struct json_reader *reader, const struct json_member *array, bool optional,
               bool (*take)(struct json_reader *reader, json_t *item, void *context), void *context)
{
    return json_each_text(reader, array, optional, take_parsed,
                          &(struct parsed_taker){take, context});
}

bool json_check_format(struct json_reader *reader, const struct json_member *format,
                       const struct json_member *version, bool *is_results)
{
    str digits = version->text;
    int64_t number = 0;

    *is_results = str_starts(format->text, S("\"" RESULTS_FORMAT "\""));
    if (!(*is_results || str_starts(format->text, S("\"" BASELINE_FORMAT "\""))) ||
        !number_take(&digits, &number) || skip_space(digits).len || !number)
        return error_set(reader->err, "it is neither a results.json nor a baseline of memgate");
    if (number > RESULTS_VERSION)
        return error_set(reader->err,
                         "its format version %lld is newer than this memgate reads (%d); upgrade "
                         "memgate",
                         (long long)number, RESULTS_VERSION);
    return true;
}

bool json_take(struct json_reader *reader, json_t *value, const char *format, ...)
{
    json_error_t error;
    va_list args;

    va_start(args, format);
    int result = json_vunpack_ex(value, &error, 0, format, args);
    va_end(args);
    return result == 0 || error_set(reader->err, "%s", error.text);
}

const char *json_keep_text(struct json_reader *reader, const char *text)
{
    return text ? text_clean(reader->arena, str_of(text)) : NULL;
}

bool json_take_hash(struct json_reader *reader, const char *text, uint64_t *hash)
{
    str digits = str_of(text);

    *hash = 0;
    return !text || (number_take_hex(&digits, hash) && !digits.len) ||
           error_set(reader->err, "'%.40s' is not a hash", text);
}

static bool unknown(struct json_reader *reader, const char *name)
{
    return error_set(reader->err, "'%.80s' is unknown; if a later memgate wrote the file, upgrade",
                     name ? name : "null");
}

int json_take_name(struct json_reader *reader, const char *text, const char *const *names,
                   size_t count)
{
    for (size_t i = 0; text && i < count; i++) {
        if (!strcmp(text, names[i]))
            return (int)i;
    }
    unknown(reader, text);
    return -1;
}

const struct tool *json_take_tool(struct json_reader *reader, const char *name)
{
    const struct tool *tool = catalog_tool(reader->catalog, str_of(name));

    if (!tool)
        unknown(reader, name);
    return tool;
}

bool json_take_measure(struct json_reader *reader, const char *name, json_t *value,
                       struct measure *measure)
{
    measure->metric = catalog_metric(reader->catalog, str_of(name));
    if (!measure->metric)
        return unknown(reader, name);

    bool is_percent = measure->metric->unit == UNIT_PERCENT;
    if (!(is_percent ? json_is_number(value) : json_is_integer(value)) ||
        json_number_value(value) < 0)
        return error_set(reader->err, "%s has no valid value", name);
    measure->value = is_percent ? number_round(json_number_value(value) * PERCENT_SCALE)
                                : json_integer_value(value);
    return true;
}

bool json_take_measures(struct json_reader *reader, json_t *object, const struct measure **measures,
                        size_t *count)
{
    struct measure *items = arena_new(reader->arena, struct measure, json_object_size(object));

    *measures = items;
    *count = 0;
    if (!json_is_object(object))
        return error_set(reader->err, "a set of metrics is missing");
    for (void *it = json_object_iter(object); it; it = json_object_iter_next(object, it)) {
        if (!json_take_measure(reader, json_object_iter_key(it), json_object_iter_value(it),
                               &items[(*count)++]))
            return false;
    }
    return true;
}

bool json_take_amount(struct json_reader *reader, json_t *object, struct amount *amount)
{
    json_t *count = json_object_get(object, "count"), *bytes = json_object_get(object, "bytes");

    *amount = (struct amount){json_integer_value(count), json_integer_value(bytes)};
    return (json_is_integer(count) && json_is_integer(bytes) && amount->count >= 0 &&
            amount->bytes >= 0) ||
           error_set(reader->err, "\"count\" and \"bytes\" must be whole numbers from 0");
}

static const char *text_at(json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

bool json_take_cause_name(struct json_reader *reader, json_t *object, struct cause *cause)
{
    const char *fingerprint = text_at(object, "fingerprint");

    cause->title = text_at(object, "title");
    if (!fingerprint || !cause->title)
        return error_set(reader->err, "a finding has no \"fingerprint\" or no \"title\"");

    int kind = json_take_name(reader, text_at(object, "kind"), finding_kind_names, KIND_COUNT);
    cause->kind = (enum finding_kind)MAX(kind, 0);
    cause->tool = json_take_tool(reader, text_at(object, "analyzer"));
    return kind >= 0 && cause->tool && json_take_hash(reader, fingerprint, &cause->fingerprint) &&
           json_take_hash(reader, text_at(object, "site"), &cause->site);
}
