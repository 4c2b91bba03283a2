#include "analyzers/memscope/analyse/judge.h"

#include <inttypes.h>

#include "analyzers/memscope/analyse/findings.h"
#include "analyzers/memscope/analyse/leaks.h"
#include "analyzers/memscope/analyse/marks.h"
#include "analyzers/memscope/analyse/ooms.h"
#include "analyzers/memscope/analyse/peak.h"
#include "analyzers/memscope/analyse/usage.h"
#include "analyzers/memscope/metrics.h"
#include "analyzers/memscope/read/file_name.h"
#include "analyzers/memscope/show/pool_tables.h"

enum {
    MOST_FEATURED_POOLS = 8,
    /* A caching allocator takes new segments for a few steps, even where its use stays level. */
    FEWEST_STEPS_FOR_SEGMENTS = 5,
};

struct dump_analysis {
    const struct events *events;
    struct source *out;
    const char *node;
    struct pool_tables pool_tables;
    struct mark_tables mark_tables;
    size_t pool_count;
    bool has_result;
};

struct process_analysis {
    struct dump_analysis *dump;
    const struct dump_process *process;
    struct process_timeline timeline;
    struct block_pairing pairing;
    struct observation **observations; /* For each pool. */
    int64_t steps, judged_devices, unjudged_devices;
    /* A device that was not judged, and grew after the first step; else NUMBER_NONE. */
    int64_t growing_device;
    uint32_t last_step_end;
    bool has_use_at_end, lacks_blocks, lacks_frees;
};

struct device_analysis {
    int32_t number;
    struct steps steps;
    uint32_t marks[MARK_COUNT];
    struct observation *first_observation;
    bool has_marks, has_framework_pool, grows_during_steps;
    bool has_growing_pool; /* Of a framework, so that its segments explain HAL's growth. */
};

static uint32_t first_step_end(const struct process_timeline *timeline)
{
    VEC_EACH (const struct boundary, boundary, &timeline->boundaries) {
        if (boundary->is_end)
            return boundary->id;
    }
    return UINT32_MAX;
}

static void observe(struct pool_scope *scope, struct dump_analysis *dump, bool is_expected_again)
{
    const struct device_pool *pool = scope->pool;
    const char *name = scope_pool_name(scope);
    struct source *out = scope->out;
    bool is_host = pool->device == HOST_DEVICE;
    int64_t steps = vec_last(&scope->steps->spans)->ended;

    scope->device_name = is_host ? "the host" : source_format(out, "device %d", pool->device);
    scope->caption = source_format(out, "Process %" PRId64 ", %s, %s", scope->process->pid,
                                   scope->device_name, name);
    scope->is_repeat = ++dump->pool_count > MOST_FEATURED_POOLS;
    scope->observation = source_observe(out, scope->events->setup.tool, pool->line);
    scope->observation->command = (struct command_name){
        name, is_host ? name : source_format(out, "%s %s", scope->device_name, name)};
    scope->observation->is_expected_again = is_expected_again;
    scope->observation->instance = dump->node;
    scope->observation->last_us = scope->process->last_ns / 1000;
    if (is_expected_again)
        scope->observation->steps = steps;
    if (is_expected_again || !dump->has_result)
        observation_measure(scope->observation, &memscope_metrics[MEMSCOPE_STEPS], steps);
    for (int metric = MEMSCOPE_LEAKED; metric <= MEMSCOPE_UNFREED; metric++)
        observation_measure(scope->observation, &memscope_metrics[metric], 0);
    dump->has_result = true;
}

static void report_framework_pool(const struct pool_usage *usage, const struct pool_scope *scope)
{
    const struct pool_changes *changes = scope->changes;

    pool_peak_report(usage->meter.peak, usage->meter.peak_id, scope);
    pool_tables_add_inefficiencies(scope);
    findings_add_note("Double MALLOC", "An address that was live was allocated again.",
                      changes->double_mallocs, changes->first_odd_line, scope);
    findings_add_note("FREE of an unknown block",
                      "The dump has no MALLOC for it, as when collection starts late.",
                      changes->unmatched_frees, changes->first_odd_line, scope);
    if (usage->missing_bytes)
        source_problem(scope->out, PROBLEM_TRUNCATED, 0,
                       "the %s pool of %s grew by %s more than the dump's rows explain, so live "
                       "blocks are missing, as when a job is killed; let it exit normally",
                       scope_pool_name(scope), scope->device_name,
                       units_bytes(usage->missing_bytes).text);
}

static bool is_of_host_alone(const struct dump_process *process)
{
    VEC_EACH (const struct device_pool, pool, &process->pools) {
        if (pool->device != HOST_DEVICE)
            return false;
    }
    return true;
}

/* The collector gives the host a file of its own, and the step markers are in the device's. */
static void report_host_without_steps(const struct pool_scope *scope)
{
    if (pool_use_rises_late(scope))
        source_problem(scope->out, PROBLEM_INCONCLUSIVE, 0,
                       "host memory grew late in process %" PRId64 ", but this file has no step "
                       "markers; append it to the CSV file of one of that process's devices",
                       scope->process->pid);
    else
        findings_add_note("Pinned memory had no steps to be judged by",
                          "It did not grow beyond chance in the second half of the job.", 1, 0,
                          scope);
}

/* Returns the step with which the first leak starts that goes on to the end, or NUMBER_NONE. */
static int64_t report_leaks(struct dump_analysis *dump, struct device_analysis *device,
                            struct use_meter *meter, const struct pool_scope *scope)
{
    if (scope->pool->kind == POOL_HAL && device->has_marks &&
        marks_report(&dump->mark_tables, device->marks, scope))
        return NUMBER_NONE;

    int64_t step = pool_leaks_report(
        meter, device->has_growing_pool || device->steps.judged < FEWEST_STEPS_FOR_SEGMENTS, scope);
    device->has_growing_pool |= pool_is_of_framework(scope->pool->kind) && step != NUMBER_NONE;
    return step;
}

static void judge_pool(struct process_analysis *analysis, struct device_analysis *device,
                       size_t index)
{
    struct dump_analysis *dump = analysis->dump;
    const struct dump_process *process = analysis->process;
    struct pool_scope scope = {dump->events,
                               process,
                               analysis->pairing.lifetimes,
                               &process->pools.items[index],
                               &analysis->pairing.pools[index],
                               &device->steps,
                               .out = dump->out};
    bool is_of_framework = pool_is_of_framework(scope.pool->kind);
    bool is_judged =
        device->steps.could_flag || (scope.pool->kind == POOL_HAL && device->has_marks);
    bool is_host_file = is_of_host_alone(process) && !analysis->timeline.boundaries.count;

    if (!is_of_framework && !is_judged && !is_host_file)
        return;

    struct pool_usage usage = pool_usage_of(&scope);
    /* The driver's pools come and go with what a framework happens to need. */
    observe(&scope, dump,
            is_judged && (is_of_framework || (!device->has_framework_pool && device->number >= 0)));
    analysis->observations[index] = scope.observation;
    if (!device->first_observation)
        device->first_observation = scope.observation;
    scope.observation->leak_check =
        is_judged && !analysis->lacks_frees ? LEAK_CHECK_SEEN : LEAK_CHECK_UNSEEN;
    pool_tables_start(&dump->pool_tables, &usage.meter, &scope);
    pool_tables_add(&dump->pool_tables, &usage.meter,
                    analysis->lacks_frees ? NUMBER_NONE
                                          : report_leaks(dump, device, &usage.meter, &scope),
                    &scope);
    if (is_host_file)
        report_host_without_steps(&scope);
    if (is_of_framework) {
        report_framework_pool(&usage, &scope);
        device->has_framework_pool = true;
        device->grows_during_steps |= usage.meter.peak_id > first_step_end(&analysis->timeline);
        analysis->has_use_at_end |= usage.meter.open.end > 0;
        analysis->lacks_blocks |= usage.missing_bytes > 0;
    }
    use_meter_release(&usage.meter);
}

/* They are of the whole device, so its first pool stands for it. On the host they are the RSS. */
static void measure_device(const struct process_analysis *analysis,
                           const struct device_analysis *device)
{
    VEC_EACH (const struct device_pool, pool, &analysis->process->pools) {
        if (pool->device != device->number || pool->device == HOST_DEVICE ||
            !device->first_observation)
            continue;
        observation_measure(device->first_observation, &memscope_metrics[MEMSCOPE_PEAK_PROCESS],
                            pool->peak_process);
        observation_measure(device->first_observation, &memscope_metrics[MEMSCOPE_PEAK_DEVICE],
                            pool->peak_device);
    }
}

static void judge_device(struct process_analysis *analysis, int32_t number)
{
    const struct dump_process *process = analysis->process;
    const struct memscope_setup *setup = &analysis->dump->events->setup;
    struct device_analysis device = {number,
                                     timeline_steps(&analysis->timeline, number, setup->rule)};

    device.has_marks = number >= 0 && marks_find(device.marks, process, number, setup);
    for (enum pool_kind kind = 0; kind < POOL_COUNT; kind++) {
        for (size_t i = 0; i < process->pools.count; i++) {
            if (process->pools.items[i].device == number && process->pools.items[i].kind == kind)
                judge_pool(analysis, &device, i);
        }
    }
    measure_device(analysis, &device);
    analysis->steps = MAX(analysis->steps, vec_last(&device.steps.spans)->ended);
    analysis->last_step_end = MAX(analysis->last_step_end, device.steps.last_end_id);
    if (device.has_marks || (device.has_framework_pool && device.steps.could_flag)) {
        analysis->judged_devices++;
    } else if (device.has_framework_pool) {
        analysis->unjudged_devices++;
        analysis->growing_device = device.grows_during_steps ? number : analysis->growing_device;
    }
    steps_release(&device.steps);
}

static void report_coverage(const struct process_analysis *analysis)
{
    const struct events *events = analysis->dump->events;
    struct source *out = analysis->dump->out;
    struct pool_scope scope = {events, .out = out};
    int64_t pid = analysis->process->pid;

    if (analysis->judged_devices && analysis->growing_device != NUMBER_NONE)
        source_problem(out, PROBLEM_INCONCLUSIVE, 0,
                       "device %" PRId64 " of process %" PRId64 " grew during the steps, but has "
                       "too few step markers to be judged; mark its steps too",
                       analysis->growing_device, pid);
    else if (analysis->judged_devices)
        findings_add_note("A device had too few steps to be judged",
                          "Other devices of its process were judged.", analysis->unjudged_devices,
                          0, &scope);
    else if (analysis->unjudged_devices)
        source_problem(out, PROBLEM_INCONCLUSIVE, 0,
                       "process %" PRId64 " completed %" PRId64 " step%s, too few to judge leaks; "
                       "run at least %" PRId64 " and mark them with msmemscope.step() or an MSTX "
                       "range named 'step start', or set 'mark'",
                       pid, analysis->steps, text_plural(analysis->steps),
                       steps_needed(events->setup.rule));
    findings_add_note("The dump has both kinds of step marker",
                      "The kind that comes first was used, and the other ignored.",
                      analysis->timeline.has_both_markers, 0, &scope);
    if (analysis->timeline.has_clashing_ids)
        source_problem(out, PROBLEM_UNREADABLE, 0,
                       "different rows of process %" PRId64 " have the same ID, as when the dumps "
                       "of two runs are joined; give each as a file of its own",
                       pid);
}

/*
 * The collector writes the live blocks only at exit. So a dump that lists none, though memory was
 * in use and blocks are missing from its numbering, is of a job that never got there.
 */
static bool was_killed(const struct process_analysis *analysis)
{
    const struct block_pairing *pairing = &analysis->pairing;

    for (size_t i = 0; i < pairing->pool_count; i++) {
        if (pairing->pools[i].live_blocks)
            return false;
    }
    return analysis->has_use_at_end && pairing->last_allocation > pairing->blocks;
}

static void set_ends(const struct process_analysis *analysis)
{
    bool is_killed = was_killed(analysis), is_whole = !is_killed && !analysis->lacks_blocks;
    /* A problem or an OOM has already said why it ended, once for all of its pools. */
    bool is_explained =
        analysis->lacks_blocks || ooms_follow(analysis->process, analysis->last_step_end);

    for (size_t i = 0; i < analysis->pairing.pool_count; i++) {
        struct observation *observation = analysis->observations[i];

        if (!observation)
            continue;
        if (!is_whole)
            observation->leak_check = LEAK_CHECK_UNSEEN;
        observation->end = is_whole ? END_PASSED : is_explained ? END_UNSEEN : END_DIED;
        if (observation->end == END_DIED)
            observation->ending = "was killed before it wrote its live blocks";
    }
}

static void judge_process(struct dump_analysis *dump, struct dump_process *process)
{
    struct process_analysis analysis = {dump, process, timeline_of(process),
                                        .growing_device = NUMBER_NONE};

    analysis.lacks_frees = events_lack_frees(process);
    if (analysis.lacks_frees)
        source_problem(dump->out, PROBLEM_INCONCLUSIVE, 0,
                       "process %" PRId64 " freed memory, but the dump has no FREE rows, so leaks "
                       "cannot be judged; collect with --events=alloc,free",
                       process->pid);
    analysis.pairing = pairing_of(process, &analysis.timeline);
    analysis.observations = alloc_zeroed(process->pools.count, sizeof(struct observation *));
    VEC_EACH (const struct device, device, &process->devices) {
        if (device->number != ANY_DEVICE)
            judge_device(&analysis, device->number);
    }
    ooms_report(&(struct oom_scope){dump->events, process, analysis.observations,
                                    analysis.last_step_end, dump->out});
    report_coverage(&analysis);
    set_ends(&analysis);
    free((void *)analysis.observations);
    pairing_release(&analysis.pairing);
    timeline_release(&analysis.timeline);
}

static int by_pid(const void *left, const void *right)
{
    return COMPARE(((const struct dump_process *)left)->pid,
                   ((const struct dump_process *)right)->pid);
}

static int by_number(const void *left, const void *right)
{
    return COMPARE((uint32_t)((const struct device *)left)->number,
                   (uint32_t)((const struct device *)right)->number);
}

static void report_limits(const struct events *events, struct source *out)
{
    if (events->sites.is_full)
        source_problem(out, PROBLEM_LIMIT, 0,
                       "the dump has more than %s different stacks or names; collect fewer frames",
                       units_count(MOST_SITES).text);
    if (events->has_too_many_devices)
        source_problem(out, PROBLEM_LIMIT, 0,
                       "a process of the dump has more than %d devices, and the rest were not "
                       "read; give each device's file on its own",
                       MOST_DEVICES);
}

void judge_dump(struct events *events, struct source *out)
{
    struct dump_analysis dump = {events, out, file_name_node(out)};

    source_saw(out, events->setup.tool);
    vec_sort(&events->processes, by_pid);
    VEC_EACH (struct dump_process, process, &events->processes) {
        vec_sort(&process->devices, by_number);
        if (events->setup.mark)
            events_add_hal_pools(process);
        judge_process(&dump, process);
    }
    for (int metric = MEMSCOPE_STEPS; !dump.has_result && metric <= MEMSCOPE_UNFREED; metric++)
        source_measure(out, &memscope_metrics[metric], 0);
    if (events->setup.mark && !dump.mark_tables.devices)
        source_problem(out, PROBLEM_INCONCLUSIVE, 0,
                       "no device has three marks named '%s' from index %" PRId64
                       " on; check 'mark' and 'mark_index'",
                       events->setup.mark, events->setup.mark_index);
    else if (!dump.has_result)
        source_problem(out, PROBLEM_INCONCLUSIVE, 0,
                       "the dump has no allocation from a memory pool, so its steps cannot be "
                       "judged; collect with --events=alloc,free, or set 'mark'");
    report_limits(events, out);
}
