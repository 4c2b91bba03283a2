/* The checks that sum up the input and the findings. */
#include "gate/rules/steps.h"

static bool recognised_any(const struct run *run)
{
    VEC_EACH (struct source *const, source, &run->sources) {
        if ((*source)->tools.count || (*source)->tests.count)
            return true;
    }
    return false;
}

static void check_input(struct judgement *judgement)
{
    struct run *run = judgement->run;
    int64_t logs = run_value(run, &run_metrics[METRIC_LOGS]), holding = 0;
    int64_t problems = (int64_t)run->problems.count;
    const char *trouble = "";

    VEC_EACH (const struct problem, problem, &run->problems)
        holding += !problem->allowed;
    if (holding)
        trouble = text_format(&run->arena, "; %s problem%s the result unproven",
                              units_count(holding).text, holding == 1 ? " leaves" : "s leave");
    else if (problems)
        trouble = text_format(&run->arena, "; %s problem%s allowed", units_count(problems).text,
                              problems == 1 ? " is" : "s are");
    checks_add(judgement,
               (struct check){"input",
                              holding    ? CHECK_ERROR
                              : problems ? CHECK_WARN
                                         : CHECK_PASS,
                              CHECK_INPUT},
               "Read %s log%s (%s)%s%s.", units_count(logs).text, text_plural(logs),
               units_bytes(run_value(run, &run_metrics[METRIC_BYTES])).text,
               recognised_any(run) ? "" : "; no tool's output was recognised", trouble);
}

struct failures {
    int64_t count, passing;
    struct contributors findings, logs;
};

static struct failures failures_of(const struct run *run, enum finding_kind kind)
{
    const struct metric *metric = metric_total_of(kind);
    struct failures failures = {0};
    VEC(struct contributor) logs = {0};
    struct map index_of = {0};

    VEC_EACH (const struct finding, finding, &run->findings) {
        if (finding->cause->kind != kind || !finding->place_count)
            continue;
        failures.count += finding->fails;
        failures.passing += !finding->fails;
        if (!finding->fails)
            continue;

        int64_t size = kind == KIND_LEAK ? finding->total.bytes : finding->total.count;
        contributors_offer(
            &failures.findings, metric,
            (struct contributor){finding->cause->title, MAX(size, 1), finding->cause});
        for (const struct place *place = finding->places;
             place && place < finding->places + finding->place_count; place++) {
            size_t index = map_intern(&index_of, (uintptr_t)place->source, logs.count);

            if (index >= logs.count)
                vec_push(&logs, (struct contributor){place->source->name, 0});
            size = kind == KIND_LEAK ? place->occurrence->bytes : place->occurrence->count;
            logs.items[index].value = number_add(logs.items[index].value, MAX(size, 1));
        }
    }
    VEC_EACH (const struct contributor, log, &logs)
        contributors_offer(&failures.logs, metric, *log);
    vec_release(&logs);
    map_release(&index_of);
    return failures;
}

static void check_kind(struct judgement *judgement, enum finding_kind kind, const char *noun)
{
    struct failures failures = failures_of(judgement->run, kind);
    const struct metric *metric = metric_total_of(kind);
    const char *which = judgement->comparison->accepted ? "new or grown " : "";
    struct check check = {
        text_format(&judgement->run->arena, "findings.%s", finding_kind_names[kind]),
        failures.count ? CHECK_FAIL : CHECK_PASS, CHECK_FINDINGS};

    if (failures.count)
        checks_add(judgement, check, "Found %s %s%s%s, where none may be: %s, in %s.",
                   units_count(failures.count).text, which, noun, text_plural(failures.count),
                   contributors_text(&judgement->run->arena, &failures.findings, metric, "\""),
                   contributors_text(&judgement->run->arena, &failures.logs, metric, ""));
    else if (failures.passing)
        checks_add(judgement, check, "No %s fails; %s %s known, suppressed or judged by a rule.",
                   noun, units_count(failures.passing).text, failures.passing == 1 ? "is" : "are");
    else if (kind == KIND_LEAK && !facts_have_leak_check(judgement->facts))
        checks_add(judgement, check, "These logs show no check for leaks.");
    else
        checks_add(judgement, check, "No %s was found%s.", noun,
                   judgement->run->is_unproven ? " in what ran to its end" : "");
}

static const char *blind_spot_of(struct judgement *judgement)
{
    LOG_EACH (log, judgement->facts) {
        if (log->source->blind_spot)
            return text_format(&judgement->run->arena, "; %s", log->source->blind_spot);
    }
    return "";
}

/* The advice comes when a baseline is made, so that a routine pass stays short. */
static const char *doubt_about(struct judgement *judgement, int64_t count, const struct tool *tool)
{
    bool advises = !judgement->comparison->accepted || judgement->has_just_accepted;

    return text_format(&judgement->run->arena, ", and %s more may have been%s%s",
                       units_count(count).text, advises ? "; " : "",
                       advises ? advice_to_see(tool) : "");
}

/* Of the tests if a runner names any that was checked, and else of all that is listed. */
static void check_coverage(struct judgement *judgement)
{
    struct count {
        int64_t all, checked, assumed;
        const char *noun;
    } counts[2] = {0};
    uint32_t stand_ins =
        judgement->comparison->stand_ins & judgement->facts->checked_by.leaks[LEAK_CHECK_REPORTED];

    VEC_EACH (struct subject_facts *const, each, &judgement->facts->processes) {
        const struct subject_facts *subject = *each;
        struct count *count = &counts[subject->naming == NAMED_BY_RUNNER];
        int64_t runs = subject->naming == NAMED_BY_LOG ? subject->runs : 1;

        if (!subject->is_listed || subject_was_skipped(subject))
            continue;
        count->all += runs;
        count->checked += MIN(subject->checked_runs, runs);
        count->assumed +=
            !evidence_leak_checkers(&subject->evidence) &&
            evidence_leak_checkers(&match_of(judgement->comparison, subject)->standing.now);
        count->noun =
            subject->checked_runs ? judgement->subjects[subject->index].noun : count->noun;
    }

    struct count count = counts[counts[1].checked > 0];
    const struct tool *tool =
        stand_ins ? judgement->run->catalog->tools[__builtin_ctz(stand_ins)] : NULL;
    if (count.checked)
        checks_add(judgement, (struct check){"leak checks", CHECK_PASS, CHECK_COVERAGE},
                   "%s of %s %s%s %s checked for leaks%s%s.", units_count(count.checked).text,
                   units_count(count.all).text, count.noun, text_plural(count.all),
                   count.checked == 1 ? "was" : "were",
                   count.assumed && tool ? doubt_about(judgement, count.assumed, tool) : "",
                   blind_spot_of(judgement));
}

void summaries_add(struct judgement *judgement)
{
    check_input(judgement);
    check_coverage(judgement);
    check_kind(judgement, KIND_ERROR, "memory error");
    check_kind(judgement, KIND_OOM, "out-of-memory failure");
    check_kind(judgement, KIND_LEAK, "leak");
}
