/*
 * Reads JSON of any size, a record at a time. The caller lists the places that it wants; each value
 * there is handed over as a small tree. All the rest is checked and dropped.
 *
 *   static const struct json_route routes[] = {{"cmd", take_command}, {"pps[]", take_point}, {0}};
 *   struct json_stream *stream = json_stream_open(routes, context, JSON_ONE_VALUE);
 *   ok = json_stream_feed(stream, piece, &err) ...   as often as needed, until it fails
 *   ok = json_stream_close(stream, &err);
 */
#ifndef MEMGATE_BASE_JSON_STREAM_H
#define MEMGATE_BASE_JSON_STREAM_H

#include <stdint.h>

#include "base/error.h"
#include "base/str.h"

enum json_kind {
    JSON_IS_NULL,
    JSON_IS_FLAG,
    JSON_IS_NUMBER,
    JSON_IS_TEXT,
    JSON_IS_ARRAY,
    JSON_IS_OBJECT
};

/* Expires when the callback returns. Slices are also terminated, and are not clean. */
struct json {
    enum json_kind kind;
    str key;  /* In an object. */
    str text; /* Of a text, unescaped; of a number, as written; of a flag that is set, "true". */
    const struct json *first, *next;
    size_t count; /* Of its items or members. */
};

/* Over the items or members of a value, which may be NULL. */
#define JSON_EACH(item, value)                                                                     \
    for (const struct json *item = json_first(value); item; item = item->next)

static inline const struct json *json_first(const struct json *value)
{
    return value ? value->first : NULL;
}

/* NULL if `object` is NULL or lacks the key. */
const struct json *json_member(const struct json *object, const char *key);
/* The member's text, or the empty text if it is anything else. */
str json_member_text(const struct json *object, const char *key);
/* False unless `value` is a whole number. One that is too large gives NUMBER_OVERFLOW. */
bool json_whole(const struct json *value, int64_t *number);

struct json_route {
    /* Keys joined by dots, with "[]" for each item of an array. "" is the whole value. */
    const char *path;
    /* Returning false ends the reading; the callback has then set the error in its own way. */
    bool (*take)(void *context, const struct json *value);
};

enum json_extent { JSON_ONE_VALUE, JSON_MANY_VALUES };

struct json_stream;

/* `routes` ends with a NULL path, and outlives the stream. */
struct json_stream *json_stream_open(const struct json_route *routes, void *context,
                                     enum json_extent extent);
/* Sets `err` if the text is no JSON. After a failure, only close the stream. */
bool json_stream_feed(struct json_stream *stream, str bytes, struct error *err);
/* Parses the pieces that a long value holds back, so that only a cut can fail the close. */
bool json_stream_flush(struct json_stream *stream, struct error *err);
/*
 * May still hand over records, and frees the stream. Fails if it has failed before, or, with `err`
 * set, if the text is cut or its last pieces are no JSON.
 */
bool json_stream_close(struct json_stream *stream, struct error *err);
/* All three, for a text that is at hand. */
bool json_stream_read(const struct json_route *routes, void *context, str text, struct error *err);

#endif
