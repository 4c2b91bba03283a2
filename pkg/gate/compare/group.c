/* Occurrences with one fingerprint become a finding, with each subject's share of it. */
#include "base/trend.h"
#include "gate/compare/steps.h"

enum { MOST_METRICS_OF_A_FINDING = 16 };

static struct amount amount_of(const struct entry *entry)
{
    const struct stored_occurrence *occurrence = entry->occurrence;

    return (struct amount){occurrence->count, occurrence->bytes, occurrence->extras->bytes_per_step,
                           occurrence->extras->rate_noise};
}

static bool is_apart_from_case(const struct entry *entry)
{
    return !entry->in_case ||
           (entry->in_case->process == entry->subject && case_is_whole_process(entry->in_case));
}

static const char *case_name_of(const struct entry *entry)
{
    return is_apart_from_case(entry) ? NULL : entry->in_case->name;
}

static int by_share(const struct entry *a, const struct entry *b)
{
    int order = COMPARE(a->subject->order, b->subject->order);

    return order || a->in_case == b->in_case
               ? order
               : str_compare(str_of(case_name_of(a)), str_of(case_name_of(b)));
}

static uint32_t try_number(const struct entry *entry)
{
    const struct test_try *test = entry->occurrence->test;

    /* Each try of a case is a try of its own, but a leak at exit is in none. */
    test = entry->in_case && entry->occurrence->cause->kind != KIND_LEAK ? test : outer_test(test);
    return test ? test->number : 0;
}

/* Entries lie in the order of their sources, so their addresses order those too. */
static int by_process(const struct entry *a, const struct entry *b)
{
    int order = a->source == b->source ? COMPARE(try_number(a), try_number(b)) : COMPARE(a, b);

    return order ? order : COMPARE(a->occurrence->process, b->occurrence->process);
}

/*
 * Outside a try, a second process may be the first one run again. A recorded command is one try of
 * each program that no runner names.
 */
static bool are_of_one_try(const struct entry *a, const struct entry *b)
{
    const struct test_try *test = outer_test(a->occurrence->test);

    return a->source == b->source && test && (test->is_program || try_number(a) == try_number(b));
}

static int by_share_and_process(const void *left, const void *right)
{
    const struct entry *a = *(const struct entry *const *)left;
    const struct entry *b = *(const struct entry *const *)right;
    int order = COMPARE(a->suppression != NULL, b->suppression != NULL);

    if (!order)
        order = by_share(a, b);
    if (!order)
        order = by_process(a, b);
    return order ? order : COMPARE(a, b);
}

/* A board says only what it has lost so far, so the rate comes from the length of its night. */
static struct amount with_rate(const struct comparison *comparison, const struct entry *entry,
                               struct amount sum)
{
    const struct cause *cause = entry->occurrence->cause;
    size_t samples = cause->tool->soak && cause->kind == KIND_LEAK && sum.count > 1
                         ? map_get(&comparison->facts->longest_boots, (uintptr_t)entry->source)
                         : MAP_ABSENT;

    if (samples == MAP_ABSENT || samples < 2)
        return sum;
    sum.bytes_per_step =
        MAX(number_round((double)sum.bytes * SAMPLES_PER_RATE / (double)samples), 1);
    sum.rate_noise = trend_events_noise(sum.bytes_per_step, sum.count);
    return sum;
}

/* Of the entries from the first that are of one share. */
static struct seen_share take_share(const struct comparison *comparison,
                                    const struct entry *const *entries, size_t count)
{
    struct seen_share share = {entries[0]->subject, case_name_of(entries[0]), .entries = entries};
    enum finding_kind kind = entries[0]->occurrence->cause->kind;
    struct amount sum = {0}, unexcused = {0}, of_try = {0};

    for (size_t i = 0; i < count && !by_share(entries[0], entries[i]); i++, share.entry_count++) {
        if (!i || by_process(entries[i - 1], entries[i])) {
            sum = unexcused = (struct amount){0};
            share.processes++;
        }
        if (i && !are_of_one_try(entries[i - 1], entries[i]))
            of_try = (struct amount){0};
        if (outer_test(entries[i]->occurrence->test))
            amount_add(&of_try, amount_of(entries[i]));
        share.all_in_try = MAX(share.all_in_try, amount_size(kind, of_try));
        amount_add(&sum, amount_of(entries[i]));
        if (!link_of(comparison, entries[i])->budget)
            amount_add(&unexcused, amount_of(entries[i]));
        share.all_per_step =
            number_add(share.all_per_step, entries[i]->occurrence->extras->bytes_per_step);
        share.amount = amount_max(share.amount, with_rate(comparison, entries[i], sum));
        share.unexcused = amount_max(share.unexcused, with_rate(comparison, entries[i], unexcused));
    }
    return share;
}

static void add_shares(const struct comparison *comparison, struct candidate *candidate)
{
    const struct entry *const *entries = candidate->entries;
    struct accepted_finding *today = &candidate->today;
    struct amount of_subject = {0}, unexcused = {0};

    for (size_t i = 0; i < candidate->entry_count; i++)
        candidate->share_count += !i || by_share(entries[i - 1], entries[i]);

    struct seen_share *shares = candidate->shares =
        arena_new(comparison->scratch, struct seen_share, candidate->share_count);
    for (size_t i = 0, taken = 0; i < candidate->share_count; taken += shares[i++].entry_count) {
        shares[i] = take_share(comparison, entries + taken, candidate->entry_count - taken);
        if (i && shares[i].subject != shares[i - 1].subject)
            of_subject = unexcused = (struct amount){0};
        amount_add(&of_subject, shares[i].amount);
        amount_add(&unexcused, shares[i].unexcused);
        today->judged = amount_max(today->judged, of_subject);
        today->unexcused = amount_max(today->unexcused, unexcused);
    }
}

static void add_totals(const struct comparison *comparison, struct candidate *candidate)
{
    const struct entry *const *entries = candidate->entries;
    struct measure sums[MOST_METRICS_OF_A_FINDING];
    struct amount unexcused = {0};
    size_t sum_count = 0;

    for (size_t i = 0; i < candidate->entry_count; i++) {
        const struct stored_occurrence *occurrence = entries[i]->occurrence;
        const struct rule *budget = link_of(comparison, entries[i])->budget;

        candidate->has_unexcused_part |= !budget;
        candidate->today.has_unexcused |= budget && scope_is_narrow(&budget->scope);
        amount_add(&candidate->total, (struct amount){occurrence->count, occurrence->bytes});
        amount_add(&unexcused, budget ? (struct amount){0} : amount_of(entries[i]));
        for (size_t k = 0; k < occurrence->add_count; k++) {
            struct measure add = occurrence->adds[k];
            size_t at = 0;

            if (!add.value || add.metric->combine != COMBINE_SUM)
                continue;
            while (at < sum_count && sums[at].metric != add.metric)
                at++;
            if (at < sum_count)
                sums[at].value = number_add(sums[at].value, add.value);
            else if (at < COUNT_OF(sums))
                sums[sum_count++] = add;
        }
    }
    candidate->today.adds = arena_copy(comparison->kept, sums, sum_count, sizeof *sums);
    candidate->today.add_count = sum_count;
    if (entries[0]->occurrence->cause->kind == KIND_OOM) {
        candidate->today.judged = candidate->total;
        candidate->today.unexcused = unexcused;
    }
}

/* Its stacks agree as far as the fingerprint goes, and only what all agree on can show a move. */
static const struct cause *with_common_top(struct arena *arena, const struct entry *const *entries,
                                           size_t count)
{
    struct cause cause = *entries[0]->occurrence->cause;
    size_t all = cause.top.frame_count;

    for (size_t i = 1; i < count; i++) {
        struct stack other = entries[i]->occurrence->cause->top;
        size_t same = other.frames == cause.top.frames ? cause.top.frame_count : 0;

        while (same < MIN(cause.top.frame_count, other.frame_count) &&
               frame_is_same_function(&cause.top.frames[same], &other.frames[same]))
            same++;
        cause.top.frame_count = same;
    }
    return cause.top.frame_count == all ? entries[0]->occurrence->cause
                                        : arena_copy(arena, &cause, 1, sizeof cause);
}

/* `entries` share a fingerprint. */
static void add_candidate(struct comparison *comparison, const struct entry **entries, size_t all)
{
    struct candidate candidate = {.entries = entries, .entry_count = all};

    for (size_t i = 0; i < all; i++) {
        comparison->links[entries[i] - comparison->facts->entries.items].candidate =
            comparison->candidates.count;
        if (entries[i]->suppression)
            vec_push(&comparison->suppressed, entries[i]);
    }
    sort_items((void *)entries, all, sizeof(const struct entry *), by_share_and_process);
    while (!entries[0]->suppression && entries[candidate.entry_count - 1]->suppression)
        candidate.entry_count--;
    candidate.has_suppressed_part = candidate.entry_count < all;
    candidate.today.cause = with_common_top(comparison->kept, entries, candidate.entry_count);
    add_shares(comparison, &candidate);
    add_totals(comparison, &candidate);
    vec_push(&comparison->candidates, candidate);
}

struct bucket {
    uint64_t fingerprint;
    size_t first, count;
};

static int by_fingerprint(const void *left, const void *right)
{
    const struct bucket *a = left, *b = right;

    return COMPARE(a->fingerprint, b->fingerprint);
}

void group_entries(struct comparison *comparison)
{
    const struct entry **grouped =
        arena_new(comparison->scratch, const struct entry *, comparison->facts->entries.count);
    VEC(struct bucket) buckets = {0};
    struct map index_of = {0};
    size_t end = 0;

    VEC_EACH (const struct entry, entry, &comparison->facts->entries) {
        uint64_t fingerprint = entry->occurrence->cause->fingerprint;

        if (link_of(comparison, entry)->is_remnant)
            continue;

        size_t index = map_intern(&index_of, fingerprint, buckets.count);
        if (index >= buckets.count)
            vec_push(&buckets, (struct bucket){fingerprint});
        buckets.items[index].count++;
    }
    VEC_EACH (struct bucket, bucket, &buckets)
        bucket->first = end += bucket->count;
    for (size_t i = comparison->facts->entries.count; buckets.count && i--;) {
        const struct entry *entry = &comparison->facts->entries.items[i];

        if (!comparison->links[i].is_remnant)
            grouped[--buckets.items[map_get(&index_of, entry->occurrence->cause->fingerprint)]
                          .first] = entry;
    }
    vec_sort(&buckets, by_fingerprint);
    vec_reserve(&comparison->candidates, buckets.count);
    VEC_EACH (const struct bucket, bucket, &buckets)
        add_candidate(comparison, grouped + bucket->first, bucket->count);
    vec_release(&buckets);
    map_release(&index_of);
}
