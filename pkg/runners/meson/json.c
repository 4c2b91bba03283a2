/* Meson's testlog.json, which has an object on each line. */
#include "base/json_stream.h"
#include "runners/command.h"
#include "runners/meson/result.h"

struct meson_json_state {
    struct json_stream *stream;
    struct decoded_sink *sink;
    struct source *out;
    bool is_damaged;
};

static void read_command(struct source *out, struct test_try *test, const struct json *record)
{
    struct buf words = {0};

    for (const char *const *name = command_variables; *name; name++)
        buf_printf(&words, "%s=%.*s%c", *name,
                   STR_ARG(json_member_text(json_member(record, "env"), *name)), '\0');
    JSON_EACH (word, json_member(record, "command")) {
        buf_add(&words, word->text);
        buf_add_char(&words, '\0');
    }
    command_read_words(out, test, buf_str(&words));
    buf_release(&words);
}

static bool take_test(void *context, const struct json *record)
{
    struct meson_json_state *state = context;
    struct test_try *test = stored_begin(state->sink, state->out, json_member_text(record, "name"),
                                         FORM_RECORDS, (struct rerun){0}, 1);
    int64_t status = 0;

    meson_set_rerun(state->out, test);
    json_whole(json_member(record, "returncode"), &status);
    meson_set_end(test, json_member_text(record, "result"), status);
    read_command(state->out, test, record);
    stored_give(state->sink, json_member_text(record, "stdout"), 1);
    stored_give(state->sink, json_member_text(record, "stderr"), 1);
    stored_end(state->sink, state->out, test);
    return true;
}

/* Takes the token and any space before it, since jq lays the file out in other ways. */
static bool take_token(str *text, str token)
{
    while (text->len && strchr(" \t\r\n", *text->ptr))
        *text = str_skip(*text, 1);
    return str_take(text, token);
}

static bool claims(str head)
{
    str_take(&head, S("\xEF\xBB\xBF"));
    return take_token(&head, S("{")) && take_token(&head, S("\"name\":")) &&
           take_token(&head, S("\"")) && str_cut(head, S("\","), NULL, &head) &&
           take_token(&head, S("\"stdout\":"));
}

static void on_start(void *context, const struct analyzer_setup *setup)
{
    ((struct meson_json_state *)context)->sink = setup->decoded;
}

static void on_bytes(void *context, str bytes, struct source *out)
{
    static const struct json_route routes[] = {{"", take_test}, {0}};
    struct meson_json_state *state = context;
    struct error err;

    state->out = out;
    if (!state->stream && !str_cut(bytes, S("{"), NULL, NULL))
        return;
    if (!state->stream) {
        state->stream = json_stream_open(routes, state, JSON_MANY_VALUES);
        while (*bytes.ptr != '{')
            bytes = str_skip(bytes, 1);
    }
    state->is_damaged = state->is_damaged || !json_stream_feed(state->stream, bytes, &err);
}

static void on_finish(void *context, struct source *out)
{
    struct meson_json_state *state = context;
    struct error err;

    if (!state->stream)
        return;

    bool is_sound = json_stream_flush(state->stream, &err);
    if (!is_sound)
        source_problem(out, PROBLEM_UNREADABLE, 0,
                       "Meson's JSON log is malformed, so tests may be lost; give the file as it "
                       "was written");
    if (!json_stream_close(state->stream, &err) && is_sound)
        report_early_end(out, "Meson's JSON log");
}

const struct analyzer meson_json_analyzer = {
    .tool = {"meson_json"},
    .is_runner = true,
    .state_size = sizeof(struct meson_json_state),
    .start = on_start,
    .claims = claims,
    .bytes = on_bytes,
    .finish = on_finish,
};
