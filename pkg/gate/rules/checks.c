#include "gate/rules/checks.h"

#include "base/hash.h"

__attribute__((format(printf, 3, 0))) static void
add(struct judgement *judgement, struct check check, const char *format, va_list args)
{
    struct arena *arena = &judgement->run->arena;
    uint64_t key = hash_str(0, str_of(check.name));
    size_t uses = map_intern(&judgement->check_names, key, 0) + 1;

    map_put(&judgement->check_names, key, uses);
    if (uses > 1)
        check.name = text_format(arena, "%s (%zu)", check.name, uses);
    check.message = text_vformat(arena, format, args);
    vec_push(&judgement->run->checks, check);
}

void checks_add(struct judgement *judgement, struct check check, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    add(judgement, check, format, args);
    va_end(args);
}

static bool is_allowed(const struct policy *policy, const struct problem *problem,
                       const struct subject_facts *subject)
{
    VEC_EACH (const struct allowance, allowance, &policy->allowances) {
        if (allowance->problem == problem->kind &&
            scope_has_source(&allowance->scope, problem->source) &&
            scope_has(&allowance->scope, subject, subject ? subject->process : NULL))
            return true;
    }
    return false;
}

bool checks_add_problem(struct judgement *judgement, struct problem problem,
                        const struct subject_facts *subject, enum problem_origin origin)
{
    problem.allowed = is_allowed(judgement->terms->policy, &problem, subject);
    problem.subject = subject ? subject->name : NULL;
    problem.test = NULL;
    judgement->holding_problems[origin] += !problem.allowed;
    vec_push(&judgement->run->problems, problem);
    return problem.allowed;
}

void checks_add_missing(struct judgement *judgement, struct absence absence, const char *format,
                        ...)
{
    struct run *run = judgement->run;
    va_list args;

    if (run->is_shard) {
        checks_add(judgement, absence.check, "This shard's logs cannot settle it; merge will.");
        return;
    }
    va_start(args, format);
    add(judgement, absence.check, format, args);
    va_end(args);

    struct problem problem = {PROBLEM_MISSING, absence.source, 0, vec_last(&run->checks)->message};
    bool allowed = checks_add_problem(judgement, problem, absence.subject, absence.origin);
    vec_last(&run->checks)->status = allowed ? CHECK_WARN : CHECK_ERROR;
}

struct check evidence_check(struct judgement *judgement, const char *word, const char *name)
{
    return (struct check){text_format(&judgement->run->arena, "%s %s", word, name),
                          .kind = CHECK_EVIDENCE};
}

const char *advice_to_see(const struct tool *tool)
{
    return tool->checker && tool->checker->to_see_check
               ? tool->checker->to_see_check
               : "see that the tool ran and that its logs are given";
}

const char *subject_label(const struct subject_facts *subject)
{
    return subject->naming == NAMED_BY_LOG ? subject->word.source->short_name : subject->name;
}

const char *checks_figure_beside(struct arena *arena, const struct metric *metric, int64_t value,
                                 int64_t other)
{
    struct figure figure = metric_figure(metric, value);

    if (value == other || strcmp(figure.text, metric_figure(metric, other).text) != 0)
        return text_format(arena, "%s", figure.text);
    if (metric->unit == UNIT_PERCENT)
        return text_format(arena, "%.4f%%", (double)value / PERCENT_SCALE);
    return text_format(arena, "%s bytes", units_count(value).text);
}
