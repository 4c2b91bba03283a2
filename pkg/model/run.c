#include "model/run.h"

#include <inttypes.h>

const char *const verdict_names[VERDICT_COUNT] = {"pass", "fail", "incomplete"};
const char *const finding_status_names[FINDING_STATUS_COUNT] = {"new",   "grown",     "known",
                                                                "fixed", "unchecked", "suppressed"};
const char *const check_kind_names[CHECK_KIND_COUNT] = {
    "rule", "findings", "input", "evidence", "suppression", "baseline", "notice", "coverage"};

static int by_name(const void *left, const void *right)
{
    const struct source *a = *(struct source *const *)left, *b = *(struct source *const *)right;
    int order = strcmp(a->name, b->name);

    return order ? order : COMPARE(a->order, b->order);
}

void run_sort(struct run *run)
{
    vec_sort(&run->sources, by_name);
}

struct table_kinds run_table_kinds(const struct run *run)
{
    struct table_kinds kinds = {0};
    struct map seen = {0};

    VEC_EACH (struct source *const, source, &run->sources) {
        VEC_EACH (struct table *const, table, &(*source)->tables) {
            if (map_add(&seen, (uintptr_t)(*table)->kind))
                vec_push(&kinds.list, (*table)->kind);
        }
    }
    map_release(&seen);
    return kinds;
}

size_t run_count_logs(const struct run *run, size_t first_source)
{
    size_t logs = 0;

    for (size_t i = first_source; i < run->sources.count; i++)
        logs += !run->sources.items[i]->skipped;
    return logs;
}

bool run_saw(const struct run *run, const struct tool *tool)
{
    VEC_EACH (struct source *const, source, &run->sources) {
        if (source_has(*source, tool))
            return true;
    }
    return false;
}

int64_t run_value(const struct run *run, const struct metric *metric)
{
    VEC_EACH (const struct run_metric, figure, &run->metrics) {
        if (figure->metric == metric)
            return figure->value;
    }
    return NUMBER_NONE;
}

int64_t past_run_value(const struct past_run *past, const struct metric *metric)
{
    for (size_t i = 0; i < past->measure_count; i++) {
        if (past->measures[i].metric == metric)
            return past->measures[i].value;
    }
    return NUMBER_NONE;
}

void run_add_name(struct buf *out, const struct run *run, int64_t number)
{
    const char *label = number == run->number ? run->label : NULL;

    VEC_EACH (const struct past_run, past, &run->history) {
        if (past->number == number)
            label = past->label;
    }
    if (label)
        buf_add(out, str_of(label));
    else
        buf_printf(out, "run %" PRId64, number);
}

void run_clear_judgement(struct run *run)
{
    vec_release(&run->subjects);
    vec_release(&run->gone_subjects);
    vec_release(&run->metrics);
    vec_release(&run->checks);
    vec_release(&run->findings);
    vec_release(&run->problems);
    vec_release(&run->history);
    vec_release(&run->series);
    accepted_release(&run->accepted);
}

void run_release(struct run *run)
{
    run_clear_judgement(run);
    VEC_EACH (struct source *, source, &run->sources)
        source_destroy(*source);
    vec_release(&run->sources);
    vec_release(&run->shards);
    vec_release(&run->loaded_kinds.list);
    vec_release(&run->changed_files);
    cause_pool_release(&run->causes);
    arena_release(&run->arena);
}
