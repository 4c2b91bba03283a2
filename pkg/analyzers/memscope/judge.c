#include "analyzers/memscope/judge.h"

#include <inttypes.h>

#include "analyzers/memscope/marks.h"
#include "analyzers/memscope/pools.h"

struct judgement {
    const struct events *events;
    struct source *out;
    struct pool_tables pool_tables;
    struct mark_tables mark_tables;
    bool has_result;
};

struct coverage {
    int64_t steps, judged_devices, unjudged_devices;
    const struct device *growing; /* One that was not judged, and grew after the first step. */
};

static bool grows_during_steps(const struct device *device, const struct timeline *timeline)
{
    VEC_EACH (const struct boundary, boundary, &timeline->boundaries) {
        if (!boundary->is_end)
            continue;
        for (size_t pool = 0; pool < STEP_POOLS; pool++) {
            if (device->pools[pool].is_used && device->pools[pool].peak_id > boundary->id)
                return true;
        }
        break;
    }
    return false;
}

static void judge_device(struct judgement *judgement, const struct process *process,
                         const struct timeline *timeline, struct device_replay *replays,
                         size_t index, struct coverage *coverage)
{
    const struct device *device = &process->devices.items[index];
    struct scope scope = {judgement->events, process->pid, device->number, 0, judgement->out};
    bool has_pools = false;

    for (; scope.pool < STEP_POOLS; scope.pool++) {
        if (!device->pools[scope.pool].is_used)
            continue;
        has_pools = true;
        pools_report(&judgement->pool_tables, &replays[index].pools[scope.pool],
                     &device->pools[scope.pool], &scope);
    }
    coverage->steps = MAX(coverage->steps, replays[index].steps_ended);
    if (marks_judge(&judgement->mark_tables, process, timeline, index, &scope) ||
        (has_pools && replay_could_flag(&replays[index], &judgement->events->settings))) {
        coverage->judged_devices++;
    } else if (has_pools) {
        coverage->unjudged_devices++;
        coverage->growing = grows_during_steps(device, timeline) ? device : coverage->growing;
    }
}

static void report_too_few_steps(const struct judgement *judgement, const struct process *process,
                                 int64_t steps)
{
    const struct memscope_settings *settings = &judgement->events->settings;

    source_problem(
        judgement->out, PROBLEM_INCONCLUSIVE, 0,
        "process %" PRId64 " completed %" PRId64 " step%s, too few to judge leaks; run "
        "at least %" PRId64 " and mark them with msmemscope.step() or an MSTX range "
        "named 'step start', or set 'mark'",
        process->pid, steps, text_plural(steps),
        number_add(number_add(MAX(settings->skip_steps, 1), settings->duration_steps), 1));
}

static void judge_process(struct judgement *judgement, struct process *process)
{
    struct source *out = judgement->out;
    struct timeline timeline = timeline_of(process);
    struct device_replay *replays = replay_process(judgement->events, process, &timeline);
    struct coverage coverage = {0};

    for (size_t i = 0; i < process->devices.count; i++)
        judge_device(judgement, process, &timeline, replays, i, &coverage);
    source_measure(out, memscope_metric(MEMSCOPE_STEPS), coverage.steps);
    judgement->has_result |= coverage.judged_devices || coverage.unjudged_devices;
    if (coverage.judged_devices && coverage.growing)
        source_problem(out, PROBLEM_INCONCLUSIVE, 0,
                       "device %" PRId64 " of process %" PRId64
                       " grew during the steps, but has too "
                       "few step markers to be judged; mark its steps too",
                       coverage.growing->number, process->pid);
    else if (coverage.judged_devices)
        findings_add_note("A device had too few steps to be judged",
                          "Other devices of its process were judged.", coverage.unjudged_devices, 0,
                          out);
    else if (coverage.unjudged_devices)
        report_too_few_steps(judgement, process, coverage.steps);
    findings_add_note("The dump has both kinds of step marker",
                      "The kind that comes first was used, and the other ignored.",
                      timeline.has_both_markers, 0, out);
    if (timeline.has_clashing_ids)
        source_problem(out, PROBLEM_UNREADABLE, 0,
                       "different rows of process %" PRId64 " have the same ID, as when the dumps "
                       "of two runs are joined; give each as a file of its own",
                       process->pid);
    replay_release(replays, process->devices.count);
    timeline_release(&timeline);
}

static int by_pid(const void *left, const void *right)
{
    return COMPARE(((const struct process *)left)->pid, ((const struct process *)right)->pid);
}

void judge_dump(struct events *events, struct source *out)
{
    struct judgement judgement = {events, out};

    source_saw(out, &memscope_analyzer.tool);
    for (int metric = MEMSCOPE_STEPS; metric <= MEMSCOPE_UNFREED; metric++)
        source_measure(out, memscope_metric(metric), 0);
    vec_sort(&events->processes, by_pid);
    VEC_EACH (struct process, process, &events->processes)
        judge_process(&judgement, process);
    if (events->settings.mark && !judgement.mark_tables.devices)
        source_problem(out, PROBLEM_INCONCLUSIVE, 0,
                       "no device has three marks named '%s' from index %" PRId64
                       " on; check 'mark' and 'mark_index'",
                       events->settings.mark, events->settings.mark_index);
    else if (!judgement.has_result)
        source_problem(out, PROBLEM_INCONCLUSIVE, 0,
                       "the dump has no allocation from a memory pool, so its steps cannot be "
                       "judged; collect with --events=alloc,free, or set 'mark'");
    if (events->sites.is_full)
        source_problem(out, PROBLEM_LIMIT, 0,
                       "the dump has more than %s different stacks and names; collect fewer frames",
                       units_count(MOST_SITES).text);
}
