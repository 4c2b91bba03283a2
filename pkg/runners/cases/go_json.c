/* `go test -json`, whose events wrap the text that `go test -v` prints. */
#include "analyzers/analyzer.h"
#include "base/hash.h"
#include "base/json_stream.h"

struct package {
    uint64_t writer;
    struct buf unfinished; /* A long line comes in several events. */
};

struct go_json_state {
    struct decoded_sink *sink;
    const struct line *line;
    VEC(struct package) packages;
    struct map by_writer;
    bool is_taken;
};

static void give(struct go_json_state *state, struct package *package)
{
    state->sink->give(state->sink, buf_str(&package->unfinished), package->writer);
    package->unfinished.len = 0;
}

/* Packages run at once, so each is a writer of its own. */
static bool take_event(void *context, const struct json *event)
{
    struct go_json_state *state = context;
    uint64_t writer = hash_str(state->line->origin, json_member_text(event, "Package"));
    str output = json_member_text(event, "Output");

    if (!output.len)
        return true;

    size_t index = map_intern(&state->by_writer, writer, state->packages.count);
    if (index == state->packages.count)
        vec_push(&state->packages, (struct package){writer});
    buf_add(&state->packages.items[index].unfinished, output);
    state->sink->number = state->line->number;
    if (str_ends(output, S("\n")))
        give(state, &state->packages.items[index]);
    state->is_taken = true;
    return true;
}

static void on_start(void *context, const struct analyzer_setup *setup)
{
    ((struct go_json_state *)context)->sink = setup->decoded;
}

/* {"Time":"...","Action":"output","Package":"shop","Test":"TestCart","Output":"text\n"} */
static enum want on_line(void *context, const struct line *line, struct source *out)
{
    static const struct json_route routes[] = {{"", take_event}, {0}};
    struct go_json_state *state = context;
    struct error err;

    (void)out;
    if (!line->triggers || *line->text.ptr != '{' || state->sink->is_giving)
        return WANT_TRIGGER;
    state->line = line;
    state->is_taken = false;
    json_stream_read(routes, state, line->text, &err);
    return state->is_taken ? WANT_LINE_ALONE : WANT_TRIGGER;
}

static void on_finish(void *context, struct source *out)
{
    struct go_json_state *state = context;

    (void)out;
    VEC_EACH (struct package, package, &state->packages) {
        give(state, package);
        buf_release(&package->unfinished);
    }
    vec_release(&state->packages);
    map_release(&state->by_writer);
}

const struct analyzer go_json_analyzer = {
    .tool = {"go_json"},
    .is_runner = true,
    .triggers = (const char *const[]){"\"Action\":\"output\"", NULL},
    .state_size = sizeof(struct go_json_state),
    .start = on_start,
    .line = on_line,
    .finish = on_finish,
};
