/* Out-of-memory failures of PyTorch, the JVM, Node and Go. */
#include "analyzers/runtime/frames.h"
#include "analyzers/runtime/incidents.h"

/* How many other lines may come between two of a trace. */
enum { PATIENCE = 40, MOST_TRACEBACKS = 4096 };

static const struct setting settings[] = {TRACE_WRAPPERS_SETTING, {0}};

/* Python prints its frames before the failure, so each writer's last traceback is kept. */
struct traceback {
    struct trace trace;
    bool is_open;
};

struct state {
    struct incidents incidents;
    VEC(struct traceback) tracebacks;
    struct map traceback_index;
    struct incident *tracing; /* The one whose frames follow, or NULL. */
    struct go_reader go;
    int patience;
};

static void on_start(void *state, const struct analyzer_setup *setup)
{
    ((struct state *)state)->incidents.wrappers = settings_list(setup->settings, &settings[0]);
}

static struct traceback *traceback_of(const struct state *it, const struct line *line)
{
    size_t index = map_get(&it->traceback_index, line->origin);

    return index != MAP_ABSENT && it->tracebacks.items[index].is_open ? &it->tracebacks.items[index]
                                                                      : NULL;
}

static bool read_traceback(struct state *it, const struct line *line)
{
    if (line->triggers && str_contains(line->text, S("Traceback (most recent call last):")) &&
        it->tracebacks.count < MOST_TRACEBACKS) {
        size_t index = map_intern(&it->traceback_index, line->origin, it->tracebacks.count);

        if (index == it->tracebacks.count)
            vec_push(&it->tracebacks, (struct traceback){0});
        trace_release(&it->tracebacks.items[index].trace);
        it->tracebacks.items[index].is_open = true;
        return true;
    }

    struct traceback *traceback = traceback_of(it, line);
    if (!traceback)
        return false;
    if (frames_read_python(&traceback->trace, line->text))
        return true;
    /* Another exception ends it; other output between its lines does not. */
    str first = str_take_field(&(str){line->text.ptr, line->text.len}, ':');
    if (!str_contains(first, S(" ")) &&
        (str_ends(first, S("Error")) || str_ends(first, S("Exception"))))
        traceback->is_open = false;
    return false;
}

static bool read_failure(struct state *it, const struct line *line, struct source *out)
{
    struct traceback *traceback = traceback_of(it, line);
    struct failure failure;

    if (!failure_read_torch(&failure, line->text) && !failure_read_jvm(&failure, line->text) &&
        !failure_read_node(&failure, line->text) && !failure_read_go(&failure, line->text))
        return false;

    struct incident *incident = incidents_add(&it->incidents, &failure, line, out);
    struct record *record = &incident->record;
    bool has_frames = record->traces[0].frames.count;

    it->tracing = NULL;
    if (failure.runtime == RUNTIME_TORCH && traceback) {
        traceback->is_open = false;
        if (has_frames)
            return true;
        trace_release(&record->traces[0]);
        record->traces[0] = traceback->trace;
        traceback->trace = (struct trace){0};
        trace_reverse(&record->traces[0]);
    } else if (!has_frames && (failure.runtime == RUNTIME_JVM || failure.runtime == RUNTIME_GO)) {
        it->tracing = incident;
        it->go.stage = GO_BEFORE;
        it->go.function.len = 0;
    }
    if (!record->stack_count)
        record_open_stack(record, "Failed at");
    return true;
}

static bool read_frame(struct state *it, const struct line *line)
{
    struct incident *incident = it->tracing;

    if (!incident || incident->origin != line->origin)
        return false;

    struct trace *trace = &incident->record.traces[0];
    size_t count = trace->frames.count;
    bool goes_on = incident->failure.runtime == RUNTIME_GO
                       ? frames_read_go(trace, &it->go, line->text)
                       : frames_read_java(trace, line->text);

    incident->will_be_thrown |= str_starts(line->text, S("Dumping heap to "));
    if (!goes_on)
        it->tracing = NULL;
    return trace->frames.count > count;
}

static enum want on_line(void *state, const struct line *line, struct source *out)
{
    struct state *it = state;

    if ((line->triggers && read_failure(it, line, out)) || read_frame(it, line) ||
        read_traceback(it, line))
        it->patience = PATIENCE;
    if (it->patience && --it->patience)
        return WANT_NEXT_LINE;
    it->tracing = NULL;
    VEC_EACH (struct traceback, traceback, &it->tracebacks)
        traceback->is_open = false;
    return WANT_TRIGGER;
}

static void on_finish(void *state, struct source *out)
{
    struct state *it = state;

    incidents_finish(&it->incidents, out);
    VEC_EACH (struct traceback, traceback, &it->tracebacks)
        trace_release(&traceback->trace);
    vec_release(&it->tracebacks);
    map_release(&it->traceback_index);
    buf_release(&it->go.function);
}

static const struct metric metrics[] = {
    {"runtime.oom_events", "Out-of-memory failures", UNIT_COUNT, COMBINE_SUM, KIND_OOM},
    {0},
};

const struct analyzer runtime_analyzer = {
    .tool = {"runtime", "Runtime", "out-of-memory failures of PyTorch, the JVM, Node and Go",
             metrics, settings, .silent_when_healthy = true},
    .triggers = (const char *const[]){" out of memory", "DefaultCPUAllocator", ".OutOfMemoryError",
                                      "# There is insufficient", "# Native memory alloc",
                                      "runtime: cannot allocate", "Traceback (most recent", NULL},
    .state_size = sizeof(struct state),
    .start = on_start,
    .line = on_line,
    .finish = on_finish,
};
