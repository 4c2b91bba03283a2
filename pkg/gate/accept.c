/* Rules 6 and 7: what this run hands on as the next one's baseline. */
#include "gate/judgement.h"

/* A tool that joins later is expected from then on, though its figures are not accepted. */
static void accept_tools(struct run *run, const struct accepted *before)
{
    for (size_t i = 0; i < run->catalog->count; i++) {
        const struct tool *tool = run->catalog->tools[i];
        bool is_expected = run_saw(run, tool);

        VEC_EACH (const struct tool *const, earlier, &before->tools)
            is_expected |= *earlier == tool;
        if (is_expected)
            vec_push(&run->accepted.tools, tool);
    }
}

static void accept_today(struct judgement *judgement)
{
    struct run *run = judgement->run;
    struct accepted *accepted = &run->accepted;

    accept_tools(run, &(struct accepted){0});
    VEC_EACH (const struct run_metric, it, &run->metrics)
        vec_push(&accepted->figures, (struct accepted_figure){it->metric, NULL, it->value});
    VEC_EACH (const struct check, check, &run->checks) {
        if (check->sources && check->value != NUMBER_NONE &&
            accepted_value(accepted, check->metric, check->sources) == NUMBER_NONE)
            vec_push(&accepted->figures,
                     (struct accepted_figure){check->metric, check->sources, check->value});
    }
    VEC_EACH (const struct trial, trial, &judgement->trials) {
        if (trial->finding.status != FINDING_SUPPRESSED)
            vec_push(&accepted->findings, trial->today);
    }
}

static void take_out(struct accepted *accepted, const struct accepted_finding *finding)
{
    VEC_EACH (struct accepted_figure, figure, &accepted->figures) {
        for (size_t i = 0; i < finding->add_count; i++) {
            if (tally_adds_to(finding->adds[i].metric, figure->metric))
                figure->value = MAX(figure->value - finding->adds[i].value, 0);
        }
    }
}

/* A baseline does not say whether a fixed finding was in a rule's scope; today's figure does. */
static void restore_scoped_figures(struct judgement *judgement)
{
    for (size_t i = 0; i < judgement->accepted->figures.count; i++) {
        struct accepted_figure *figure = &judgement->run->accepted.figures.items[i];
        int64_t before = judgement->accepted->figures.items[i].value;

        if (figure->value < before && figure->sources) {
            int64_t today = tally_measure(judgement, figure->metric, figure->sources).value;

            figure->value = MAX(figure->value, MIN(before, today));
        }
    }
}

static void pass_on_baseline(struct judgement *judgement, bool saw_everything)
{
    const struct accepted *before = judgement->accepted;
    struct accepted *accepted = &judgement->run->accepted;

    accept_tools(judgement->run, before);
    VEC_EACH (const struct accepted_figure, figure, &before->figures)
        vec_push(&accepted->figures, *figure);
    if (!saw_everything) {
        VEC_EACH (const struct accepted_finding, finding, &before->findings)
            vec_push(&accepted->findings, *finding);
        return;
    }
    VEC_EACH (const struct trial, trial, &judgement->trials) {
        if (trial->before && trial->finding.status == FINDING_SUPPRESSED) {
            take_out(accepted, trial->before);
        } else if (trial->before) {
            vec_push(&accepted->findings, *trial->before);
            if (trial->has_moved)
                vec_last(&accepted->findings)->cause = trial->finding.cause;
        }
    }
    for (size_t i = 0; i < before->findings.count; i++) {
        if (!judgement->accounted_for[i])
            take_out(accepted, &before->findings.items[i]);
    }
    restore_scoped_figures(judgement);
}

void accept_figures(struct judgement *judgement)
{
    struct run *run = judgement->run;
    bool saw_everything = !run->is_shard && gate_is_complete(run);

    run->accepted.exists = saw_everything || judgement->accepted;
    if (saw_everything && (!judgement->accepted || judgement->terms->accepts_today))
        accept_today(judgement);
    else if (judgement->accepted)
        pass_on_baseline(judgement, saw_everything);
}
