/* The JSON file of DHAT and of dhat-rs. */
#include "analyzers/common/peak.h"
#include "analyzers/profile/dhat_totals.h"
#include "analyzers/profile/file_reader.h"
#include "base/json_stream.h"

#define WHAT "DHAT profile"
#define UNEXAMINED UINT32_MAX

enum { FILE_VERSION = 2 };

/* A stack that holds bytes at the peak. */
struct dhat_stack {
    size_t start, depth; /* In `paths`. */
    int64_t bytes;
};

struct dhat_frame {
    str label;
    uint32_t number; /* From peak_valgrind_frame. */
};

struct dhat {
    const struct profile_context *context;
    int64_t line;
    struct json_stream *stream;
    bool is_json;
    struct error error;
    struct arena arena;

    int64_t version;
    str mode, command;
    struct dhat_totals totals;
    bool lacks_figure;
    bool lacks_lifetimes; /* Then it knows neither the peak nor what was left at exit. */
    /* The frames come after the stacks that index them. */
    VEC(struct dhat_stack) stacks;
    VEC(uint32_t) paths;
    VEC(struct dhat_frame) frames;
};

static bool take_version(void *state, const struct json *value)
{
    json_whole(value, &((struct dhat *)state)->version);
    return true;
}

static bool take_pid(void *state, const struct json *value)
{
    json_whole(value, &((struct dhat *)state)->totals.pid);
    return true;
}

static bool take_lifetimes(void *state, const struct json *value)
{
    ((struct dhat *)state)->lacks_lifetimes = value->kind == JSON_IS_FLAG && !value->text.len;
    return true;
}

static bool take_mode(void *state, const struct json *value)
{
    struct dhat *dhat = state;

    dhat->mode = arena_str(&dhat->arena, value->text);
    return true;
}

static bool take_command(void *state, const struct json *value)
{
    struct dhat *dhat = state;

    dhat->command = arena_str(&dhat->arena, value->text);
    return true;
}

static bool take_frame(void *state, const struct json *value)
{
    struct dhat *dhat = state;

    vec_push(&dhat->frames, (struct dhat_frame){arena_str(&dhat->arena, value->text), UNEXAMINED});
    return true;
}

static int64_t add_figure(struct dhat *dhat, const struct json *point, const char *key,
                          int64_t *sum)
{
    int64_t value = 0;

    dhat->lacks_figure |= !json_whole(json_member(point, key), &value) || value < 0;
    *sum = number_add(*sum, MAX(value, 0));
    return value;
}

/* {"tb":100,"tbk":1,"gb":100,"eb":100,"fs":[1,16,17,19]}, among other keys. */
static bool take_point(void *state, const struct json *point)
{
    struct dhat *dhat = state;
    struct dhat_stack stack = {dhat->paths.count};

    add_figure(dhat, point, "tb", &dhat->totals.allocated_bytes);
    add_figure(dhat, point, "tbk", &dhat->totals.allocations);
    if (dhat->lacks_lifetimes)
        return true;
    add_figure(dhat, point, "eb", &dhat->totals.unfreed_bytes);
    stack.bytes = add_figure(dhat, point, "gb", &dhat->totals.peak_bytes);
    if (stack.bytes <= 0)
        return true;
    JSON_EACH (item, json_member(point, "fs")) {
        int64_t index = -1;

        json_whole(item, &index);
        vec_push(&dhat->paths, (uint32_t)MIN((uint64_t)index, UINT32_MAX));
        stack.depth++;
    }
    vec_push(&dhat->stacks, stack);
    return true;
}

static bool dhat_claims(str head)
{
    str_take(&head, S("\xEF\xBB\xBF"));
    return str_starts(head, S("{")) && str_contains(head, S("\"dhatFileVersion\":"));
}

static void *dhat_open(const struct profile_context *context, int64_t line)
{
    static const struct json_route routes[] = {{"dhatFileVersion", take_version},
                                               {"mode", take_mode},
                                               {"bklt", take_lifetimes},
                                               {"cmd", take_command},
                                               {"pid", take_pid},
                                               {"pps[]", take_point},
                                               {"ftbl[]", take_frame},
                                               {0}};
    struct dhat *dhat = alloc_zeroed(1, sizeof *dhat);

    dhat->context = context;
    dhat->line = line;
    dhat->stream = json_stream_open(routes, dhat, JSON_ONE_VALUE);
    dhat->is_json = true;
    return dhat;
}

static bool dhat_feed(void *state, str bytes)
{
    struct dhat *dhat = state;

    if (!dhat->version)
        str_take(&bytes, S("\xEF\xBB\xBF"));
    dhat->is_json = dhat->is_json && json_stream_feed(dhat->stream, bytes, &dhat->error);
    return dhat->is_json;
}

static bool has_every_frame(const struct dhat *dhat)
{
    VEC_EACH (const uint32_t, index, &dhat->paths) {
        if (*index >= dhat->frames.count)
            return false;
    }
    return dhat->frames.count > 0;
}

static void add_breakdowns(struct dhat *dhat, struct observation *observation)
{
    struct peak peak = profile_peak(dhat->context);

    VEC_EACH (uint32_t, index, &dhat->paths) {
        struct dhat_frame *frame = &dhat->frames.items[*index];

        if (frame->number == UNEXAMINED)
            frame->number = peak_valgrind_frame(&peak, frame->label);
        *index = frame->number;
    }
    VEC_EACH (const struct dhat_stack, stack, &dhat->stacks)
        peak_add(&peak, stack->depth ? dhat->paths.items + stack->start : NULL, stack->depth,
                 stack->bytes, false);
    peak_report(&peak, observation, 0);
}

static void report(struct dhat *dhat, bool is_whole)
{
    struct source *out = dhat->context->out;
    bool is_rust = str_eq(dhat->mode, S("rust-heap"));

    if (!dhat->is_json) {
        profile_report_damage(out, dhat->line, WHAT, dhat->error.message);
    } else if (!is_whole) {
        profile_report_cut(out, dhat->line, WHAT);
    } else if (dhat->version != FILE_VERSION) {
        source_problem(out, PROBLEM_UNREADABLE, dhat->line,
                       "memgate reads only version %d of DHAT's files; record it with Valgrind "
                       "3.17 or later, or upgrade memgate",
                       FILE_VERSION);
    } else if (str_eq(dhat->mode, S("copy")) || str_ends(dhat->mode, S("ad-hoc"))) {
        /* These count other things than the heap. */
    } else if (!is_rust && !str_eq(dhat->mode, S("heap"))) {
        profile_report_damage(out, dhat->line, WHAT, "its mode is unknown");
    } else if (dhat->lacks_figure || !has_every_frame(dhat)) {
        profile_report_damage(out, dhat->line, WHAT, "a stack lacks a figure or a frame");
    } else {
        dhat->totals.pid = is_rust ? 0 : MAX(dhat->totals.pid, 1);
        if (dhat->lacks_lifetimes)
            dhat->totals.peak_bytes = dhat->totals.unfreed_bytes = NUMBER_NONE;

        struct observation *observation =
            profile_observe(dhat->context, dhat_method(&dhat->totals), dhat->command, dhat->line);
        observation->end = END_PASSED;
        dhat_totals_measure(&dhat->totals, observation);
        source_supersede(out, dhat_totals_key(&dhat->totals));
        if (!dhat->lacks_lifetimes)
            add_breakdowns(dhat, observation);
    }
}

static void dhat_close(void *state)
{
    struct dhat *dhat = state;

    report(dhat, json_stream_close(dhat->stream, &dhat->error));
    vec_release(&dhat->stacks);
    vec_release(&dhat->paths);
    vec_release(&dhat->frames);
    arena_release(&dhat->arena);
    free(dhat);
}

const struct file_reader dhat_reader = {dhat_claims, dhat_open, dhat_feed, dhat_close};
