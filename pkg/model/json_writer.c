#include "model/json_writer.h"

#include <assert.h>

static void add_quoted(struct buf *out, const char *text)
{
    buf_add_char(out, '"');
    for (;;) {
        size_t plain = strcspn(text, "\"\\");

        buf_add(out, (str){text, plain});
        if (!text[plain])
            break;
        buf_add_char(out, '\\');
        buf_add_char(out, text[plain]);
        text += plain + 1;
    }
    buf_add_char(out, '"');
}

static void start_line(struct json_writer *json)
{
    sink_relieve(&json->sink);
    buf_add_char(&json->sink.buf, '\n');
    buf_add_repeated(&json->sink.buf, ' ', 2 * (size_t)json->indent);
}

static struct buf *start_value(struct json_writer *json, const char *key)
{
    struct buf *out = &json->sink.buf;

    if (json->depth) {
        bool follows = json->open[json->depth - 1].has_members;

        if (json->open[json->depth - 1].layout == JSON_LINES) {
            buf_add(out, follows ? S(",") : S(""));
            start_line(json);
        } else if (follows) {
            buf_add(out, S(", "));
        }
        json->open[json->depth - 1].has_members = true;
    }
    if (key) {
        add_quoted(out, key);
        buf_add(out, S(": "));
    }
    return out;
}

static void open_with(struct json_writer *json, const char *key, const char *brackets,
                      enum json_layout layout)
{
    assert(json->depth < JSON_DEEPEST);
    buf_add_char(start_value(json, key), brackets[0]);
    json->open[json->depth].closer = brackets[1];
    json->open[json->depth].has_members = false;
    json->open[json->depth++].layout = layout;
    json->indent += layout == JSON_LINES;
}

void json_put_object(struct json_writer *json, const char *key, enum json_layout layout)
{
    open_with(json, key, "{}", layout);
}

void json_put_array(struct json_writer *json, const char *key, enum json_layout layout)
{
    open_with(json, key, "[]", layout);
}

void json_put_end(struct json_writer *json)
{
    if (json->open[--json->depth].layout == JSON_LINES) {
        json->indent--;
        if (json->open[json->depth].has_members)
            start_line(json);
    }
    buf_add_char(&json->sink.buf, json->open[json->depth].closer);
    if (!json->depth)
        buf_add_char(&json->sink.buf, '\n');
}

void json_put_text(struct json_writer *json, const char *key, const char *text)
{
    if (text)
        add_quoted(start_value(json, key), text);
    else
        buf_add(start_value(json, key), S("null"));
}

void json_put_whole(struct json_writer *json, const char *key, int64_t value)
{
    buf_add_int(start_value(json, key), value);
}

void json_put_real(struct json_writer *json, const char *key, double value)
{
    struct buf *out = start_value(json, key);

    buf_add_fixed(out, value, 6);
    while (out->ptr[out->len - 1] == '0' && out->ptr[out->len - 2] != '.')
        out->len--;
}

void json_put_flag(struct json_writer *json, const char *key, bool value)
{
    buf_add(start_value(json, key), value ? S("true") : S("false"));
}

void json_put_hash(struct json_writer *json, const char *key, uint64_t hash)
{
    char digits[17] = {0};

    for (int i = 15; i >= 0; i--, hash >>= 4)
        digits[i] = "0123456789abcdef"[hash & 15];
    json_put_text(json, key, digits);
}
