#include "gate/rules/steps.h"

static const char *noun_of(const struct subject_facts *subject)
{
    const struct tool *tool = subject->extent.instances ? subject->extent.tool : NULL;

    if (subject->naming == NAMED_BY_RUNNER)
        return "test";
    if (tool && tool->subject_noun)
        return tool->subject_noun;
    return subject->naming == NAMED_BY_TOOL || subject->cases.count ? "program" : "log";
}

static enum outcome outcome_of(enum end end)
{
    return end_is_early(end)     ? OUTCOME_CUT_SHORT
           : end_is_reached(end) ? OUTCOME_FINISHED
                                 : OUTCOME_UNKNOWN;
}

static void show_subject(struct judgement *judgement, const struct subject_facts *facts)
{
    const struct match *match = match_of(judgement->comparison, facts);
    const struct subject_facts *process = facts->process ? facts->process : facts;
    struct subject *subject = &judgement->subjects[facts->index];
    bool has_word = facts->naming == NAMED_BY_RUNNER || !end_is_reached(facts->evidence.end);

    *subject = (struct subject){
        .name = facts->name,
        .process = facts->process ? &judgement->subjects[process->index] : NULL,
        .program = process->command.program,
        .rerun = facts->rerun,
        .naming = facts->naming,
        .noun = noun_of(facts),
        .is_test = facts->naming == NAMED_BY_RUNNER,
        .evidence = facts->evidence,
        .more_alike = facts->naming == NAMED_BY_LOG ? MAX(facts->runs - 1, 0) : 0,
        .has_problem = facts->has_problem,
        .outcome = outcome_of(facts->evidence.end),
        .ending = has_word ? subject_ending(facts) : NULL,
        .change = match->change,
        .former_name = match->change == SUBJECT_RENAMED ? match->before->name : NULL,
        .source = facts->source,
        .line = facts->line,
        .figures = arena_copy(&judgement->run->arena, match->figures.items, match->figures.count,
                              sizeof *match->figures.items),
        .figure_count = match->figures.count,
    };
    for (size_t i = 0; i < subject->figure_count; i++)
        subject->figures[i].subject = subject;
    if (process->is_listed && !case_is_whole_process(facts))
        vec_push(&judgement->run->subjects, subject);
}

static void show_subjects(struct judgement *judgement)
{
    judgement->subjects =
        arena_new(&judgement->run->arena, struct subject, judgement->facts->subjects.count);
    VEC_EACH (struct subject_facts *const, process, &judgement->facts->processes) {
        show_subject(judgement, *process);
        VEC_EACH (struct subject_facts *const, in_case, &(*process)->cases)
            show_subject(judgement, *in_case);
    }
}

/* What the readers found wrong. */
static void take_stated_faults(struct judgement *judgement)
{
    VEC_EACH (const struct stated_problem, stated, &judgement->facts->problems)
        checks_add_problem(judgement, *stated->problem, stated->subject, FROM_LOGS);
    LOG_EACH (log, judgement->facts) {
        if (log->source->failure)
            checks_add(judgement, (struct check){"command", CHECK_FAIL, CHECK_EVIDENCE}, "%s",
                       log->source->failure);
        judgement->has_failed_command |= log->source->failure != NULL;
    }
}

static enum verdict verdict_of(const struct judgement *judgement)
{
    VEC_EACH (const struct check, check, &judgement->run->checks) {
        if (check->status == CHECK_FAIL)
            return VERDICT_FAIL;
    }
    return judgement_is_complete(judgement) ? VERDICT_PASS : VERDICT_INCOMPLETE;
}

struct judgement rules_judge(const struct comparison *comparison, struct run *run,
                             const struct check *acceptance)
{
    struct judgement judgement = {comparison, comparison->facts, comparison->terms, run,
                                  acceptance != NULL};

    run_clear_judgement(run);
    if (acceptance)
        checks_add(&judgement, *acceptance, "%s", acceptance->message);
    judgement.is_rise_used = arena_new(&run->arena, bool, comparison->terms->policy->rises.count);
    show_subjects(&judgement);
    take_stated_faults(&judgement);
    history_begin(&judgement);
    limits_judge(&judgement);
    rises_report_unused(&judgement);
    requirements_judge(&judgement);
    /* What explains or completes a subject may be in another shard. */
    if (!run->is_shard) {
        evidence_judge(&judgement);
        shards_judge(&judgement);
    }
    findings_list(&judgement);
    summaries_add(&judgement);
    changes_summarise(&judgement);
    run->verdict = verdict_of(&judgement);
    return judgement;
}

void judgement_release(struct judgement *judgement)
{
    vec_release(&judgement->totals);
    map_release(&judgement->raised_figures);
    map_release(&judgement->failed_rules);
    map_release(&judgement->check_names);
    map_release(&judgement->series_by_key);
}
