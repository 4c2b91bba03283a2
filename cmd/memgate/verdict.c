#include "verdict.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analyzers/registry.h"
#include "base/file.h"
#include "base/pool.h"
#include "output.h"
#include "overview.h"
#include "report/formats/console.h"
#include "report/formats/github.h"
#include "report/summary/summary.h"
#include "run.h"
#include "terminal.h"
#include "terms.h"

struct gate_call {
    const struct options *options;
    bool (*gather)(const struct options *options, const struct policy *policy, struct run *run,
                   struct error *err);
    struct report_folder folder;
    struct terms terms;
    struct run run;
    struct summary summary;
    int jobs;
};

static bool prepare(struct gate_call *call, struct error *err)
{
    const struct options *options = call->options;

    return output_prepare(&call->folder, options, err) && setup_jobs(options, &call->jobs, err) &&
           terms_load(&call->terms, options, err);
}

struct reading {
    struct gate_call *call;
    bool succeeded;
    struct error error;
};

static void read_earlier_runs(void *argument)
{
    struct reading *reading = argument;
    struct gate_call *call = reading->call;

    reading->succeeded = terms_load_earlier_runs(&call->terms, call->options, &reading->error);
}

static void read_this_run(void *argument)
{
    struct reading *reading = argument;
    struct gate_call *call = reading->call;

    reading->succeeded =
        call->gather(call->options, &call->terms.policy, &call->run, &reading->error);
}

/* A small baseline goes first, so that a mistake in it shows at once. */
static bool read_runs(struct gate_call *call, struct error *err)
{
    struct reading earlier = {call}, now = {call};

    /* `run` waits for signals, which another thread would take from it. */
    if (call->options->command != COMMAND_RUN && call->jobs > 1 &&
        terms_have_large_runs(&call->terms, call->options)) {
        struct pool *pool = pool_create(2);

        pool_submit(pool, read_earlier_runs, &earlier);
        pool_submit(pool, read_this_run, &now);
        pool_finish(pool);
    } else {
        read_earlier_runs(&earlier);
        if (earlier.succeeded)
            read_this_run(&now);
    }
    *err = earlier.succeeded ? now.error : earlier.error;
    return earlier.succeeded && now.succeeded;
}

static bool judge_and_write(struct gate_call *call, struct error *err)
{
    struct run *run = &call->run;

    terms_judge(&call->terms, call->options, run);
    if (!run->accepted_today)
        call->folder.new_baseline = NULL;
    summary_build(&call->summary, run);
    call->summary.overview = overview_create(run);
    /* A pipeline of one's own may judge by a copy, which is not the file to write. */
    if (call->terms.ci.is_committed || !getenv("CI"))
        call->summary.baseline_file = call->terms.gate.baseline_path;
    if (!call->terms.ci.is_committed) {
        call->summary.accept_all = call->terms.ci.job.accept_all;
        call->summary.accept_only = call->terms.ci.job.accept_only;
    }
    return report_folder_write(&call->folder, &call->summary, call->jobs, err) &&
           ci_plan_store(&call->terms.ci, run, err);
}

static void announce_to_github(const struct summary *summary)
{
    struct buf commands = {0};
    struct error err;

    if (!github_append_summary(summary, &err))
        terminal_say("%s", err.message);
    github_add_annotations(&commands, summary);
    file_write_all(STDOUT_FILENO, buf_str(&commands), &err);
    buf_release(&commands);
}

static void warn_of_ci(const struct ci_plan *ci)
{
    VEC_EACH (const char *const, warning, &ci->warnings) {
        if (github_is_running())
            dprintf(STDOUT_FILENO, "::warning title=memgate::%s\n", *warning);
        else
            terminal_say("%s", *warning);
    }
}

static void announce(struct gate_call *call)
{
    struct arena *arena = &call->run.arena;
    struct buf text = {0};
    struct error ignored;

    if (call->options->command == COMMAND_RUN)
        call->summary.command_line = run_command_line(call->options, arena);
    if (!options_value(call->options, OPTION_QUIET)) {
        console_add_summary(&text, &call->summary, text_clean(arena, str_of(call->folder.path)),
                            terminal_has_colour());
        if (call->folder.new_baseline)
            buf_printf(&text, "Wrote what is accepted to %s; give it as --baseline from now.\n",
                       text_clean(arena, str_of(call->folder.new_baseline)));
    }
    /* The reports are written, so a reader that has gone away does not change the verdict. */
    signal(SIGPIPE, SIG_IGN);
    terminal_print(&text, &ignored);
    buf_release(&text);
    warn_of_ci(&call->terms.ci);
    if (github_is_running())
        announce_to_github(&call->summary);
    if (options_value(call->options, OPTION_WRITE_BASELINE) && !call->folder.new_baseline)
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
    struct gate_call call = {options, gather, .run.catalog = &registry_catalog};
    struct error err;
    bool ok = prepare(&call, &err) && read_runs(&call, &err) && judge_and_write(&call, &err);

    if (ok)
        announce(&call);
    enum status status = ok ? statuses[call.run.verdict] : terminal_fail(&err);
    summary_release(&call.summary);
    run_release(&call.run);
    terms_release(&call.terms);
    return status;
}
