/* The problems that gate/table.c gives each subject, and what else a run may not lack. */
#include "gate/rules/steps.h"

PRINTF_LIKE(5)
static void report(struct judgement *judgement, const struct subject_facts *subject,
                   enum problem_kind kind, enum problem_origin origin, const char *format, ...)
{
    struct problem problem = {kind, subject->word.source->name, subject->word.line};
    va_list args;

    va_start(args, format);
    problem.message = text_vformat(&judgement->run->arena, format, args);
    va_end(args);
    checks_add_problem(judgement, problem, subject, origin);
}

static const struct tool *first_tool(const struct judgement *judgement, uint32_t tools)
{
    return tools ? judgement->run->catalog->tools[__builtin_ctz(tools)] : NULL;
}

/* How to get logs that prove more. */
static const char *advice_on(struct judgement *judgement, const struct subject_facts *subject,
                             const struct decision *row)
{
    const struct match *match = match_of(judgement->comparison, subject);
    const struct tool *checker = first_tool(judgement, evidence_leak_checkers(&subject->evidence));

    if (row->problem == PROBLEM_MISSING) {
        const struct tool *had =
            first_tool(judgement, evidence_leak_checkers(match->standing.before));

        if (subject->evidence.output != OUTPUT_WHOLE)
            return "give the runner's own log too, which has the output of every test";
        return had && !match->lacking_check && !checker
                   ? advice_to_see(had)
                   : "see whether it was killed, or its log cut";
    }
    if (!end_is_early(subject->evidence.end))
        return subject->word.advice ? subject->word.advice
                                    : "give the runner's console and its whole results folder";
    if (checker && checker->checker && checker->checker->to_outlive_report &&
        !subject->evidence.died_of && subject->evidence.end == END_DIED)
        return text_format(&judgement->run->arena,
                           "if it died of its leak report, %s; else mend that",
                           checker->checker->to_outlive_report);
    return "mend that";
}

/* `named` is the subject, or the case in which it died. Returns whether the row is a problem. */
static bool judge_row(struct judgement *judgement, const struct subject_facts *subject,
                      const struct subject_facts *named, bool has_failing_finding)
{
    const struct match *match = match_of(judgement->comparison, subject);
    struct standing standing = match->standing;
    struct arena *arena = &judgement->run->arena;

    standing.has_failing_finding = has_failing_finding;

    const struct decision *row = table_decide(&standing);
    if (row->problem == NO_PROBLEM)
        return false;

    const char *what = row->says ? row->says : subject_ending(subject);
    if (row->problem == PROBLEM_MISSING && match->lacking_check)
        what = match->lacking_check;
    else if (subject->evidence.died_of)
        what = text_format(arena, "died of \"%s\", and did not run on",
                           subject->evidence.died_of->title);
    else if (!row->says && !end_is_early(subject->evidence.end))
        what = text_format(arena, "%s, and these logs cannot tell that from a crash or a time-out",
                           what);
    report(judgement, named, (enum problem_kind)row->problem,
           row->is_from_baseline ? FROM_BASELINE : FROM_LOGS,
           "%s %s, so its checks prove nothing; %s%s", subject_label(named), what,
           advice_on(judgement, subject, row),
           row->is_from_baseline                  ? ", or " WAY_OUT
           : row->problem == PROBLEM_INCONCLUSIVE ? ", or allow `inconclusive` for it"
                                                  : "");
    return true;
}

/* Each case that died is named, so that an `allow` for one excuses no other. */
static bool judge_by_table(struct judgement *judgement, const struct subject_facts *process,
                           bool has_failing_finding)
{
    bool has_dead_case = false, is_problem = false;

    VEC_EACH (struct subject_facts *const, each, &process->cases) {
        const struct subject_facts *in_case = *each;

        if (!end_is_early(in_case->evidence.end) || in_case->word.is_expected ||
            !end_is_early(process->evidence.end))
            continue;
        has_dead_case = true;
        is_problem |=
            judge_row(judgement, process, case_is_whole_process(in_case) ? process : in_case,
                      has_failing_finding);
    }
    return has_dead_case ? is_problem : judge_row(judgement, process, process, has_failing_finding);
}

/*
 * A profiler that is killed leaves no file, and its test would drop out of the rule unnoticed. One
 * whose file is cut leaves too low a figure, though the runner says that its test passed.
 */
static void judge_profiles(struct judgement *judgement, const struct subject_facts *now)
{
    const struct accepted_subject *before = match_of(judgement->comparison, now)->before;

    for (size_t i = 0; before && i < before->figure_count; i++) {
        const struct accepted_subject_figure *figure = &before->figures[i];
        const struct subject_figure *today =
            subject_worst_figure(&judgement->subjects[now->index], figure->metric);
        bool is_needed = false;

        if (!figure->method || (today && (today->shows_end || !figure->shows_end ||
                                          !str_eq(str_of(today->method), str_of(figure->method)))))
            continue;
        VEC_EACH (const struct rule, rule, &judgement->terms->policy->rules)
            is_needed |= rule->metric == figure->metric &&
                         rule->max_increase.amount != NUMBER_NONE &&
                         scope_has(&rule->scope, now, NULL);
        if (is_needed && today)
            report(judgement, now, PROBLEM_MISSING, FROM_BASELINE,
                   "%s's profile by %s shows no end, as the baseline's did; see whether it is "
                   "cut, or " WAY_OUT,
                   now->name, figure->method);
        else if (is_needed)
            report(judgement, now, PROBLEM_MISSING, FROM_BASELINE,
                   "%s has no %s, which %s gave in the baseline; see why it left no profile, "
                   "or " WAY_OUT,
                   now->name, figure->metric->name, figure->method);
    }
}

/* `is_reported`: the run or the subject lacks something that would explain any lack of its own. */
static void judge_process(struct judgement *judgement, const struct subject_facts *process,
                          bool has_failing_finding, bool is_reported)
{
    const struct match *match = match_of(judgement->comparison, process);
    const struct tool *lost = first_tool(judgement, process->lost_reports);

    if (lost && !process->has_problem && process->evidence.output != OUTPUT_CUT &&
        end_is_reached(process->evidence.end))
        report(
            judgement, process, PROBLEM_MISSING, FROM_LOGS,
            "%s ran under %s, but its report is not among the logs; give the whole results folder",
            process->name, lost->title);
    else if (!(is_reported && match->decision->problem == PROBLEM_MISSING) &&
             !judge_by_table(judgement, process, has_failing_finding) && match_is_sample(match))
        judge_profiles(judgement, process);
}

/* Where a check that is off leaves no trace, that is a problem with or without a baseline. */
static void judge_checks_that_are_off(struct judgement *judgement)
{
    VEC_EACH (struct subject_facts *const, each, &judgement->facts->processes) {
        const struct subject_facts *process = *each;
        const struct tool *tool =
            first_tool(judgement, process->evidence.checked_by.leaks[LEAK_CHECK_OFF]);

        if (!tool || !tool->checker || !tool->checker->when_check_is_off || process->has_problem ||
            subject_was_skipped(process))
            continue;
        report(judgement, process, PROBLEM_INCONCLUSIVE, FROM_LOGS, "%s",
               tool->checker->when_check_is_off);
        if (!vec_last(&judgement->run->problems)->allowed)
            return;
    }
}

static bool is_excused(const struct comparison *comparison, size_t accepted_subject)
{
    const struct subject_facts *now = comparison->successors[accepted_subject];

    return now && subject_broke_off(now);
}

/* The checkers whose leak check the baseline saw, or whose leaks it has. */
static uint32_t leak_checkers_before(const struct comparison *comparison)
{
    const struct accepted *accepted = comparison->accepted;
    bool has_break = facts_have_any_break(comparison->facts);
    uint32_t checkers = 0;

    for (size_t i = 0; i < accepted->subjects.count; i++)
        checkers |= is_excused(comparison, i)
                        ? 0
                        : accepted->subjects.items[i].evidence.checked_by.leaks[LEAK_CHECK_SEEN];
    VEC_EACH (const struct accepted_finding, finding, &accepted->findings) {
        bool is_due = !finding->share_count && !has_break;

        for (size_t i = 0; !is_due && i < finding->share_count; i++)
            is_due = !is_excused(comparison, finding->shares[i].subject);
        if (is_due && finding->cause->kind == KIND_LEAK && cause_is_of_checker(finding->cause))
            checkers |= facts_bit(comparison->facts, finding->cause->tool);
    }
    return checkers &
           ~catalog_checkers_with(comparison->facts->run->catalog, CHECKER_HIDES_CLEAN_LEAK_CHECK);
}

/* Returns the set of those that are wholly absent. Any leak checker will do for another. */
static uint32_t judge_baseline_tools(struct judgement *judgement)
{
    const struct facts *facts = judgement->facts;
    const struct accepted *accepted = judgement->comparison->accepted;
    bool has_leak_check = facts_have_leak_check(facts);
    uint32_t had_checked = leak_checkers_before(judgement->comparison), absent = 0;

    VEC_EACH (const struct tool *const, each, &accepted->tools) {
        const struct tool *tool = *each;
        uint32_t bit = facts_bit(facts, tool);
        bool is_there = facts->tools & bit, is_replaced = has_leak_check && !tool->instance_noun;
        /* Those with ranks or boards are held to their own figures instead. */
        bool lacks_check =
            (had_checked & bit) && !has_leak_check && !(is_there && tool->instance_noun);

        if (lacks_check || (tool->expected_again && !is_there && !is_replaced)) {
            absent |= bit;
            checks_add_missing(judgement,
                               (struct absence){evidence_check(judgement, "baseline", tool->name),
                                                tool->name, NULL, FROM_BASELINE},
                               "The baseline had %s%s and this run has none; %s, or " WAY_OUT ".",
                               tool->title,
                               is_there || !tool->expected_again ? "'s leak check" : " output",
                               advice_to_see(tool));
        } else if (tool->instance_noun && !accepted->subjects.count) {
            version_1_report_losses(judgement, tool);
        }
    }
    return absent;
}

/* Single tests come and go, but not all at once: a filter matched nothing, or a log is lost. */
static void judge_any_test_ran(struct judgement *judgement)
{
    bool expects_tests = false;

    VEC_EACH (const struct accepted_subject, before, &judgement->comparison->accepted->subjects)
        expects_tests |=
            (before->naming == NAMED_BY_RUNNER || before->cases.count) && !before->never_finished;
    if (expects_tests && !judgement->comparison->names_today.count)
        checks_add_missing(
            judgement,
            (struct absence){evidence_check(judgement, "baseline", "tests"), "tests", NULL,
                             FROM_BASELINE},
            "A test runner named the baseline's tests, and no log of this run names any that ran; "
            "check the filter and give the runner's log, or " WAY_OUT ".");
}

/* A runner without tests is no fault beside one that had some, or a program that was checked. */
static void judge_empty_runs(struct judgement *judgement)
{
    const struct source *source = NULL;
    const struct test_try *empty = NULL;

    if (facts_have_leak_check(judgement->facts))
        return;
    LOG_EACH (log, judgement->facts) {
        VEC_EACH (struct test_try *const, test, &log->source->tests) {
            if (!test_is_empty_run(*test))
                return;
            source = empty ? source : log->source;
            empty = empty ? empty : *test;
        }
    }
    if (empty)
        checks_add_problem(
            judgement,
            (struct problem){PROBLEM_INCONCLUSIVE, source->name, empty->line,
                             text_format(&judgement->run->arena,
                                         "the test runner ran no test, so nothing was checked; %s",
                                         empty->advice ? empty->advice
                                                       : "see its console, and check its filter "
                                                         "and that the project defines tests")},
            NULL, FROM_LOGS);
}

/* Such a test is no problem where the baseline did no better, but nobody may take it for sound. */
static void warn_of_unknown_ends(struct judgement *judgement, const bool *fails)
{
    struct contributors names = {0};
    const char *advice = NULL;

    VEC_EACH (struct subject_facts *const, each, &judgement->facts->processes) {
        const struct subject_facts *process = *each;
        const struct decision *row = match_of(judgement->comparison, process)->decision;

        if (fails[process->index] || !table_doubts_end(row))
            continue;
        contributors_offer(&names, NULL, (struct contributor){subject_label(process)});
        advice = advice_on(judgement, process, row);
    }
    if (advice)
        checks_add(judgement, (struct check){"unknown ends", CHECK_WARN, CHECK_EVIDENCE},
                   "%s failed, and these logs cannot tell that from a crash or a time-out; %s.",
                   contributors_text(&judgement->run->arena, &names, NULL, ""), advice);
}

void evidence_judge(struct judgement *judgement)
{
    const struct comparison *comparison = judgement->comparison;
    const struct facts *facts = judgement->facts;
    bool *fails = alloc_zeroed(facts->subjects.count + 1, sizeof *fails);
    uint32_t absent_tools = comparison->accepted ? judge_baseline_tools(judgement) : 0;
    struct map fell_short = {0};

    VEC_EACH (const struct candidate, candidate, &comparison->candidates) {
        for (size_t i = 0; candidate->fails && i < candidate->share_count; i++)
            fails[candidate->shares[i].subject->index] = true;
    }
    for (size_t i = 0; comparison->accepted && i < comparison->accepted->subjects.count; i++) {
        const struct accepted_subject *before = &comparison->accepted->subjects.items[i];
        uint32_t tools = evidence_leak_checkers(&before->evidence) |
                         (before->extent.tool ? facts_bit(facts, before->extent.tool) : 0);

        if ((tools & absent_tools) || instances_judge(judgement, before))
            map_add(&fell_short, (uintptr_t)before);
    }
    VEC_EACH (struct subject_facts *const, process, &facts->processes)
        judge_process(judgement, *process, fails[(*process)->index],
                      map_get(&fell_short, (uintptr_t)match_of(comparison, *process)->before) !=
                          MAP_ABSENT);
    if (comparison->accepted)
        judge_any_test_ran(judgement);
    instances_judge_ages(judgement);
    warn_of_unknown_ends(judgement, fails);
    judge_empty_runs(judgement);
    judge_checks_that_are_off(judgement);
    if (!run_value(judgement->run, &run_metrics[METRIC_LOGS]))
        checks_add_problem(
            judgement,
            (struct problem){PROBLEM_MISSING, "input", 0,
                             "There are no logs at all; check the paths, --include and --exclude."},
            NULL, FROM_LOGS);
    map_release(&fell_short);
    free(fails);
}
