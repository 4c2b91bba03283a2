#include "analyzers/sanitizer/processes.h"

struct sanitized_process *processes_get(struct sanitized_processes *processes, int64_t pid)
{
    size_t index = map_intern(&processes->by_pid, (uint64_t)pid, processes->all.count);

    if (index == processes->all.count)
        vec_push(&processes->all, arena_new(&processes->arena, struct sanitized_process, 1));
    return processes->all.items[index];
}

struct sanitized_process *processes_find(const struct sanitized_processes *processes, int64_t pid)
{
    size_t index = map_get(&processes->by_pid, (uint64_t)pid);

    return index == MAP_ABSENT ? NULL : processes->all.items[index];
}

void processes_release(struct sanitized_processes *processes)
{
    VEC_EACH (struct sanitized_process *const, process, &processes->all)
        rechecks_release(&(*process)->rechecks);
    vec_release(&processes->all);
    map_release(&processes->by_pid);
    arena_release(&processes->arena);
}

struct observation *sanitized_observe(struct sanitized_process *process, struct sanitizer_log *log,
                                      int64_t line)
{
    if (!process->observation) {
        process->id = ++log->last_id;
        process->observation = source_observe(log->out, &sanitizer_analyzer.tool, line);
    }
    return process->observation;
}

void sanitized_cut_short(struct sanitized_process *process, const char *ending)
{
    process->observation->end = END_DIED;
    process->observation->ending = ending;
    process->observation->leak_check = LEAK_CHECK_UNSEEN;
    process->observation = NULL;
}

bool sanitized_has_run_out(const struct sanitized_process *process, int64_t line)
{
    /* A dying sanitizer prints its whole memory map between two such lines. */
    enum { SAME_DEATH_LINES = 5000 };

    return process && process->oom_line && line - process->oom_line < SAME_DEATH_LINES;
}
