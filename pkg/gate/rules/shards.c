/* Whether a merge has every share of each job. */
#include "gate/rules/steps.h"

static int by_job_and_index(const void *left, const void *right)
{
    const struct shard *a = left, *b = right;

    return a->job != b->job       ? COMPARE(a->job, b->job)
           : a->count != b->count ? COMPARE(a->count, b->count)
           : a->index != b->index ? COMPARE(a->index, b->index)
                                  : COMPARE(a->instance, b->instance);
}

/* Jobs whose files are named alike come together, and must each give every share. */
static void judge_job(struct judgement *judgement, const struct shard *shards, size_t present)
{
    size_t *given = alloc_zeroed((size_t)shards->count + 1, sizeof *given), jobs = 0;
    struct absence absence = {{"shards", .kind = CHECK_EVIDENCE}, "shards"};
    struct buf absent = {0};
    bool is_empty = true, is_one_instance = true;

    for (size_t i = 0; i < present; i++) {
        given[shards[i].index]++;
        jobs = MAX(jobs, given[shards[i].index]);
        is_empty &= shards[i].is_empty;
        is_one_instance &= shards[i].instance == shards->instance;
    }
    for (int index = 1; index <= shards->count; index++) {
        if (given[index] < jobs)
            buf_printf(&absent, "%s%d/%d", absent.len ? ", " : "", index, shards->count);
    }
    if (absent.len)
        checks_add_missing(judgement, absence,
                           "The results of shard %.200s are absent; see why that job left none%s.",
                           buf_cstr(&absent),
                           jobs > 1 ? ", or why another is given twice"
                           : present < judgement->run->shards.count
                               ? ", or why it saw other files than the rest"
                               : "");
    else if (is_empty && run_count_logs(judgement->run, 0))
        checks_add_missing(judgement, absence,
                           "One job had no logs in any of its %d shards; check its paths.",
                           shards->count);
    else if (jobs == 1 && !is_one_instance)
        checks_add(judgement, (struct check){"shards", CHECK_WARN, CHECK_EVIDENCE},
                   "The shards differ in their label or in the sizes of the files that they saw; "
                   "see that they are of one job.");
    buf_release(&absent);
    free(given);
}

void shards_judge(struct judgement *judgement)
{
    struct run *run = judgement->run;

    vec_sort(&run->shards, by_job_and_index);
    for (size_t first = 0, end = 0; first < run->shards.count; first = end) {
        const struct shard *shards = run->shards.items;

        while (end < run->shards.count && shards[end].job == shards[first].job &&
               shards[end].count == shards[first].count)
            end++;
        judge_job(judgement, &shards[first], end - first);
    }
}
