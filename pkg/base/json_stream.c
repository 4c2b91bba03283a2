#include "base/json_stream.h"

#include <yajl/yajl_parse.h>

#include "base/arena.h"
#include "base/buf.h"
#include "base/number.h"

enum { DEEPEST = 256 };

struct open_value {
    struct json *value, *last;
};

struct json_stream {
    yajl_handle parser;
    const struct json_route *routes;
    void *context;
    bool has_failed, is_too_deep;

    size_t stalled_bytes; /* Parsed since the last piece in which a token ended. */
    struct buf held;

    /* The containers that lead to a route. */
    struct buf path;
    VEC(size_t) path_ends;
    const struct json_route *route; /* That of `path`, or NULL. */
    bool leads_on;                  /* Some route starts with `path`. */
    size_t skipped_depth;

    /* The record that is being built. */
    struct arena arena;
    VEC(struct open_value) open;
    str key;
};

const struct json *json_member(const struct json *object, const char *key)
{
    str wanted = str_of(key);

    JSON_EACH (member, object) {
        if (str_eq(member->key, wanted))
            return member;
    }
    return NULL;
}

str json_member_text(const struct json *object, const char *key)
{
    const struct json *member = json_member(object, key);

    return member && member->kind == JSON_IS_TEXT ? member->text : (str){0};
}

bool json_whole(const struct json *value, int64_t *number)
{
    str digits = value && value->kind == JSON_IS_NUMBER ? value->text : (str){0};

    return number_take_signed(&digits, number) && !digits.len;
}

static void find_route(struct json_stream *stream)
{
    str path = buf_str(&stream->path);

    stream->route = NULL;
    stream->leads_on = false;
    for (const struct json_route *route = stream->routes; route->path; route++) {
        size_t same = 0;

        while (same < path.len && route->path[same] && route->path[same] == path.ptr[same])
            same++;
        if (same < path.len)
            continue;
        if (!route->path[same])
            stream->route = route;
        else
            stream->leads_on |= !same || route->path[same] == '.' || route->path[same] == '[';
    }
}

/* Of a record, which the path holds; empty in an array. */
static str last_key(struct json_stream *stream)
{
    str key = str_skip(str_of(buf_cstr(&stream->path)), *vec_last(&stream->path_ends));

    str_take(&key, S("."));
    return str_eq(key, S("[]")) ? (str){0} : key;
}

static struct json *add_value(struct json_stream *stream, enum json_kind kind, str text)
{
    struct json *value = arena_new(&stream->arena, struct json, 1);

    value->kind = kind;
    value->key = stream->key;
    if (!stream->open.count && stream->path_ends.count)
        value->key = last_key(stream);
    value->text = text.ptr ? arena_str(&stream->arena, text) : text;
    stream->key = (str){0};
    if (stream->open.count) {
        struct open_value *outer = vec_last(&stream->open);

        *(outer->last ? &outer->last->next : &outer->value->first) = value;
        outer->last = value;
        outer->value->count++;
    }
    return value;
}

static int hand_over(struct json_stream *stream, const struct json *record)
{
    bool ok = stream->route->take(stream->context, record);

    arena_clear(&stream->arena);
    return ok;
}

static int on_scalar(struct json_stream *stream, enum json_kind kind, str text)
{
    stream->stalled_bytes = 0;
    if (stream->skipped_depth || !stream->route)
        return true;

    const struct json *value = add_value(stream, kind, text);
    return stream->open.count || hand_over(stream, value);
}

static int on_null(void *stream)
{
    return on_scalar(stream, JSON_IS_NULL, (str){0});
}

static int on_flag(void *stream, int is_set)
{
    return on_scalar(stream, JSON_IS_FLAG, is_set ? S("true") : (str){0});
}

static int on_number(void *stream, const char *digits, size_t length)
{
    return on_scalar(stream, JSON_IS_NUMBER, (str){digits, length});
}

static int on_text(void *stream, const unsigned char *text, size_t length)
{
    return on_scalar(stream, JSON_IS_TEXT, (str){(const char *)text, length});
}

static int on_key(void *context, const unsigned char *bytes, size_t length)
{
    struct json_stream *stream = context;
    str key = {(const char *)bytes, length};

    stream->stalled_bytes = 0;
    if (stream->open.count) {
        stream->key = arena_str(&stream->arena, key);
    } else if (!stream->skipped_depth) {
        stream->path.len = *vec_last(&stream->path_ends);
        buf_add(&stream->path, stream->path.len ? S(".") : S(""));
        buf_add(&stream->path, key);
        find_route(stream);
    }
    return true;
}

static int on_open(struct json_stream *stream, enum json_kind kind)
{
    stream->stalled_bytes = 0;
    if (stream->skipped_depth || !(stream->route || stream->leads_on)) {
        stream->skipped_depth++;
    } else if (stream->route) {
        struct json *value = add_value(stream, kind, (str){0});

        vec_push(&stream->open, (struct open_value){value});
    } else {
        vec_push(&stream->path_ends, stream->path.len);
        buf_add(&stream->path, kind == JSON_IS_ARRAY ? S("[]") : S(""));
        find_route(stream);
    }
    stream->is_too_deep =
        stream->skipped_depth + stream->open.count + stream->path_ends.count > DEEPEST;
    return !stream->is_too_deep;
}

static int on_object(void *stream)
{
    return on_open(stream, JSON_IS_OBJECT);
}

static int on_array(void *stream)
{
    return on_open(stream, JSON_IS_ARRAY);
}

static int on_close(void *context)
{
    struct json_stream *stream = context;

    stream->stalled_bytes = 0;
    if (stream->skipped_depth) {
        stream->skipped_depth--;
    } else if (stream->open.count) {
        return --stream->open.count || hand_over(stream, stream->open.items->value);
    } else {
        stream->path.len = stream->path_ends.items[--stream->path_ends.count];
        find_route(stream);
    }
    return true;
}

struct json_stream *json_stream_open(const struct json_route *routes, void *context,
                                     enum json_extent extent)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_flag,
        .yajl_number = on_number,
        .yajl_string = on_text,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    struct json_stream *stream = alloc_zeroed(1, sizeof *stream);

    stream->parser = alloc_checked(yajl_alloc(&callbacks, NULL, stream));
    stream->routes = routes;
    stream->context = context;
    /* Text is cleaned as it enters the model. */
    yajl_config(stream->parser, yajl_dont_validate_strings, 1);
    yajl_config(stream->parser, yajl_allow_multiple_values, extent == JSON_MANY_VALUES);
    find_route(stream);
    return stream;
}

static bool check_status(struct json_stream *stream, yajl_status status, struct error *err)
{
    if (status == yajl_status_error) {
        unsigned char *words = yajl_get_error(stream->parser, 0, NULL, 0);
        str reason = str_of((const char *)words);

        str_cut(reason, S("error: "), NULL, &reason);
        reason = str_take_field(&reason, '\n');
        str_take_suffix(&reason, S("."));
        error_set(err, "it is not whole, valid JSON (%.*s)", STR_ARG(reason));
        yajl_free_error(stream->parser, words);
    } else if (stream->is_too_deep) {
        error_set(err, "its JSON is nested deeper than %d", DEEPEST);
    }
    stream->has_failed = status != yajl_status_ok;
    return !stream->has_failed;
}

static bool parse(struct json_stream *stream, str bytes, struct error *err)
{
    stream->stalled_bytes += bytes.len;
    stream->held.len = 0;
    return check_status(
        stream, yajl_parse(stream->parser, (const unsigned char *)bytes.ptr, bytes.len), err);
}

/*
 * yajl reads an unfinished token again from its start for each piece. So within a long token,
 * pieces wait until they are as long as what it has of it, which keeps the time linear.
 */
bool json_stream_feed(struct json_stream *stream, str bytes, struct error *err)
{
    if (!stream->held.len && bytes.len >= stream->stalled_bytes)
        return parse(stream, bytes, err);
    buf_add(&stream->held, bytes);
    return stream->held.len < stream->stalled_bytes || parse(stream, buf_str(&stream->held), err);
}

bool json_stream_flush(struct json_stream *stream, struct error *err)
{
    return !stream->has_failed && (!stream->held.len || parse(stream, buf_str(&stream->held), err));
}

bool json_stream_close(struct json_stream *stream, struct error *err)
{
    bool ok = json_stream_flush(stream, err) &&
              check_status(stream, yajl_complete_parse(stream->parser), err);

    buf_release(&stream->held);
    yajl_free(stream->parser);
    buf_release(&stream->path);
    vec_release(&stream->path_ends);
    vec_release(&stream->open);
    arena_release(&stream->arena);
    free(stream);
    return ok;
}

bool json_stream_read(const struct json_route *routes, void *context, str text, struct error *err)
{
    struct json_stream *stream = json_stream_open(routes, context, JSON_ONE_VALUE);

    json_stream_feed(stream, text, err);
    return json_stream_close(stream, err);
}
