/* Reports of the sanitizers, of libFuzzer and of Go's race detector. */
#include "analyzers/sanitizer/report_file.h"
#include "analyzers/sanitizer/stream.h"

/* How many lines of the program may come between two of a report. */
enum { PATIENCE = 1000 };
enum { FAIL_ON, WRAPPERS };

static const char *const optional_faults[] = {
    [FAULT_UNDEFINED] = "undefined", [FAULT_RACE] = "race", NULL};

static const struct setting settings[] = {
    [FAIL_ON] = {"fail_on", "Which of undefined (UBSan) and race (TSan, Go) are errors, not notes",
                 SETTING_LIST, .choices = optional_faults},
    [WRAPPERS] = TRACE_WRAPPERS_SETTING,
    {0},
};

static const struct metric metrics[] = {
    [SANITIZER_LEAKED_BYTES] = {"sanitizer.leaked_bytes", "LeakSanitizer's totals", UNIT_BYTES,
                                COMBINE_SUM, KIND_LEAK},
    [SANITIZER_ERRORS] = {"sanitizer.errors", "Memory errors, and the reports that fail_on names",
                          UNIT_COUNT, COMBINE_SUM, KIND_ERROR},
    [SANITIZER_OOMS] = {"sanitizer.oom_events",
                        "Failures of a sanitizer's allocator, and libFuzzer's limits", UNIT_COUNT,
                        COMBINE_SUM, KIND_OOM},
    {0},
};

static const struct checker checker = {
    .finds_errors = true,
    .traits = CHECKER_IS_FAMILY,
    .to_see_check = "build the tests with the sanitizer, and set LSAN_OPTIONS=log_threads=1, which "
                    "shows its leak check when that finds nothing",
    .to_outlive_report = "put exitcode=0 beside abort_on_error=1 in "
                         "ASAN_OPTIONS",
};

struct sanitizer_state {
    struct sanitizer_log log;
    VEC(struct sanitizer_stream *) streams;
    struct map by_origin;
    int patience;
};

static void on_start(void *state, const struct analyzer_setup *setup)
{
    struct sanitizer_log *log = &((struct sanitizer_state *)state)->log;
    const char *const *chosen = settings_list(setup->settings, &settings[FAIL_ON]);

    log->wrappers = settings_list(setup->settings, &settings[WRAPPERS]);
    for (; chosen && *chosen; chosen++) {
        for (size_t i = 0; optional_faults[i]; i++)
            log->fails_on[i] |= !strcmp(*chosen, optional_faults[i]);
    }
}

static enum want on_line(void *state, const struct line *line, struct source *out)
{
    struct sanitizer_state *sanitizer = state;
    size_t count = sanitizer->streams.count;
    size_t index = line->triggers ? map_intern(&sanitizer->by_origin, line->origin, count)
                                  : map_get(&sanitizer->by_origin, line->origin);

    sanitizer->log.out = out;
    if (index == count) {
        vec_push(&sanitizer->streams, alloc_zeroed(1, sizeof(struct sanitizer_stream)));
        sanitizer->streams.items[index]->log = &sanitizer->log;
    }
    if (index != MAP_ABSENT && stream_read(sanitizer->streams.items[index], line))
        sanitizer->patience = PATIENCE;
    sanitizer->patience -= sanitizer->patience > 0;
    return sanitizer->patience ? WANT_NEXT_LINE : WANT_TRIGGER;
}

static void on_finish(void *state, struct source *out)
{
    struct sanitizer_state *sanitizer = state;

    sanitizer->log.out = out;
    VEC_EACH (struct sanitizer_stream *const, stream, &sanitizer->streams) {
        stream_end(*stream);
        free(*stream);
    }
    vec_release(&sanitizer->streams);
    map_release(&sanitizer->by_origin);
    map_release(&sanitizer->log.counted);
}

static const char *const triggers[] = {"Sanitizer:",
                                       "Sanitizer has enc",
                                       "Sanitizer failed to",
                                       "Sanitizer CHECK",
                                       "Sanitizer can",
                                       "Sanitizer requires",
                                       "Sanitizer's alloc",
                                       " byte(s) in ",
                                       "==ABORTING",
                                       "==Processing thread ",
                                       "ASAN:DEADLY",
                                       ": runtime error: ",
                                       "WARNING: DATA RACE",
                                       "libFuzzer: ",
                                       "==Shadow memory range",
                                       "protect the shadow gap",
                                       "==ASan runtime does",
                                       "incompatible ASan",
                                       "Interceptors are not",
                                       "with RTLD_DEEPBIND flag",
                                       "ERROR: Can't open file",
                                       "ERROR: Can't create dir",
                                       NULL};

const struct analyzer sanitizer_analyzer = {
    .tool = {"sanitizer", "Sanitizer",
             "ASan, LSan, MSan, HWASan, UBSan, TSan, libFuzzer and Go's races", metrics, settings,
             .silent_when_healthy = true, .checker = &checker},
    .triggers = triggers,
    .state_size = sizeof(struct sanitizer_state),
    .start = on_start,
    .line = on_line,
    .inspect = report_file_inspect,
    .finish = on_finish,
};
