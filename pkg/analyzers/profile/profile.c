/* Heap profiles and GNU time. Each profile is one observation; the gate compares them. */
#include "analyzers/common/trace.h"
#include "analyzers/profile/file_reader.h"
#include "analyzers/profile/gnu_time.h"
#include "analyzers/profile/heaptrack_console.h"
#include "analyzers/profile/massif.h"
#include "analyzers/profile/pasted.h"
#include "analyzers/profile/profiler_console.h"

extern const struct analyzer profile_analyzer;

/* Enough for `claims` to decide. */
enum { HEAD_BYTES = 4096 };

static const struct setting settings[] = {TRACE_WRAPPERS_SETTING, {0}};

struct state {
    struct profile_context context;
    struct massif massif;
    struct profiler_console console;
    struct gnu_time time;
    struct pasted pasted;
    struct buf head; /* Of a claimed file, until its reader is known. */
    const struct file_reader *reader;
    void *reader_state;
};

static const struct file_reader *reader_for(str head)
{
    return heaptrack_reader.claims(head) ? &heaptrack_reader
           : dhat_reader.claims(head)    ? &dhat_reader
                                         : NULL;
}

static bool claims(str head)
{
    return reader_for(head) != NULL;
}

/* By the name that each tool or its users give the file, and the file's first bytes. */
static bool has_barely_begun(str name, str head)
{
    static const struct {
        str name, extension, opening;
    } files[] = {{S_INIT("massif.out."), S_INIT(".massif"), S_INIT("desc: ")},
                 {S_INIT("dhat.out."), S_INIT(".dhat"), S_INIT("{")},
                 {S_INIT("dhat-heap.json"), S_INIT(".dhat.json"), S_INIT("{")},
                 {S_INIT("heaptrack."), S_INIT(".heaptrack"), S_INIT("v ")}};

    for (size_t i = 0; i < COUNT_OF(files) && !str_ends(name, S(".log")); i++) {
        if (str_starts(name, files[i].name) || str_ends(name, files[i].extension))
            return str_starts(files[i].opening, head) ||
                   (str_starts(head, files[i].opening) && head.len < HEAD_BYTES &&
                    !str_contains(head, S("\ncmd: ")) && !claims(head));
    }
    return false;
}

/* A full disk leaves a profile that ends before anything in it could wake us. */
static void inspect(str head, struct source *out)
{
    if (massif_ends_in_header(head) || has_barely_begun(str_base_name(str_of(out->name)), head))
        profile_report_cut(out, 0, "profile");
}

static void on_start(void *context, const struct analyzer_setup *setup)
{
    struct state *state = context;

    state->context.tool = &profile_analyzer.tool;
    state->context.wrappers = settings_list(setup->settings, &settings[0]);
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct state *state = context;

    state->context.out = out;
    if (line->triggers) {
        profiler_console_read(&state->console, &state->context, line);
        heaptrack_console_read(&state->context, line);
    }

    bool is_awake = massif_read(&state->massif, &state->context, line);
    is_awake |= gnu_time_read(&state->time, &state->context, line);
    is_awake |= pasted_read(&state->pasted, &state->context, line);
    return is_awake ? WANT_NEXT_LINE : WANT_TRIGGER;
}

static void open_reader(struct state *state)
{
    state->reader = reader_for(str_head(buf_str(&state->head), HEAD_BYTES));
    if (state->reader) {
        state->reader_state = state->reader->open(&state->context, 1);
        state->reader->feed(state->reader_state, buf_str(&state->head));
    }
    buf_release(&state->head);
}

static void on_bytes(void *context, str bytes, struct source *out)
{
    struct state *state = context;

    state->context.out = out;
    if (state->reader) {
        state->reader->feed(state->reader_state, bytes);
        return;
    }
    buf_add(&state->head, bytes);
    if (state->head.len >= HEAD_BYTES)
        open_reader(state);
}

static void on_finish(void *context, struct source *out)
{
    struct state *state = context;

    state->context.out = out;
    if (!state->reader)
        open_reader(state);
    if (state->reader)
        state->reader->close(state->reader_state);
    pasted_finish(&state->pasted);
    massif_finish(&state->massif, &state->context);
    profiler_console_finish(&state->console, &state->context);
    gnu_time_finish(&state->time, &state->context);
}

const struct analyzer profile_analyzer = {
    .tool = {"profile", "Profile", "massif, DHAT, heaptrack and GNU time", profile_metrics,
             settings,
             .to_explain = "Its logs have no stacks to explain it; profile it with heaptrack, or "
                           "with massif and --detailed-freq=1."},
    .triggers = (const char *const[]){MASSIF_TRIGGERS, PROFILER_CONSOLE_TRIGGERS, GNU_TIME_TRIGGERS,
                                      HEAPTRACK_CONSOLE_TRIGGERS, PASTED_TRIGGERS, NULL},
    .state_size = sizeof(struct state),
    .start = on_start,
    .line = on_line,
    .inspect = inspect,
    .claims = claims,
    .bytes = on_bytes,
    .finish = on_finish,
};
