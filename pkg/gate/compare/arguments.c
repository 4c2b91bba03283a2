/*
 * A tool names a program by its arguments, so a temporary file gives it a new name in each run.
 * Such a run is held to the worst figure of its program. If all of the program's runs have new
 * names, and an earlier night had as many, the largest is held to the largest, and so on down.
 */
#include "base/hash.h"
#include "gate/compare/steps.h"

/* In place of how many runs ago it went. */
enum { CAME = -1, STAYED = -2 };

struct run_figure {
    uint64_t key; /* Of the program, the metric and the method. */
    int64_t age;
    int64_t value;
    struct subject_figure *figure; /* If it came. */
};

static uint64_t key_of(const char *program, const struct metric *metric, const char *method)
{
    return hash_str(hash_str((uintptr_t)metric, str_of(program)), str_of(method));
}

static int by_key_oldest_first(const void *left, const void *right)
{
    const struct run_figure *a = left, *b = right;

    return a->key != b->key   ? COMPARE(a->key, b->key)
           : a->age != b->age ? COMPARE(b->age, a->age)
                              : COMPARE(a->value, b->value);
}

static const struct run_figure *end_of_age(const struct run_figure *first,
                                           const struct run_figure *end)
{
    const struct run_figure *next = first;

    while (next < end && next->age == first->age)
        next++;
    return next;
}

/* They have one key. The oldest night that fits is taken, so that small rises cannot add up. */
static void compare_runs(const struct run_figure *first, const struct run_figure *end)
{
    const struct run_figure *came = first, *night = first;

    while (came < end && came->age > CAME)
        came++;
    if (came == first || came == end || !came->figure)
        return;

    const struct run_figure *stayed = end_of_age(came, end);
    int64_t worst = NUMBER_NONE;
    for (const struct run_figure *each = first; each < end; each++) {
        if (!each->figure &&
            (worst == NUMBER_NONE || metric_exceeds(came->figure->metric, each->value, worst)))
            worst = each->value;
    }
    while (night < came && end_of_age(night, came) - night != stayed - came)
        night = end_of_age(night, came);
    for (const struct run_figure *each = came; each < stayed; each++) {
        each->figure->is_unmatched = night == came || stayed < end;
        each->figure->accepted = each->figure->is_unmatched ? worst : night[each - came].value;
    }
}

void arguments_compare(struct comparison *comparison)
{
    VEC(struct run_figure) runs = {0};

    VEC_EACH (struct subject_facts *const, now, &comparison->facts->processes) {
        struct match *match = &comparison->matches[(*now)->index];

        if ((*now)->naming != NAMED_BY_TOOL || match->before)
            continue;
        VEC_EACH (struct subject_figure, figure, &match->figures)
            vec_push(&runs, (struct run_figure){
                                key_of((*now)->command.program, figure->metric, figure->method),
                                CAME, figure->value, figure});
    }
    for (size_t i = 0, came = runs.count; came && i < comparison->accepted->subjects.count; i++) {
        const struct accepted_subject *before = &comparison->accepted->subjects.items[i];

        for (size_t k = 0;
             before->naming == NAMED_BY_TOOL && !before->never_finished && k < before->figure_count;
             k++) {
            const struct accepted_subject_figure *figure = &before->figures[k];

            vec_push(&runs,
                     (struct run_figure){
                         key_of(before->command.program, figure->metric, figure->method),
                         comparison->successors[i] ? STAYED : before->absent_runs, figure->value});
        }
    }
    vec_sort(&runs, by_key_oldest_first);
    for (size_t first = 0, end = 0; first < runs.count; first = end) {
        while (end < runs.count && runs.items[end].key == runs.items[first].key)
            end++;
        compare_runs(runs.items + first, runs.items + end);
    }
    vec_release(&runs);
}
