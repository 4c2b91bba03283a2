#include "gate/facts/steps.h"

struct facts facts_gather(const struct run *run, const struct gate_terms *terms, struct arena *kept)
{
    struct facts facts = {run, terms, kept, .log_count = run->sources.count};

    facts.logs = arena_new(&facts.scratch, struct log, facts.log_count);
    for (size_t i = 0; i < facts.log_count; i++) {
        facts.logs[i].source = run->sources.items[i];
        VEC_EACH (const struct tool *const, tool, &run->sources.items[i]->tools)
            facts.tools |= facts_bit(&facts, *tool);
    }
    boards_find(&facts);
    subjects_gather(&facts);
    entries_gather(&facts);
    nights_join(&facts);
    boards_index_silent_logs(&facts);
    subjects_sort(&facts);
    suppress_entries(&facts);
    kill_pairs_join(&facts);
    evidence_gather(&facts);
    instances_gather(&facts);
    return facts;
}

void facts_release(struct facts *facts)
{
    VEC_EACH (struct subject_facts *, process, &facts->processes)
        vec_release(&(*process)->cases);
    vec_release(&facts->subjects);
    vec_release(&facts->processes);
    vec_release(&facts->entries);
    vec_release(&facts->observations);
    vec_release(&facts->problems);
    map_release(&facts->subject_by_name);
    map_release(&facts->case_by_function);
    map_release(&facts->test_by_command);
    map_release(&facts->longest_boots);
    map_release(&facts->silent_logs);
    arena_release(&facts->scratch);
}
