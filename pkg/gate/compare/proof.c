/* Puts each subject to the table, and tells whether what the baseline had is proven gone. */
#include "base/hash.h"
#include "gate/compare/instances.h"
#include "gate/compare/steps.h"

const char *subject_ending(const struct subject_facts *subject)
{
    static const char *const endings[END_COUNT] = {
        [END_PASSED] = "passed", [END_SKIPPED] = "was skipped", [END_NOT_PASSED] = "did not pass",
        [END_FAILED] = "failed", [END_DIED] = "crashed",        [END_TIMED_OUT] = "timed out"};

    if (subject->word.how)
        return subject->word.how;
    if (subject->evidence.died_of && subject->evidence.end == END_DIED)
        return "died of a memory fault";
    return endings[subject->evidence.end];
}

/*
 * Some checkers print only their findings. Where neither run shows such a checker's check in any
 * other way, its report in one subject stands in for every subject whose end is seen.
 */
static void add_stand_ins(const struct comparison *comparison, struct evidence *evidence)
{
    const struct checkers *all = &comparison->facts->checked_by;
    struct checkers *own = &evidence->checked_by;

    if (!end_is_reached(evidence->end))
        return;
    own->leaks[LEAK_CHECK_REPORTED] |=
        comparison->stand_ins & all->leaks[LEAK_CHECK_REPORTED] & ~own->leaks[LEAK_CHECK_OFF];
    own->errors |= comparison->stand_ins & all->errors;
}

static const char *first_in_both(struct names a, struct names b)
{
    for (size_t i = 0; i < a.count; i++) {
        if (names_has(b, a.items[i]))
            return a.items[i];
    }
    return NULL;
}

/* Leak checks count for each program that a test executes. Says which is lacking, or gives NULL. */
static const char *lacking_check(const struct comparison *comparison,
                                 const struct subject_facts *subject,
                                 const struct accepted_subject *before)
{
    const char *program = first_in_both(subject->unchecked_programs, before->checked_programs);
    /* Logs that name no test are fewer for a good reason, unless all the tests are seen to pass. */
    bool has_same_work = subject->naming == NAMED_BY_RUNNER ||
                         (subject_is_bare_log(subject) && comparison->names_before.count &&
                          !comparison->unproven_test);

    if (program)
        return text_format(comparison->kept,
                           "ran %s without the leak check that it had in the baseline", program);
    if (has_same_work && subject->nameless_checks &&
        subject->nameless_checks < before->nameless_checks)
        return text_format(
            comparison->kept, "has %s of the %s leak checks that it had in the baseline",
            units_count(subject->nameless_checks).text, units_count(before->nameless_checks).text);
    return NULL;
}

static void decide(struct comparison *comparison, const struct subject_facts *subject)
{
    struct match *match = &comparison->matches[subject->index];
    const struct accepted_subject *before = match->before;
    struct standing *standing = &match->standing;

    *standing = (struct standing){subject->evidence, before ? &before->evidence : NULL,
                                  subject_has_runner(subject), subject->word.is_expected,
                                  subject->has_problem};
    standing->mute_checkers =
        catalog_checkers_with(comparison->facts->run->catalog, CHECKER_HIDES_CLEAN_LEAK_CHECK);
    add_stand_ins(comparison, &standing->now);
    if (before && (match->lacking_check = lacking_check(comparison, subject, before)))
        standing->now.checked_by = (struct checkers){.errors = standing->now.checked_by.errors};
    /* One program's totals do not speak for another, which may have been killed without a word. */
    if (before && subject->lone_totals && subject->lone_totals < before->lone_totals &&
        subject->runs >= before->runs && end_is_reached(standing->now.end)) {
        standing->now.end = END_UNSEEN;
        match->lacking_check = text_format(
            comparison->kept, "has the totals of %s of the %s programs that it had in the baseline",
            units_count(subject->lone_totals).text, units_count(before->lone_totals).text);
    }
    match->decision = table_decide(standing);
}

static void find_unproven_test(struct comparison *comparison)
{
    VEC_EACH (struct subject_facts *const, each, &comparison->facts->processes) {
        const struct match *match = match_of(comparison, *each);
        bool is_still_skipped = subject_was_skipped(*each) &&
                                (!match->before || match->before->evidence.end == END_SKIPPED);

        if (subject_has_runner(*each) && !is_still_skipped &&
            (!match_is_sample(match) || (*each)->evidence.end != END_PASSED || match->lacks_cases ||
             (match->before && (*each)->runs < match->before->runs)))
            comparison->unproven_test = (*each)->name;
        comparison->has_failed_test |=
            subject_has_runner(*each) && (*each)->evidence.end >= END_NOT_PASSED;
    }
    VEC_EACH (const struct accepted_subject, before, &comparison->accepted->subjects) {
        if ((before->naming == NAMED_BY_RUNNER || before->cases.count) &&
            !comparison->successors[accepted_index(comparison, before)])
            comparison->unproven_test = before->name;
    }
}

void proof_decide(struct comparison *comparison)
{
    struct evidence all = {0};

    for (size_t i = 0; comparison->accepted && i < comparison->accepted->subjects.count; i++)
        all = evidence_join(all, comparison->accepted->subjects.items[i].evidence);
    comparison->checked_before = all.checked_by;
    comparison->stand_ins =
        ~(all.checked_by.leaks[LEAK_CHECK_SEEN] |
          comparison->facts->checked_by.leaks[LEAK_CHECK_SEEN] |
          catalog_checkers_with(comparison->facts->run->catalog, CHECKER_LENDS_NO_PROOF));
    VEC_EACH (struct subject_facts *const, subject, &comparison->facts->subjects) {
        if (!subject_is_bare_log(*subject))
            decide(comparison, *subject);
    }
    if (comparison->accepted)
        find_unproven_test(comparison);
    VEC_EACH (struct subject_facts *const, subject, &comparison->facts->processes) {
        if (subject_is_bare_log(*subject))
            decide(comparison, *subject);
    }
}

static const char *doubt_of_subject(const struct comparison *comparison, const struct cause *cause,
                                    const struct subject_facts *subject)
{
    const struct match *match = match_of(comparison, subject);
    const struct evidence *evidence = &match->standing.now;
    const struct decision *row = match->decision;
    uint32_t checkers =
        cause->kind == KIND_LEAK ? evidence_leak_checkers(evidence) : evidence->checked_by.errors;

    if (cause_is_of_checker(cause)
            ? row->proof == PROVES_ALL &&
                  (checkers & facts_bit(comparison->facts, cause_checker(cause)))
            : row->proof >= PROVES_MESSAGES)
        return NULL;
    return row->says ? row->says : subject_ending(subject);
}

static const char *doubt_of_case(const struct comparison *comparison, const struct cause *cause,
                                 const struct subject_facts *process, const char *name)
{
    const struct subject_facts *in_case = facts_find_subject(comparison->facts, process, name);
    size_t elsewhere = map_get(&comparison->names_today, hash_str(0, str_of(name)));

    if (!in_case && elsewhere == MAP_ABSENT)
        return "did not run";
    in_case = in_case ? in_case : comparison->facts->subjects.items[elsewhere];

    /* Checks are its process's, and leaks are reported at exit, outside the output of any case. */
    const struct decision *row = match_of(comparison, in_case)->decision;
    if (cause->kind == KIND_LEAK
            ? in_case->evidence.end == END_PASSED
            : row->proof >= (cause_is_of_checker(cause) ? PROVES_ALL : PROVES_MESSAGES))
        return NULL;
    return row->says ? row->says : subject_ending(in_case);
}

const char *proof_doubt(const struct comparison *comparison, const struct cause *cause,
                        const struct accepted_share *share)
{
    const struct accepted_subject *before = &comparison->accepted->subjects.items[share->subject];
    const struct subject_facts *now = comparison->successors[share->subject];
    const char *doubt = now ? doubt_of_subject(comparison, cause, now) : "did not run";

    if (doubt)
        return doubt;
    if (extent_shortfall(before->extent, now->extent).kind)
        return "did not come as far as in the baseline";
    if (comparison->has_newer_instance && match_of(comparison, now)->stale)
        return "has a stale log";
    /* A checker's log that names no test may be of any. */
    if (subject_is_bare_log(now) && cause_is_of_checker(cause) && comparison->names_before.count)
        doubt = comparison->unproven_test ? "may be of any test, and not all of the baseline's "
                                            "passed; if some were deleted, pass --accept"
                                          : NULL;
    else if ((now->naming == before->naming && now->runs < before->runs &&
              now->naming != NAMED_BY_TOOL) ||
             (!share->case_name && match_of(comparison, now)->lacks_cases))
        doubt = "ran only in part; if that is on purpose, pass --accept";
    return doubt || !share->case_name ? doubt
                                      : doubt_of_case(comparison, cause, now, share->case_name);
}

bool proof_is_left_open(const struct comparison *comparison, const struct cause *cause,
                        const struct accepted_share *share)
{
    const struct facts *facts = comparison->facts;
    const struct subject_facts *now = share ? comparison->successors[share->subject] : NULL;

    if (!now || subject_broke_off(now))
        return share ? now != NULL : facts_have_any_break(facts);
    /* A checker that is gone from the whole run takes its findings with it. */
    uint32_t present = cause->kind == KIND_LEAK ? facts->tools : facts->checked_by.errors;
    if (cause_is_of_checker(cause) && !(present & facts_bit(facts, cause_checker(cause))))
        return false;
    /* A log that names no test has no end to go by but theirs. */
    if (subject_is_bare_log(now))
        return now->evidence.end > END_PASSED ||
               (cause_is_of_checker(cause) && comparison->has_failed_test);
    return doubt_of_subject(comparison, cause, now) ||
           (share->case_name && facts_find_subject(facts, now, share->case_name) &&
            doubt_of_case(comparison, cause, now, share->case_name));
}

/* A finding of format version 1 has no subjects, so any that is listed may have had it. */
static void weigh_absence_from_run(const struct comparison *comparison, const struct cause *cause,
                                   struct fate *fate)
{
    bool is_checked = !cause_is_of_checker(cause);
    const char *doubt = NULL;

    VEC_EACH (struct subject_facts *const, each, &comparison->facts->processes) {
        const struct subject_facts *subject = *each;
        const char *own = doubt_of_subject(comparison, cause, subject);

        is_checked |= !own;
        if (own && !subject_was_skipped(subject) &&
            (subject_has_runner(subject) || !match_is_sample(match_of(comparison, subject))) &&
            !doubt)
            doubt = text_format(comparison->kept, "%s %s", subject->name, own);
    }
    if (doubt || !is_checked)
        *fate =
            (struct fate){NULL, 1, true, doubt ? doubt : "the check that found it was not seen"};
}

static void weigh_absence(const struct comparison *comparison,
                          const struct accepted_finding *before, struct fate *fate)
{
    const char *name = NULL, *why = NULL;
    double all = 0, unproven = 0;

    if (!before->share_count && !fate->candidate)
        weigh_absence_from_run(comparison, before->cause, fate);
    for (size_t i = 0; i < before->share_count; i++) {
        const struct accepted_share *share = &before->shares[i];
        const struct accepted_subject *had = &comparison->accepted->subjects.items[share->subject];
        const struct subject_facts *now = comparison->successors[share->subject];
        double size =
            (double)MAX(amount_size(before->cause->kind, share->amount), 1) * share->processes;
        bool is_there = candidate_is_in(fate->candidate, now) &&
                        (!share->case_name || !comparison->facts->names_tests ||
                         case_ran_today(comparison, now, share->case_name));
        const char *doubt = is_there ? NULL : proof_doubt(comparison, before->cause, share);

        all += size;
        if (!doubt)
            continue;
        unproven += size;
        fate->is_newly_unproven |=
            now ? !share->case_name || !names_has(had->absent_cases, share->case_name)
                : !had->absent_runs;
        /* A process's end is not that of each of its cases. */
        name = share->case_name && !(now && doubt_of_subject(comparison, before->cause, now))
                   ? share->case_name
                   : had->name;
        why = doubt;
    }
    if (why) {
        fate->unproven_part = unproven / all;
        fate->doubt = text_format(comparison->kept, "%s %s", name, why);
    }
}

void proof_weigh_absences(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->accepted->findings.count; i++)
        weigh_absence(comparison, &comparison->accepted->findings.items[i], &comparison->fates[i]);
}
