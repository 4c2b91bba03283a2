/* Linux's OOM kills and kmemleak, from dmesg, syslog or the journal. */
#include "analyzers/kernel/kernel.h"

#include "analyzers/kernel/kills.h"
#include "analyzers/kernel/kmemleak.h"
#include "base/pattern.h"

/* A report has a few lines for each CPU and memory zone that say nothing to us. */
enum { PATIENCE = 2000 };

static const struct setting settings[] = {TRACE_WRAPPERS_SETTING, {0}};

struct state {
    struct kills kills;
    struct kmemleak kmemleak;
    int patience;
};

static void on_start(void *state, const struct analyzer_setup *setup)
{
    ((struct state *)state)->kmemleak.wrappers = settings_list(setup->settings, &settings[0]);
}

/* "Jan  5 15:19:27 host kernel: [ 5864.708440][ T4562] ", "<3>" and "3,123,456,-;" */
static struct message message_of(const struct line *line)
{
    enum { LONGEST_PREFIX = 120 };
    struct message it = {line->text, line->text, line->number};
    str before;

    if (str_cut(str_head(it.text, LONGEST_PREFIX), S("kernel:"), &before, NULL) &&
        (!before.len || str_ends(before, S(" ")))) {
        it.text = str_skip(it.text, before.len + S("kernel:").len);
        it.is_from_kernel = true;
    }
    it.is_from_kernel |= pattern_take(&it.text, "<%d>", NULL) ||
                         pattern_take(&it.text, "%d,%d,%d,%s;", NULL, NULL, NULL, NULL);
    pattern_take(&it.text, " [ %d.%d]", NULL, NULL);
    if (!pattern_take(&it.text, "[ T%d]", NULL))
        pattern_take(&it.text, "[ C%d]", NULL);
    it.text = str_trim_left(it.text);
    return it;
}

static enum want on_line(void *state, const struct line *line, struct source *out)
{
    struct state *it = state;
    struct message message = message_of(line);

    /* rsyslog joins the lines of one message. */
    for (str rest = message.text; rest.len;) {
        if (!str_cut(rest, S("#012"), &message.text, &rest)) {
            message.text = rest;
            rest.len = 0;
        }
        if (kmemleak_read(&it->kmemleak, &message, out) || kills_read(&it->kills, &message, out))
            it->patience = PATIENCE;
    }
    it->patience -= it->patience > 0;
    return it->patience ? WANT_NEXT_LINE : WANT_TRIGGER;
}

static void on_finish(void *state, struct source *out)
{
    struct state *it = state;

    /* The log went on long after the last report, so it was not cut there. */
    it->kills.invocation.is_over |= !it->patience;
    kills_finish(&it->kills, out);
    kmemleak_finish(&it->kmemleak, out);
}

static const struct metric metrics[] = {
    [KERNEL_KILLS] = {"kernel.oom_kills", "Processes that the OOM killer killed", UNIT_COUNT,
                      COMBINE_SUM, KIND_OOM},
    [KERNEL_LEAKED] = {"kernel.leaked_bytes", "Objects that kmemleak lists", UNIT_BYTES,
                       COMBINE_SUM, KIND_LEAK},
    {0},
};

const struct analyzer kernel_analyzer = {
    .tool = {"kernel", "Linux kernel", "OOM kills and kmemleak", metrics, settings,
             .silent_when_healthy = true},
    .triggers = (const char *const[]){" invoked oom-killer", "Killed process ", ": Kill process ",
                                      "oom-kill:constraint", "unreferenced object ",
                                      " new suspected memory", "not syncing: Out of m",
                                      "is deadlocked on memory", NULL},
    .state_size = sizeof(struct state),
    .start = on_start,
    .line = on_line,
    .finish = on_finish,
};
