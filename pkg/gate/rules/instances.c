/* Says which of the baseline's ranks, boards and nodes are absent, or did not come as far. */
#include "gate/compare/instances.h"
#include "base/log_time.h"
#include "gate/rules/steps.h"

/* A board that hung at once leaves a log, but no instance. */
static const struct log *silent_log(const struct judgement *judgement,
                                    const struct subject_facts *subject, const char *name)
{
    if (name)
        return facts_find_silent_log(judgement->facts, name);
    LOG_EACH (log, judgement->facts) {
        if (log->own == subject &&
            !extent_find(subject->extent, log->board ? log->board : log->source->short_name))
            return log;
    }
    return NULL;
}

/* Never a log that is whole: where the one to blame is lost or unknown, a name stands for it. */
static const char *place_to_blame(const struct judgement *judgement,
                                  const struct subject_facts *now, struct shortfall shortfall)
{
    const struct instance *instance =
        shortfall.name ? extent_find(now->extent, shortfall.name) : NULL;

    if (instance && (shortfall.kind != SHORTFALL_INSTANCES || now->naming == NAMED_BY_LOG))
        return instance->source->name;
    if (!now->extent.instances && now->runs <= 1)
        return now->source->name;

    const struct log *log = silent_log(judgement, now, shortfall.name);
    return log ? log->source->name : shortfall.name ? shortfall.name : now->name;
}

/* "board2.log", "device 0 PTA of node-b" */
static const char *who_fell_short(struct arena *arena, const struct subject_facts *now,
                                  struct extent had, const char *name)
{
    if (name && now->naming == NAMED_BY_LOG)
        return name;
    return name && had.instances > 1 && strcmp(name, now->name) != 0
               ? text_format(arena, "%s of %s", now->name, name)
               : now->name;
}

static const char *counted(struct arena *arena, int64_t count, const char *noun)
{
    const char *ending = count != 1 && str_ends(str_of(noun), S("s")) ? "es" : text_plural(count);

    return text_format(arena, "%s %s%s", units_count(count).text, noun, ending);
}

/* The sentence that follows the name. */
static const char *describe(struct arena *arena, const struct tool *tool,
                            struct shortfall shortfall)
{
    struct figure had = units_count(shortfall.had);
    const char *noun = shortfall.kind == SHORTFALL_STEPS      ? tool->step_noun
                       : shortfall.kind == SHORTFALL_SAMPLES  ? tool->sample_noun
                       : shortfall.kind == SHORTFALL_NAMES    ? "place"
                       : shortfall.kind == SHORTFALL_RESTARTS ? "restart"
                                                              : tool->instance_noun;
    const char *has = counted(arena, shortfall.has, noun ? noun : "step");

    if (shortfall.kind == SHORTFALL_STEPS || shortfall.kind == SHORTFALL_SAMPLES)
        return text_format(arena, "has %s, and the baseline %s; see what ended early or was lost",
                           has, had.text);
    if (shortfall.kind == SHORTFALL_RESTARTS)
        return text_format(arena,
                           "has %s without a crash dump or a reboot command, and the baseline %s; "
                           "see whether a watchdog reset it",
                           has, had.text);
    if (!shortfall.has)
        return text_format(arena,
                           "had %s output in the baseline, and has none; see whether it hung or "
                           "its log was lost",
                           tool->title);
    return text_format(
        arena, "has %s output from %s, and the baseline from %s; see which hung or left no log",
        tool->title, has, had.text);
}

static bool report_shortfall(struct judgement *judgement, const struct accepted_subject *before,
                             const struct subject_facts *now)
{
    struct arena *arena = &judgement->run->arena;
    struct extent had = before->extent;
    struct shortfall shortfall = extent_shortfall(had, now->extent);

    if (!shortfall.kind || extent_is_regrouped(judgement->comparison, had, now) ||
        !(had.instances || match_is_sample(match_of(judgement->comparison, now))))
        return false;
    checks_add_problem(
        judgement,
        (struct problem){
            shortfall.kind == SHORTFALL_RESTARTS ? PROBLEM_INCONCLUSIVE : PROBLEM_MISSING,
            place_to_blame(judgement, now, shortfall), 0,
            text_format(arena, "%s %s, or " WAY_OUT,
                        who_fell_short(arena, now, had, shortfall.name),
                        now->is_outside_span
                            ? "has no line within --since and --until; see whether it is down"
                            : describe(arena, had.tool, shortfall))},
        now, FROM_BASELINE);
    return true;
}

/* A log that is there and has fallen silent was not renamed, so no other can take its place. */
static bool report_silent(struct judgement *judgement, const struct accepted_subject *before,
                          const struct subject_facts *now)
{
    struct extent had = before->extent;

    for (int64_t i = 0; before->naming == NAMED_BY_LOG && i < had.instances; i++) {
        const char *name = had.list[i].name;
        const struct log *log = now && extent_find(now->extent, name)
                                    ? NULL
                                    : facts_find_silent_log(judgement->facts, name);

        if (!log)
            continue;
        checks_add_problem(
            judgement,
            (struct problem){PROBLEM_MISSING, log->source->name, 0,
                             text_format(&judgement->run->arena, "%s %s, or " WAY_OUT, name,
                                         describe(&judgement->run->arena, had.tool,
                                                  (struct shortfall){SHORTFALL_INSTANCES, 1}))},
            now ? now : &(struct subject_facts){before->name}, FROM_BASELINE);
        return true;
    }
    return false;
}

static bool report_stale(struct judgement *judgement, const struct subject_facts *now)
{
    const struct instance *stale = match_of(judgement->comparison, now)->stale;
    struct arena *arena = &judgement->run->arena;

    if (!stale || !judgement->comparison->has_newer_instance)
        return false;
    checks_add_problem(
        judgement,
        (struct problem){PROBLEM_MISSING, stale->source->name, 0,
                         text_format(arena,
                                     "%s is stale: its log ends at %s, no later than the "
                                     "baseline's, while others are newer; see whether it ran, "
                                     "or " WAY_OUT,
                                     who_fell_short(arena, now, now->extent, stale->name),
                                     log_time_text(stale->last_us / 1000).text)},
        now, FROM_BASELINE);
    return true;
}

bool instances_judge(struct judgement *judgement, const struct accepted_subject *before)
{
    const struct comparison *comparison = judgement->comparison;
    const struct subject_facts *now = comparison->successors[accepted_index(comparison, before)];

    if (report_silent(judgement, before, now))
        return true;
    if (now || !before->extent.instances || extent_is_regrouped(comparison, before->extent, NULL))
        return now && ((before->extent.tool && report_shortfall(judgement, before, now)) ||
                       report_stale(judgement, now));

    const char *message = text_format(
        &judgement->run->arena,
        "%s is in the baseline, but no log of this run has its %s output; see why, or " WAY_OUT,
        before->name, before->extent.tool->title);
    checks_add_problem(judgement, (struct problem){PROBLEM_MISSING, before->name, 0, message},
                       &(struct subject_facts){before->name}, FROM_BASELINE);
    return true;
}

void instances_judge_ages(struct judgement *judgement)
{
    const struct comparison *comparison = judgement->comparison;
    bool has_stale = false;

    VEC_EACH (struct subject_facts *const, now, &judgement->facts->processes) {
        has_stale |= match_of(comparison, *now)->stale != NULL;
        if (!match_of(comparison, *now)->before)
            report_stale(judgement, *now);
    }
    if (has_stale && !comparison->has_newer_instance && !judgement->has_just_accepted &&
        !judgement->terms->is_diff)
        checks_add(judgement, (struct check){"stale logs", CHECK_WARN, CHECK_EVIDENCE},
                   "No log of a rank, board or node has a later time than the baseline's; see "
                   "whether these are today's logs.");
}
