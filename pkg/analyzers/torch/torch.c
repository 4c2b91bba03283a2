/* The memory snapshots of PyTorch, on CUDA and on Ascend. */
#include "analyzers/analyzer.h"
#include "analyzers/torch/device.h"

extern const struct analyzer torch_analyzer;

enum { SKIP_STEPS, DURATION_STEPS, WRAPPERS };

static const struct setting settings[] = {
    [SKIP_STEPS] = SKIP_STEPS_SETTING,
    [DURATION_STEPS] = DURATION_STEPS_SETTING,
    [WRAPPERS] = TRACE_WRAPPERS_SETTING,
    {0},
};

struct torch_state {
    const struct settings *settings;
    struct pickle pickle;
};

static void on_start(void *state, const struct analyzer_setup *setup)
{
    *(struct torch_state *)state =
        (struct torch_state){setup->settings, {snapshot_words, WORD_COUNT}};
}

static void on_bytes(void *state, str bytes, struct source *out)
{
    (void)out;
    pickle_feed(&((struct torch_state *)state)->pickle, bytes);
}

static bool has_word(const struct pickle *pickle, enum word word)
{
    return pickle->words_seen >> word & 1;
}

/* Other programs' pickles have "segments" too, but one that stops early may show no more than that.
 */
static bool is_snapshot(const struct pickle *pickle)
{
    bool is_unfinished = pickle->status != PICKLE_WHOLE && pickle->status != PICKLE_NOT_PLAIN;

    if (!pickle_is_dict(pickle_top(pickle)))
        return pickle->status == PICKLE_OPEN && !pickle->stack.count;
    if (has_word(pickle, WORD_DEVICE_TRACES) ||
        (has_word(pickle, WORD_SEGMENTS) && has_word(pickle, WORD_TOTAL_SIZE)))
        return true;
    return is_unfinished && (!pickle->words_seen || has_word(pickle, WORD_SEGMENTS) ||
                             has_word(pickle, WORD_ANNOTATIONS) || has_word(pickle, WORD_SETTINGS));
}

static void report_unreadable(const char *fault, struct source *out)
{
    source_problem(out, PROBLEM_UNREADABLE, 0,
                   "the PyTorch snapshot %s; give the file as _dump_snapshot wrote it, with "
                   "PyTorch 2.1 or later",
                   fault);
}

static void report_failure(enum pickle_status status, struct source *out)
{
    static const char fewer[] = "record fewer events, with max_entries";

    if (status == PICKLE_OPEN)
        source_problem(
            out, PROBLEM_TRUNCATED, 0,
            "the PyTorch snapshot ends early; let _dump_snapshot finish, or copy the file again");
    else if (status == PICKLE_NOT_PLAIN)
        report_unreadable("is damaged, or holds more than plain data", out);
    else if (status == PICKLE_TOO_DEEP)
        source_problem(out, PROBLEM_LIMIT, 0,
                       "the PyTorch snapshot nests deeper than the limit of %d; give the file as "
                       "_dump_snapshot wrote it",
                       PICKLE_DEEPEST);
    else if (status == PICKLE_TOO_MANY_MEMOS)
        source_problem(out, PROBLEM_LIMIT, 0,
                       "the PyTorch snapshot's memo has more than the limit of %s objects; %s",
                       units_count(PICKLE_MOST_MEMOS).text, fewer);
    else
        source_problem(out, PROBLEM_LIMIT, 0,
                       "the PyTorch snapshot needs more than the limit of %s of memory; %s",
                       units_bytes(PICKLE_MOST_BYTES).text, fewer);
}

static void report_snapshot(const struct torch_state *log, struct source *out)
{
    struct snapshot *snapshot = alloc_zeroed(1, sizeof *snapshot);
    const char *fault = snapshot_read(snapshot, &log->pickle);
    struct snapshot_analysis analysis = {
        &torch_analyzer.tool,
        {settings_number(log->settings, &settings[SKIP_STEPS]),
         settings_number(log->settings, &settings[DURATION_STEPS])},
        settings_list(log->settings, &settings[WRAPPERS]),
        snapshot,
        {&log->pickle},
        out};

    for (size_t i = 0; !fault && i < SNAPSHOT_MOST_DEVICES; i++) {
        if (snapshot->devices[i].reserved_bytes || snapshot->devices[i].events.count)
            device_report(&analysis, i);
    }
    if (fault)
        report_unreadable(fault, out);
    else if (!out->observations.count)
        source_problem(
            out, PROBLEM_INCONCLUSIVE, 0,
            "the PyTorch snapshot shows no device in use; dump it from the process that trains");
    stack_sites_release(&analysis.sites);
    snapshot_release(snapshot);
    free(snapshot);
}

static void on_finish(void *state, struct source *out)
{
    struct torch_state *log = state;

    if (!is_snapshot(&log->pickle))
        out->skipped = "pickle";
    else if (log->pickle.status == PICKLE_WHOLE)
        report_snapshot(log, out);
    else
        report_failure(log->pickle.status, out);
    pickle_release(&log->pickle);
}

static const struct checker checker = {
    .to_see_check = "record at least three steps of the optimizer",
};

const struct analyzer torch_analyzer = {
    .tool = {"torch", "PyTorch", "memory snapshots of CUDA and Ascend devices", torch_metrics,
             settings, .checker = &checker, .expected_again = true, .step_noun = "trace",
             .sample_noun = "step", .instance_noun = "snapshot", .subject_noun = "device"},
    .triggers = (const char *const[]){NULL},
    .state_size = sizeof(struct torch_state),
    .start = on_start,
    .claims = pickle_starts,
    .bytes = on_bytes,
    .finish = on_finish,
};
