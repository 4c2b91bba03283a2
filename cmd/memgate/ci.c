#include "base/text.h"
#include "ci/matrix.h"
#include "ci/plan.h"
#include "terminal.h"

static void add_fact(struct buf *out, const char *key, const char *value)
{
    buf_printf(out, "%s=", key);
    text_add_clean(out, str_of(value));
    buf_add_char(out, '\n');
}

static void describe(struct buf *out, struct ci_plan *plan, const char *name)
{
    static const char *const events[] = {
        [CI_BRANCH] = "branch", [CI_REQUEST] = "request", [CI_OTHER] = "other"};
    const struct ci_job *job = &plan->job;

    add_fact(out, "gate", matrix_name(&plan->arena, str_of(name), buf_str(&job->matrix)));
    add_fact(out, "event", events[job->event]);
    add_fact(out, "other-code", job->has_other_code ? "true" : "false");
    add_fact(out, "branch", job->branch);
    add_fact(out, "base", job->base);
    add_fact(out, "baseline", plan->baseline_path);
}

enum status command_ci(const struct options *options)
{
    const struct arguments *names = &options->operands;
    struct ci_plan plan = {0};
    struct buf text = {0};
    struct error err;
    bool ok = (names->list.count <= 1 || error_set(&err, "name one gate")) &&
              ci_plan_read_job(&plan, options_value(options, OPTION_BASELINE), &err);

    if (ok) {
        /* This step may have the token to fetch with. What fails here, --ci reports. */
        ci_plan_read_checkout(&plan, &err);
        describe(&text, &plan, names->list.count ? names->list.items[0] : "gate");
    }
    ci_plan_release(&plan);
    return ok ? terminal_finish(&text) : terminal_fail(&err);
}
