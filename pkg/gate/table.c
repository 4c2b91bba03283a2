#include "gate/table.h"

static bool was_skipped(const struct standing *it)
{
    return it->now.end == END_SKIPPED;
}

static bool ended_early(const struct standing *it)
{
    return end_is_early(it->now.end);
}

/* A sanitizer's error ends a test like a failure, and shows only in its output. */
static bool may_have_died(const struct standing *it)
{
    return it->now.end == END_NOT_PASSED ||
           (it->now.end == END_FAILED && it->now.output == OUTPUT_ABSENT);
}

static bool is_explained(const struct standing *it)
{
    return (ended_early(it) || may_have_died(it)) && it->has_failing_finding;
}

static bool died_as_expected(const struct standing *it)
{
    return ended_early(it) && it->is_expected;
}

static bool died_of_oom_without_runner(const struct standing *it)
{
    const struct cause *cause = it->now.died_of;

    return cause && cause->kind == KIND_OOM && !cause_is_of_checker(cause) && !it->has_runner;
}

static bool has_problem(const struct standing *it)
{
    return it->has_problem;
}

static bool has_cut_output(const struct standing *it)
{
    return it->now.output == OUTPUT_CUT;
}

static bool may_have_newly_died(const struct standing *it)
{
    return may_have_died(it) && it->before &&
           (it->before->end == END_PASSED || it->before->end == END_UNSEEN);
}

static bool lacks_leak_check(const struct standing *it)
{
    return it->before && (evidence_leak_checkers(it->before) & ~it->mute_checkers) &&
           !evidence_leak_checkers(&it->now);
}

static bool lacks_end(const struct standing *it)
{
    return it->before && end_is_reached(it->before->end) && it->now.end == END_UNSEEN;
}

static bool passed_whole(const struct standing *it)
{
    return it->now.end == END_PASSED && it->now.output == OUTPUT_WHOLE;
}

static bool failed(const struct standing *it)
{
    return it->now.end == END_FAILED;
}

static bool passed(const struct standing *it)
{
    return it->now.end == END_PASSED;
}

static bool always(const struct standing *it)
{
    (void)it;
    return true;
}

/* clang-format off */
const struct decision decisions[] = {
    {"It was skipped",
     was_skipped, NO_PROBLEM, false, PROVES_NOTHING},
    {"It died, timed out or may have died, and has a finding that fails",
     is_explained, NO_PROBLEM, false, PROVES_NOTHING},
    {"It died or timed out, as its runner expected",
     died_as_expected, NO_PROBLEM, false, PROVES_NOTHING},
    {"It has no runner, and died of an OOM that no checker reported",
     died_of_oom_without_runner, NO_PROBLEM, false, PROVES_NOTHING},
    {"It died or timed out",
     ended_early, PROBLEM_INCONCLUSIVE, false, PROVES_NOTHING},
    {"Its log has a problem of its own",
     has_problem, NO_PROBLEM, false, PROVES_NOTHING, "has a problem in its log"},
    {"Its runner cut its output, and no log has the whole",
     has_cut_output, PROBLEM_TRUNCATED, false, PROVES_NOTHING, "has output that its runner cut"},
    {"It may have died, and in the baseline it passed or had no end",
     may_have_newly_died, PROBLEM_INCONCLUSIVE, true, PROVES_NOTHING},
    {"It lacks a leak check, and the baseline saw one",
     lacks_leak_check, PROBLEM_MISSING, true, PROVES_NOTHING,
     "lacks the leak check that it had in the baseline"},
    {"It lacks an end, and the baseline saw one",
     lacks_end, PROBLEM_MISSING, true, PROVES_NOTHING,
     "came to its end in the baseline, and these logs show none"},
    {"It may have died",
     may_have_died, NO_PROBLEM, false, PROVES_NOTHING},
    {"It passed, with its whole output",
     passed_whole, NO_PROBLEM, false, PROVES_ALL, "was not seen to be checked"},
    {"It passed, without its output",
     passed, NO_PROBLEM, false, PROVES_MESSAGES,
     "passed, but these logs lack its output; give its runner's own log too"},
    {"It failed",
     failed, NO_PROBLEM, false, PROVES_MESSAGES, "failed, so it may have stopped before it came there"},
    {"Its end is unseen",
     always, NO_PROBLEM, false, PROVES_MESSAGES, "was not seen to come to its end"},
};
/* clang-format on */
const size_t decision_count = COUNT_OF(decisions);

const struct decision *table_decide(const struct standing *standing)
{
    const struct decision *row = decisions;

    while (!row->fits(standing))
        row++;
    return row;
}

bool table_doubts_end(const struct decision *row)
{
    return row->fits == may_have_died;
}
