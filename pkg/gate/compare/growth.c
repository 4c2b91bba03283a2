/*
 * Whether a known finding has grown. A subject that the baseline has may have no more of it than it
 * had, and a new test no more than any had.
 */
#include "gate/compare/paths.h"
#include "gate/compare/steps.h"

bool amounts_are_of_one_request(const struct tool *tool, struct amount a, struct amount b)
{
    return tool->soak && a.count && b.count && a.bytes && b.bytes &&
           llabs(a.bytes / a.count - b.bytes / b.count) <= tool->soak->rounding_bytes;
}

static struct amount as_if_rounded_alike(struct amount now, struct amount before)
{
    double bytes = (double)before.bytes * (double)now.count / (double)before.count;

    now.bytes_per_step = number_round((double)now.bytes_per_step * bytes / (double)now.bytes);
    now.bytes = number_round(bytes);
    return now;
}

static bool exceeds(const struct comparison *comparison, const struct cause *cause,
                    struct amount now, struct amount before)
{
    struct margin tolerance = comparison->terms->policy->tolerance;
    enum finding_kind kind = cause->kind;

    if (kind == KIND_LEAK && amounts_are_of_one_request(cause->tool, now, before))
        now = as_if_rounded_alike(now, before);
    /* What a board lost while it started has a higher rate in a shorter night. */
    if (kind == KIND_LEAK && cause->tool->soak && now.bytes <= before.bytes)
        return false;
    if (kind == KIND_LEAK && now.bytes_per_step && before.bytes_per_step)
        return now.bytes_per_step >
               number_add(margin_limit(tolerance, before.bytes_per_step), before.rate_noise);
    if (kind == KIND_LEAK && (now.bytes || before.bytes))
        return now.bytes > (before.bytes ? margin_limit(tolerance, before.bytes) : 0);
    return now.count >
           (tolerance.is_percent ? margin_limit(tolerance, before.count) : before.count);
}

size_t shares_of_one_subject(const struct seen_share *shares, size_t count)
{
    size_t span = 0;

    while (span < count && shares[span].subject == shares->subject)
        span++;
    return span;
}

const struct accepted_share *shares_before(const struct comparison *comparison,
                                           const struct subject_facts *subject,
                                           const struct accepted_finding *finding, size_t *count)
{
    const struct accepted_subject *before = match_of(comparison, subject)->before;

    *count = 0;
    return before && finding
               ? accepted_shares_of(finding, accepted_index(comparison, before), count)
               : NULL;
}

bool baseline_knows_share(const struct comparison *comparison, const struct seen_share *share,
                          const struct accepted_finding *finding)
{
    const struct accepted_subject *before = match_of(comparison, share->subject)->before;
    const struct cause *cause = share->entries[0]->occurrence->cause;
    uint32_t checker = cause_is_of_checker(cause) ? facts_bit(comparison->facts, cause->tool) : 0;
    size_t count;

    if (!before || (finding && !finding->share_count) ||
        (share->case_name && !case_was_known(comparison, share->subject, share->case_name)))
        return false;
    if (shares_before(comparison, share->subject, finding, &count))
        return true;
    /* It was clean only if it was looked at. */
    return !before->never_finished &&
           (evidence_leak_checkers(&before->evidence) ||
            !(comparison->checked_before.leaks[LEAK_CHECK_SEEN] & checker));
}

static bool has_narrow_rule(const struct policy *policy)
{
    VEC_EACH (const struct rule, rule, &policy->rules) {
        if (scope_is_narrow(&rule->scope))
            return true;
    }
    return false;
}

/* What a scoped budget excused then is no credit for the other logs now. */
static bool exceeds_unexcused(const struct comparison *comparison, struct amount unexcused,
                              const struct accepted_finding *before)
{
    return before->has_unexcused && has_narrow_rule(comparison->terms->policy) &&
           exceeds(comparison, before->cause, unexcused, before->unexcused);
}

/* Some shares together, beside what they may have. */
struct weighing {
    const struct seen_share *share;
    struct amount now, unexcused, before;
    enum growth_kind if_over;
    int64_t in_try, in_try_before;
};

static void add_share(struct weighing *weighing, const struct seen_share *share)
{
    weighing->share = weighing->share ? weighing->share : share;
    amount_add(&weighing->now, share->amount);
    amount_add(&weighing->unexcused, share->unexcused);
    weighing->in_try = number_add(weighing->in_try, share->all_in_try);
}

static int64_t rise_of(enum finding_kind kind, const struct growth *growth)
{
    return amount_size(kind, growth->now) - (growth->kind ? amount_size(kind, growth->before) : 0);
}

/* Keeps what fails, then what is new, then what has grown, and of those the largest. */
static void offer(struct growth *worst, enum finding_kind kind, struct growth growth)
{
    int order = COMPARE(growth.fails, worst->fails);

    if (!order)
        order = COMPARE(growth.kind == GROWTH_NEW_PATH, worst->kind == GROWTH_NEW_PATH);
    if (!order)
        order = COMPARE(growth.kind != GROWTH_NONE, worst->kind != GROWTH_NONE);
    if (!order)
        order = COMPARE(rise_of(kind, &growth), rise_of(kind, worst));
    growth.new_test = worst->new_test;
    if (order > 0 || !worst->share)
        *worst = growth;
}

static void weigh(const struct comparison *comparison, const struct accepted_finding *before,
                  struct weighing sum, struct growth *worst)
{
    enum finding_kind kind = before->cause->kind;
    bool fails = exceeds(comparison, before->cause, sum.unexcused, sum.before) ||
                 exceeds_unexcused(comparison, sum.unexcused, before);
    bool is_over = fails || exceeds(comparison, before->cause, sum.now, sum.before);

    if (sum.share)
        offer(worst, kind,
              (struct growth){is_over ? sum.if_over : GROWTH_NONE, fails, sum.share, sum.now,
                              sum.before});
}

int64_t growth_most_processes(const struct comparison *comparison, const struct cause *cause,
                              const struct subject_facts *subject,
                              const struct accepted_share *before, int64_t retries)
{
    struct extent had = match_of(comparison, subject)->before->extent;

    /* Device 0 of several nodes is one subject. */
    if (had.instances > 1 && had.tool == cause->tool && cause->tool->expected_again)
        return MAX(before->processes, 1) + MAX(subject->extent.instances - had.instances, 0);
    /* So are a checker's logs that name no test. Each test that was added or retried adds some. */
    if (before->case_name || !subject_is_bare_log(subject) || !cause_is_of_checker(cause) ||
        !comparison->facts->names_tests || !comparison->names_before.count)
        return NUMBER_NONE;

    int64_t per_test = ((int64_t)before->processes - 1) / MAX(comparison->tests_before, 1) + 1;
    return before->processes + per_test * (comparison->tests_added + retries);
}

static void weigh_processes(const struct comparison *comparison, const struct cause *cause,
                            const struct accepted_share *before, struct weighing sum,
                            struct growth *worst)
{
    const struct seen_share *now = sum.share;
    int64_t most =
        growth_most_processes(comparison, cause, now->subject, before, comparison->facts->retries);
    int64_t added = MAX((int64_t)now->processes - before->processes, 0);
    struct amount has = {now->amount.count, .bytes_per_step = now->all_per_step};
    struct amount had = {
        before->amount.count, 0,
        number_add(before->all_per_step, number_multiply(added, before->amount.bytes_per_step)),
        number_multiply(before->amount.rate_noise, now->processes)};
    bool fails = sum.unexcused.count > 0;

    if (most == NUMBER_NONE || worst->fails)
        return;
    if (!now->case_name && now->processes > most)
        *worst = (struct growth){GROWTH_MORE_PROCESSES, fails, now, sum.now, sum.before};
    /* A leak that speeds up on one node shows in the sum, though another node's is faster still. */
    else if (before->processes > 1 && before->all_per_step && now->all_per_step &&
             exceeds(comparison, cause, has, had))
        *worst = (struct growth){GROWTH_IN_OTHER_PROCESS, fails, now, has, had};
}

/* A test that starts many processes can lose more without a new worst one. Rates are no sums. */
static void weigh_try(const struct comparison *comparison, const struct cause *cause,
                      struct weighing sum, struct growth *worst)
{
    bool is_sized = cause->kind == KIND_LEAK && sum.now.bytes;
    struct amount has = {is_sized ? sum.now.count : sum.in_try, is_sized ? sum.in_try : 0};
    struct amount had = {is_sized ? sum.before.count : sum.in_try_before,
                         is_sized ? sum.in_try_before : 0};

    if (!worst->fails && !sum.now.bytes_per_step &&
        sum.in_try > amount_size(cause->kind, sum.now) && exceeds(comparison, cause, has, had))
        offer(worst, cause->kind,
              (struct growth){GROWTH_IN_TRY, sum.unexcused.count > 0, sum.share, has, had});
}

/* Of a subject's known cases, the one that has risen most. Both lists are in the order of names. */
static const struct seen_share *most_risen(enum finding_kind kind, const struct seen_share *shares,
                                           size_t count, const struct accepted_share *old,
                                           size_t old_count)
{
    const struct seen_share *most = NULL;
    int64_t highest = 0;
    size_t at = 0;

    for (const struct seen_share *share = shares; share < shares + count; share++) {
        int order = 1;

        while (at < old_count &&
               (order = str_compare(str_of(old[at].case_name), str_of(share->case_name))) < 0)
            at++;

        int64_t rise =
            amount_size(kind, share->amount) - (order ? 0 : amount_size(kind, old[at].amount));
        if (!share->is_in_new_test && rise > highest) {
            most = share;
            highest = rise;
        }
    }
    return most;
}

/*
 * The shares are of one subject. Its known cases offset each other, so their sum is compared. Each
 * new case is a test by itself, and a case that went is credit for none.
 */
static void weigh_subject(const struct comparison *comparison, const struct seen_share *shares,
                          size_t count, const struct accepted_finding *before, struct growth *worst)
{
    const struct subject_facts *subject = shares->subject;
    struct weighing known = {0},
                    unknown = {.before = before->judged,
                               .if_over = before->share_count ? GROWTH_OVER_ALL : GROWTH_MORE};
    enum finding_kind kind = before->cause->kind;
    size_t old_count;
    const struct accepted_share *old = shares_before(comparison, subject, before, &old_count);

    for (const struct seen_share *share = shares; share < shares + count; share++) {
        if (share->is_on_new_path) {
            offer(
                worst, kind,
                (struct growth){GROWTH_NEW_PATH, share->unexcused.count > 0, share, share->amount});
        } else if (baseline_knows_share(comparison, share, before)) {
            add_share(&known, share);
        } else if (share->case_name && before->share_count) {
            weigh(comparison, before,
                  (struct weighing){share, share->amount, share->unexcused, before->judged,
                                    GROWTH_OVER_ALL},
                  worst);
            worst->new_test = share->case_name;
        } else {
            add_share(&unknown, share);
            worst->new_test = match_of(comparison, subject)->change == SUBJECT_ADDED
                                  ? subject->name
                                  : worst->new_test;
        }
    }
    for (size_t i = 0; i < old_count; i++) {
        if (old[i].case_name && comparison->facts->names_tests &&
            !case_ran_today(comparison, subject, old[i].case_name))
            continue;
        amount_add(&known.before, old[i].amount);
        known.in_try_before = number_add(known.in_try_before, share_all_in_try(&old[i], kind));
    }
    known.if_over = old_count ? GROWTH_MORE : GROWTH_SPREAD;
    weigh(comparison, before, unknown, worst);
    weigh(comparison, before, known, worst);
    if (!old || !known.share)
        return;
    weigh_processes(comparison, before->cause, old, known, worst);
    weigh_try(comparison, before->cause, known, worst);

    const struct seen_share *risen = most_risen(kind, shares, count, old, old_count);
    if (worst->kind && worst->share == known.share && risen)
        worst->share = risen;
}

struct growth growth_of(const struct comparison *comparison, const struct seen_share *shares,
                        size_t count, const struct accepted_finding *before)
{
    struct growth worst = {0};

    for (size_t span; count; shares += span, count -= span) {
        span = shares_of_one_subject(shares, count);
        weigh_subject(comparison, shares, span, before, &worst);
    }
    return worst;
}

/*
 * An OOM grows in its total count. Without a stack, only its test tells a new one from a known one
 * that was fixed; not so for a kill, whose victim is a matter of chance.
 */
static struct growth growth_of_oom(const struct comparison *comparison,
                                   const struct candidate *candidate)
{
    const struct accepted_finding *before = candidate->before;
    const struct stored_occurrence *first = candidate->entries[0]->occurrence;
    const struct seen_share *shares = candidate->shares;
    struct growth growth = {.now = candidate->today.judged, .before = before->judged};

    growth.fails = exceeds(comparison, before->cause, candidate->today.unexcused, before->judged) ||
                   exceeds_unexcused(comparison, candidate->today.unexcused, before);
    if (growth.fails || exceeds(comparison, before->cause, growth.now, growth.before))
        growth.kind = GROWTH_MORE;
    if (!first->cause->is_coarse || first->extras->kill)
        return growth;
    for (size_t count = candidate->share_count, span; count && !growth.fails;
         shares += span, count -= span) {
        struct growth own =
            growth_of(comparison, shares, span = shares_of_one_subject(shares, count), before);

        if (own.kind == GROWTH_SPREAD && shares->subject->naming == NAMED_BY_RUNNER)
            growth = own;
    }
    return growth;
}

/* Format version 1 cannot say which path is the old one, but it can say that one is too many. */
static bool is_on_more_paths(const struct comparison *comparison, const struct candidate *candidate)
{
    const struct accepted_finding *before = candidate->before, *today = &candidate->today;
    const struct metric *total = metric_total_of(before->cause->kind);
    const char *first = path_of(comparison->paths, candidate->entries[0]->occurrence->cause);

    if (before->share_count || !first ||
        measures_sum(today->adds, today->add_count, total) <=
            measures_sum(before->adds, before->add_count, total))
        return false;
    for (size_t i = 1; i < candidate->entry_count; i++) {
        const char *path = path_of(comparison->paths, candidate->entries[i]->occurrence->cause);

        if (path && !paths_agree(first, path))
            return true;
    }
    return false;
}

struct growth growth_of_candidate(const struct comparison *comparison,
                                  const struct candidate *candidate)
{
    if (candidate->is_regrouped)
        return (struct growth){.now = candidate->today.judged, .before = candidate->today.judged};
    if (candidate->today.cause->kind == KIND_OOM)
        return growth_of_oom(comparison, candidate);

    struct growth growth = growth_of(comparison, candidate->shares, candidate->share_count,
                                     candidate->before ? candidate->before : candidate->twin);
    if (!growth.kind && candidate->before && is_on_more_paths(comparison, candidate)) {
        growth.kind = GROWTH_ON_MORE_PATHS;
        growth.fails = true;
    }
    return growth;
}

static int by_subject(const void *key, const void *item)
{
    const struct subject_facts *subject = key;
    const struct seen_share *share = item;

    return COMPARE(subject->order, share->subject->order);
}

bool candidate_is_in(const struct candidate *candidate, const struct subject_facts *subject)
{
    return candidate && subject &&
           bsearch(subject, candidate->shares, candidate->share_count, sizeof *candidate->shares,
                   by_subject);
}
