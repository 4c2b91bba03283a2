/* The gate does the comparing: the old run accepts all that it has, and is the new one's baseline.
 */
#include <sys/stat.h>

#include "analyzers/registry.h"
#include "gate/gate.h"
#include "input/input.h"
#include "report/diff/diff.h"
#include "report/summary/item.h"
#include "setup.h"
#include "terminal.h"

struct side {
    const char *path;
    struct run run;
    struct baseline written; /* If the path is a written baseline, in place of a run. */
    bool is_baseline;
};

/* The path itself, or the results.json in a folder of reports; NULL if there is none. */
static char *stored_run_at(const char *path)
{
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    char *file = alloc_format("%s%s", path, is_folder ? "/results.json" : "");

    if (stat(file, &status) == 0 && S_ISREG(status.st_mode))
        return file;
    free(file);
    return NULL;
}

static bool read_stored_run(struct side *side, const char *file, struct error *err)
{
    enum { OPENING_BYTES = 64 };
    struct buf json = {0};
    bool ok = input_read_file(&json, file, err);

    side->is_baseline = str_contains(str_head(buf_str(&json), OPENING_BYTES), S(BASELINE_FORMAT));
    run_release(&side->run);
    side->run = (struct run){.catalog = &registry_catalog};
    ok = ok &&
         (side->is_baseline ? baseline_read(&side->written, &registry_catalog, buf_str(&json), err)
                            : results_read(&side->run, buf_str(&json), err));
    run_sort(&side->run);
    buf_release(&json);
    return ok || error_prefix(err, "%s", file);
}

static bool has_problems(const struct run *run)
{
    VEC_EACH (struct source *const, source, &run->sources) {
        if ((*source)->problems.count)
            return true;
    }
    return false;
}

/* A scan passes over memgate's own files, so a path without any log may be one. */
static bool load(struct side *side, const struct options *options, const struct policy *policy,
                 struct error *err)
{
    struct options alone = *options;

    alone.operands.list.items = &side->path;
    alone.operands.list.count = 1;
    side->run.catalog = &registry_catalog;
    if (!setup_scan(&alone, policy, &side->run, err))
        return false;
    if (run_count_logs(&side->run, 0) || has_problems(&side->run))
        return true;

    char *file = stored_run_at(side->path);
    bool ok = file ? read_stored_run(side, file, err)
                   : error_set(err, "%s holds no logs, and is no results.json file", side->path);
    free(file);
    return ok;
}

/* What the new run lacks of the old one is a difference, and no problem. */
static bool report_problems(const struct run *run)
{
    bool was_all_read = true;

    VEC_EACH (const struct problem, problem, &run->problems) {
        struct buf text = {0};

        item_add_text(&text, &(struct item){ITEM_PROBLEM, .problem = problem});
        if (problem->kind != PROBLEM_MISSING)
            terminal_say("%s", buf_cstr(&text));
        was_all_read &= problem->kind == PROBLEM_MISSING || problem->kind == PROBLEM_INCONCLUSIVE;
        buf_release(&text);
    }
    return was_all_read;
}

static enum status compare(struct side *old, struct side *new, bool verbose)
{
    static const struct policy no_rules;
    struct arena *arena = &new->run.arena;
    struct buf text = {0};

    if (new->is_baseline) {
        terminal_say("%s is a baseline, which can only be OLD; give its run's results.json",
                     new->path);
        return STATUS_ERROR;
    }
    if (!old->is_baseline)
        gate_judge(&old->run, &(struct gate_terms){&no_rules, .is_diff = true});

    struct baseline baseline = {.accepted =
                                    old->is_baseline ? old->written.accepted : old->run.accepted};
    gate_judge(&new->run, &(struct gate_terms){&no_rules, &baseline, .is_diff = true});
    buf_printf(&text, "From %s to %s\n", text_clean(arena, str_of(old->path)),
               text_clean(arena, str_of(new->path)));
    diff_add_text(&text, &new->run, &old->run, &baseline.accepted, verbose);

    enum status status = terminal_finish(&text);
    bool was_all_read = report_problems(&old->run);
    was_all_read &= report_problems(&new->run);
    return status == STATUS_PASS && !was_all_read ? STATUS_INCOMPLETE : status;
}

enum status command_diff(const struct options *options)
{
    if (options->operands.list.count != 2) {
        terminal_say("name two runs, as in 'memgate diff old/results.json logs/'");
        return STATUS_ERROR;
    }

    struct side old = {options->operands.list.items[0]}, new = {options->operands.list.items[1]};
    struct policy policy = {0};
    struct error err;
    bool ok = setup_policy(options, &policy, &err) && load(&old, options, &policy, &err) &&
              load(&new, options, &policy, &err);
    enum status status =
        ok ? compare(&old, &new, options_value(options, OPTION_VERBOSE)) : terminal_fail(&err);

    run_release(&new.run);
    run_release(&old.run);
    baseline_release(&new.written);
    baseline_release(&old.written);
    policy_release(&policy);
    return status;
}
