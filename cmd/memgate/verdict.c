#include "verdict.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "analyzers/registry.h"
#include "base/hash.h"
#include "gate/gate.h"
#include "github.h"
#include "input/input.h"
#include "output.h"
#include "report/report.h"
#include "terminal.h"

struct hearing {
    const struct options *options;
    struct output output;
    struct policy policy;
    struct baseline baseline;
    struct gate_terms terms;
    struct run run;
    int jobs;
    const char *new_baseline; /* Where one was written, or NULL. */
};

static bool load_baseline(struct hearing *hearing, struct error *err)
{
    const char *path = options_value(hearing->options, OPTION_BASELINE);
    bool is_optional = options_value(hearing->options, OPTION_BASELINE_OPTIONAL);
    struct buf json = {0};

    if (!path || (access(path, F_OK) != 0 && errno == ENOENT)) {
        hearing->terms.baseline_is_absent = is_optional;
        return !path || is_optional ||
               error_set(err,
                         "baseline %s does not exist; for a first run, add --baseline-optional",
                         path);
    }
    bool ok = input_read_whole(&json, path, err) &&
              baseline_read(&hearing->baseline, &registry_catalog, buf_str(&json), err);
    buf_release(&json);
    hearing->terms.baseline = &hearing->baseline;
    return ok || error_prefix(err, "baseline %s", path);
}

static bool check_terms(const struct hearing *hearing, struct error *err)
{
    const struct gate_terms *terms = &hearing->terms;

    if (terms->accepts_today && options_value(hearing->options, OPTION_SHARD))
        return error_set(err, "a shard sees only its share; give --write-baseline to merge");
    VEC_EACH (const struct rule, rule, &hearing->policy.rules) {
        if (rule->max_increase.amount != NUMBER_NONE && !terms->baseline &&
            !terms->baseline_is_absent)
            return error_set(err,
                             "max_increase on %s needs --baseline; for a first run, add "
                             "--baseline-optional",
                             rule->metric->name);
    }
    return true;
}

static bool prepare(struct hearing *hearing, struct error *err)
{
    const struct options *options = hearing->options;

    hearing->terms.policy = &hearing->policy;
    hearing->terms.accepts_today = options_value(options, OPTION_WRITE_BASELINE);
    return output_prepare(&hearing->output, options, err) &&
           setup_jobs(options, &hearing->jobs, err) &&
           setup_policy(options, &hearing->policy, err) && load_baseline(hearing, err) &&
           check_terms(hearing, err);
}

static bool judge_and_write(struct hearing *hearing, struct error *err)
{
    const char *label = options_value(hearing->options, OPTION_LABEL);
    struct run *run = &hearing->run;
    struct gate_terms terms = hearing->terms;
    time_t now = time(NULL);
    char today[16];
    struct tm day;

    strftime(today, sizeof today, "%Y-%m-%d", gmtime_r(&now, &day));
    terms.today = today;
    run->label = label ? text_clean(&run->arena, str_of(label)) : NULL;
    if (run->is_shard)
        run->shards.items->instance = hash_str(run->shards.items->instance, str_of(label));
    gate_judge(run, &terms);
    if (gate_is_complete(run))
        hearing->new_baseline = options_value(hearing->options, OPTION_WRITE_BASELINE);
    return output_write(&hearing->output, run, hearing->new_baseline, hearing->jobs, err);
}

static void announce(struct hearing *hearing)
{
    struct arena *arena = &hearing->run.arena;
    struct buf text = {0};
    struct error ignored;

    if (!options_value(hearing->options, OPTION_QUIET)) {
        report_console(&text, &hearing->run, terminal_has_colour());
        buf_printf(&text, "Reports: %s\n", text_clean(arena, str_of(hearing->output.folder)));
        if (hearing->new_baseline)
            buf_printf(&text,
                       "Accepted this run's figures in %s; give it as --baseline from now.\n",
                       text_clean(arena, str_of(hearing->new_baseline)));
    }
    /* The reports are written, so a reader that has gone away does not change the verdict. */
    signal(SIGPIPE, SIG_IGN);
    terminal_print(&text, &ignored);
    buf_release(&text);
    github_announce(&hearing->run);
    if (hearing->terms.accepts_today && !hearing->new_baseline)
        terminal_say("no baseline was written, because the run has problems that are not allowed");
}

enum status verdict_reach(const struct options *options,
                          bool (*gather)(const struct options *options, const struct policy *policy,
                                         struct run *run, struct error *err))
{
    static const enum status statuses[VERDICT_COUNT] = {
        [VERDICT_PASS] = STATUS_PASS,
        [VERDICT_FAIL] = STATUS_FAIL,
        [VERDICT_INCOMPLETE] = STATUS_INCOMPLETE,
    };
    struct hearing hearing = {options, .run.catalog = &registry_catalog};
    struct error err;
    bool ok = prepare(&hearing, &err) && gather(options, &hearing.policy, &hearing.run, &err) &&
              judge_and_write(&hearing, &err);

    if (ok)
        announce(&hearing);
    enum status status = ok ? statuses[hearing.run.verdict] : terminal_fail(&err);
    run_release(&hearing.run);
    baseline_release(&hearing.baseline);
    policy_release(&hearing.policy);
    return status;
}
