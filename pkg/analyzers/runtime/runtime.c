/* Failures that are one line and perhaps a stack: those of forms/, and the policy's signatures. */
#include "analyzers/common/line_time.h"
#include "analyzers/runtime/body.h"
#include "analyzers/runtime/frames.h"
#include "analyzers/runtime/repeats.h"
#include "analyzers/runtime/terminate.h"
#include "analyzers/runtime/totals.h"
#include "analyzers/runtime/tracebacks.h"
#include "base/hash.h"
#include "base/pattern.h"

extern const struct analyzer runtime_analyzer;

/* How many other lines may come between two of a stack. */
enum { MOST_LINES_BETWEEN = 40 };

static const struct setting settings[] = {TRACE_WRAPPERS_SETTING, {0}};
static const char *const triggers[] = {TRACEBACK_TRIGGER, PYTEST_TRIGGERS, TERMINATE_TRIGGER, NULL};
enum { FIRST_FORM_TRIGGER = COUNT_OF(triggers) - 1 };

struct runtime_state {
    struct matcher matcher;
    struct tracebacks tracebacks;
    struct incident latest; /* Held back while its frames may follow. */
    struct frame_reader frames;
    struct body_reader body;
    struct totals totals;
    struct repeats repeats;
    struct terminate_reader terminate;
    VEC(uint32_t) candidates;
    const struct time_span *span;
    int lines_left;
};

static void on_start(void *context, const struct analyzer_setup *setup)
{
    struct runtime_state *state = context;

    state->matcher.settings = setup->settings;
    state->span = setup->span;
    state->repeats.reporter = (struct incident_reporter){
        &runtime_analyzer.tool, settings_list(setup->settings, &settings[0])};
}

static int lowest_first(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* The JVM's crash report is on the console, which names the file hs_err_pid812.log, and in that. */
static bool read_java_remark(struct incident *incident, str text, struct source *out)
{
    uint64_t seed = hash_str(0, S("hs_err"));
    int64_t pid;

    if (str_starts(text, S("Dumping heap to ")))
        incident->sequel = SEQUEL_THROWN;
    if (!str_starts(text, S("#")))
        return false;
    if (pattern_find(&text, ", pid=%d, tid=", &pid)) {
        incident->superseded_by = hash_int(seed, (uint64_t)pid);
    } else if (pattern_find(&text, "hs_err_pid%d", &pid) && incident->is_in_span) {
        incident->superseded_by = 0;
        source_supersede(out, hash_int(seed, (uint64_t)pid));
    }
    return true;
}

static void end_incident(struct runtime_state *state, struct source *out)
{
    totals_add(&state->totals, &state->latest, out);
    if (role_sums_up(state->latest.role))
        incident_release(&state->latest);
    repeats_add(&state->repeats, &state->latest, out);
}

static void start_incident(struct runtime_state *state, const struct form_match *match,
                           size_t number, const struct line *line, struct source *out)
{
    enum stack_style style = match->form->family->stack;

    end_incident(state, out);
    state->latest = incident_of(match, number, line, out);
    state->latest.is_in_span = line_is_in_span(line, state->span);
    if (style == STACK_PYTHON && !match->file.len)
        tracebacks_take(&state->tracebacks, line->origin, &state->latest.record.traces[0]);
    if (style == STACK_JAVA && str_starts(line->text, S("#")))
        read_java_remark(&state->latest, line->previous(line), out);
    frames_start(&state->frames, style);
    body_start(&state->body, match->form->family->body);
}

static bool read_failures(struct runtime_state *state, const struct line *line, struct source *out)
{
    bool ends_traceback = tracebacks_has_frames(&state->tracebacks, line->origin);
    unsigned kinds = 0;

    state->candidates.count = 0;
    for (size_t i = 0; i < line->found_count; i++) {
        if (line->found[i] >= FIRST_FORM_TRIGGER)
            vec_push(&state->candidates, line->found[i] - FIRST_FORM_TRIGGER);
    }
    vec_sort(&state->candidates, lowest_first);
    VEC_EACH (const uint32_t, number, &state->candidates) {
        struct form_match match;

        if ((number != state->candidates.items && number[-1] == *number) ||
            !matcher_match(&state->matcher, *number, line, ends_traceback, &match, out) ||
            kinds & 1U << match.form->family->kind)
            continue;
        kinds |= 1U << match.form->family->kind;
        start_incident(state, &match, *number, line, out);
    }
    return kinds;
}

static bool read_frame(struct runtime_state *state, const struct line *line, struct source *out)
{
    struct incident *incident = &state->latest;
    struct trace *trace = &incident->record.traces[0];
    size_t count = trace->frames.count;

    if (!state->frames.style || incident->writer != line->origin ||
        (state->frames.style == STACK_JAVA && !count &&
         read_java_remark(incident, line->text, out)))
        return false;
    if (state->frames.style == STACK_BODY)
        return body_read(&state->body, incident, line->text);
    frames_read(&state->frames, trace, line->text);
    /* Python's other threads may stand before the one that aborted. */
    if (trace->frames.count == count)
        return state->frames.style == STACK_PYTHON_CRASH && str_starts(line->text, S("  File "));
    incident->last_line = line->number;
    return true;
}

static enum want on_line(void *context, const struct line *line, struct source *out)
{
    struct runtime_state *state = context;

    if (line->found_count)
        terminate_read(&state->terminate, line, state->span, out);
    if (state->latest.family && state->latest.family->stack == STACK_PYTHON &&
        state->latest.writer == line->origin)
        tracebacks_complete(&state->tracebacks, line, &state->latest.record.traces[0]);
    if ((line->found_count && read_failures(state, line, out)) || read_frame(state, line, out) ||
        tracebacks_read(&state->tracebacks, line))
        state->lines_left = MOST_LINES_BETWEEN;
    if (state->lines_left && --state->lines_left)
        return WANT_NEXT_LINE;
    frames_start(&state->frames, STACK_NONE);
    tracebacks_end_all(&state->tracebacks);
    return WANT_TRIGGER;
}

static void on_finish(void *context, struct source *out)
{
    struct runtime_state *state = context;

    end_incident(state, out);
    repeats_finish(&state->repeats, out);
    totals_finish(&state->totals, &state->repeats.reporter, out);
    body_release(&state->body);
    terminate_finish(&state->terminate, out);
    tracebacks_release(&state->tracebacks);
    matcher_release(&state->matcher);
    buf_release(&state->frames.function);
    vec_release(&state->candidates);
}

static const struct metric metrics[] = {
    [RUNTIME_OOMS] = {"runtime.oom_events", "Out-of-memory failures", UNIT_COUNT, COMBINE_SUM,
                      KIND_OOM},
    [RUNTIME_ERRORS] =
        {"runtime.errors",
         "Aborts for a corrupt heap or stack, and errors of other checkers and signatures",
         UNIT_COUNT, COMBINE_SUM, KIND_ERROR},
    [RUNTIME_LEAKED] = {"runtime.leaked_bytes", "Leaks of other checkers and signatures",
                        UNIT_BYTES, COMBINE_SUM, KIND_LEAK},
    {0},
};

const struct analyzer runtime_analyzer = {
    .tool = {"runtime", "Runtime",
             "the memory failures of runtimes, compilers, job runners, boards and other checkers",
             metrics, settings, .silent_when_healthy = true},
    .triggers = triggers,
    .more_triggers = matcher_trigger,
    .state_size = sizeof(struct runtime_state),
    .start = on_start,
    .line = on_line,
    .finish = on_finish,
};
