/* The checks that say what changed since the baseline. */
#include "base/hash.h"
#include "gate/rules/steps.h"

static struct check on_baseline(const char *name, enum check_status status)
{
    return (struct check){name, status, CHECK_BASELINE};
}

static bool is_same_file_name(const char *changed, const char *path)
{
    return path && str_eq(str_base_name(str_of(changed)), str_base_name(str_of(path)));
}

/* Whoever reviews a change must see that it edits what judges it. */
static void check_changed_files(struct judgement *judgement)
{
    const struct run *run = judgement->run;

    VEC_EACH (const char *const, file, &run->changed_files) {
        bool is_policy =
            is_same_file_name(*file, run->policy_path ? run->policy_path : POLICY_FILE);

        if (is_policy || is_same_file_name(*file, judgement->terms->baseline_path))
            checks_add(judgement,
                       (struct check){is_policy ? "changed policy" : "changed baseline", CHECK_WARN,
                                      CHECK_NOTICE},
                       "This change edits %s, the gate's %s; review that too.", *file,
                       is_policy ? "policy" : "baseline");
    }
}

/* A tool names a program by its arguments, so a temporary file gives it a new name in each run. */
static struct map programs_with_new_arguments(const struct comparison *comparison)
{
    struct map came = {0}, both = {0};

    VEC_EACH (struct subject_facts *const, now, &comparison->facts->processes) {
        if ((*now)->naming == NAMED_BY_TOOL && !match_of(comparison, *now)->before)
            map_add(&came, hash_str(0, str_of((*now)->command.program)));
    }
    VEC_EACH (const struct accepted_subject, before, &comparison->accepted->subjects) {
        uint64_t key = hash_str(0, str_of(before->command.program));

        if (before->naming == NAMED_BY_TOOL &&
            !comparison->successors[accepted_index(comparison, before)] &&
            map_get(&came, key) != MAP_ABSENT)
            map_add(&both, key);
    }
    map_release(&came);
    return both;
}

static bool is_among(const struct map *programs, enum naming naming, const char *program)
{
    return naming == NAMED_BY_TOOL && map_get(programs, hash_str(0, str_of(program))) != MAP_ABSENT;
}

static bool has_just_gone(const struct comparison *comparison,
                          const struct accepted_subject *before, const struct subject_facts *now)
{
    if (now)
        return subject_was_skipped(now)
                   ? !before->never_finished
                   : now->naming == NAMED_BY_RUNNER && now->runs < before->runs;
    /* Beside named tests, logs come and go with the results. */
    return !before->absent_runs && !before->extent.instances &&
           (before->naming != NAMED_BY_LOG || before->cases.count ||
            !comparison->names_before.count);
}

static void list_gone(struct judgement *judgement, const struct map *programs)
{
    const struct comparison *comparison = judgement->comparison;
    struct run *run = judgement->run;

    VEC_EACH (const struct accepted_subject, before, &comparison->accepted->subjects) {
        const struct subject_facts *now =
            comparison->successors[accepted_index(comparison, before)];

        if (has_just_gone(comparison, before, now) &&
            !is_among(programs, before->naming, before->command.program))
            vec_push(&run->gone_subjects, before->name);
        for (size_t i = 0;
             now && match_is_sample(match_of(comparison, now)) && i < before->cases.count; i++) {
            if (!case_ran_today(comparison, NULL, before->cases.items[i]))
                vec_push(&run->gone_subjects, before->cases.items[i]);
        }
    }
}

static void check_subjects(struct judgement *judgement)
{
    struct contributors gone = {0}, added = {0}, renamed = {0};
    struct run *run = judgement->run;
    struct map programs = programs_with_new_arguments(judgement->comparison);

    list_gone(judgement, &programs);
    VEC_EACH (const char *const, name, &run->gone_subjects)
        contributors_offer(&gone, NULL, (struct contributor){*name});
    VEC_EACH (struct subject *const, each, &run->subjects) {
        const struct subject *subject = *each;
        /* A runner's own file is a subject only while it has a problem. */
        bool is_damaged_log = subject->naming == NAMED_BY_LOG && subject->has_problem;

        if (subject->change == SUBJECT_ADDED && !is_damaged_log &&
            !is_among(&programs, subject->naming, subject->program) &&
            !(subject->process && subject->process->change == SUBJECT_ADDED))
            contributors_offer(&added, NULL, (struct contributor){subject->name});
        if (subject->change == SUBJECT_RENAMED && subject->is_test)
            contributors_offer(
                &renamed, NULL,
                (struct contributor){renamed.count < TOP_CONTRIBUTORS
                                         ? text_format(&run->arena, "%s (was %s)", subject->name,
                                                       subject->former_name)
                                         : ""});
    }
    map_release(&programs);
    if (gone.count)
        checks_add(judgement, on_baseline("gone subjects", CHECK_WARN),
                   "%s ran in the baseline, but not today, or in fewer jobs. What %s had stays "
                   "accepted until --accept.",
                   contributors_text(&run->arena, &gone, NULL, ""),
                   gone.count == 1 ? "it" : "they");
    if (added.count)
        checks_add(judgement, on_baseline("new subjects", CHECK_PASS),
                   "Ran today, but not in the baseline: %s.",
                   contributors_text(&run->arena, &added, NULL, ""));
    if (renamed.count)
        checks_add(judgement, on_baseline("renamed subjects", CHECK_PASS), "Taken as renamed: %s.",
                   contributors_text(&run->arena, &renamed, NULL, ""));
}

static void check_new_tests(struct judgement *judgement)
{
    struct contributors reached = {0};
    struct map said = {0};

    VEC_EACH (const struct candidate, candidate, &judgement->comparison->candidates) {
        const struct cause *cause = candidate->today.cause;

        if (candidate->status == FINDING_KNOWN && candidate->growth.new_test &&
            cause->kind != KIND_NOTE &&
            map_add(&said, hash_str((uintptr_t)candidate->growth.new_test, str_of(cause->title))))
            contributors_offer(
                &reached, NULL,
                (struct contributor){reached.count < TOP_CONTRIBUTORS
                                         ? text_format(&judgement->run->arena, "%s reaches \"%s\"",
                                                       candidate->growth.new_test, cause->title)
                                         : ""});
    }
    map_release(&said);
    if (reached.count)
        checks_add(judgement, on_baseline("known findings in new tests", CHECK_PASS),
                   "What is new has findings that are accepted already: %s.",
                   contributors_text(&judgement->run->arena, &reached, NULL, ""));
}

static void check_known_findings(struct judgement *judgement)
{
    const struct baseline *baseline = judgement->terms->baseline;
    struct contributors moved = {0}, coarse = {0}, fixed = {0};
    const char *advice = "Keep debug symbols, or give --symbols.", *unchecked = NULL;
    struct run *run = judgement->run;
    int64_t unchecked_count = 0, moved_count = 0;
    struct map titles = {0};

    VEC_EACH (const struct finding, finding, &run->findings) {
        struct contributor named = {finding->cause->title, .cause = finding->cause};

        if (finding->cause->kind == KIND_NOTE)
            continue;
        moved_count += finding->has_moved;
        if (finding->has_moved && map_add(&titles, (uintptr_t)named.name))
            contributors_offer(&moved, NULL, named);
        if (finding->status == FINDING_FIXED)
            contributors_offer(&fixed, NULL, named);
        if (finding->status == FINDING_UNCHECKED && !unchecked_count++)
            unchecked = finding->remark;
        if (finding->status == FINDING_KNOWN && finding->cause->is_coarse) {
            contributors_offer(&coarse, NULL, named);
            advice = finding->cause->advice ? finding->cause->advice : advice;
        }
    }
    map_release(&titles);
    if (moved.count)
        checks_add(judgement, on_baseline("moved findings", CHECK_PASS),
                   "%s finding%s moved, with frames renamed or inlined: %s.",
                   units_count(moved_count).text, text_plural(moved_count),
                   contributors_text(&run->arena, &moved, NULL, "\""));
    if (unchecked)
        checks_add(judgement, on_baseline("unchecked findings", CHECK_PASS),
                   "%s accepted finding%s unchecked. %s", units_count(unchecked_count).text,
                   unchecked_count == 1 ? " is" : "s are", unchecked);
    if (coarse.count)
        checks_add(
            judgement, on_baseline("baseline sites", CHECK_WARN),
            "%s finding%s without a code site passed as known, and could hide another cause. %s",
            units_count((int64_t)coarse.count).text, text_plural((int64_t)coarse.count), advice);
    if (fixed.count && baseline && baseline->is_written && !judgement->terms->writes_baseline)
        checks_add(
            judgement, on_baseline("baseline slack", CHECK_PASS),
            "The baseline still accepts %s, which %s fixed, so it can be tightened: write it "
            "again with --write-baseline.",
            contributors_text(&run->arena, &fixed, NULL, "\""), fixed.count == 1 ? "is" : "are");
}

/* A runner's files do with the results. A soak's are rotated, and a lost one is `missing` anyway.
 */
static bool logs_come_and_go(const struct facts *facts)
{
    bool are_all_expected = true;

    VEC_EACH (struct subject_facts *const, subject, &facts->processes)
        are_all_expected &= !(*subject)->is_listed || (*subject)->extent.instances;
    return facts->names_tests || are_all_expected;
}

static void check_baseline(struct judgement *judgement)
{
    const struct run *run = judgement->run;
    const struct metric *metric = &run_metrics[METRIC_LOGS];

    if (!judgement->comparison->accepted) {
        if (judgement->terms->baseline_is_absent)
            checks_add(
                judgement, on_baseline("baseline", CHECK_WARN),
                "The baseline is absent, so this run is judged without one, and starts a new "
                "one only if it passes.");
        return;
    }
    check_known_findings(judgement);
    if (!judgement->has_just_accepted)
        check_new_tests(judgement);
    if (run->is_shard)
        return;
    check_subjects(judgement);

    int64_t logs = run_value(run, metric);
    int64_t logs_before =
        accepted_value(judgement->comparison->accepted, (struct accepted_figure){metric});
    if (logs < logs_before && !logs_come_and_go(judgement->facts))
        checks_add(judgement, on_baseline("baseline logs", CHECK_WARN),
                   "There are fewer logs than in the baseline, %s against %s; see whether some "
                   "tests did not run.",
                   units_count(logs).text, units_count(logs_before).text);
}

void changes_summarise(struct judgement *judgement)
{
    check_changed_files(judgement);
    check_baseline(judgement);
}
