#include "terms.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "analyzers/registry.h"
#include "base/hash.h"
#include "input/input.h"
#include "setup.h"

static bool is_absent(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static bool read_earlier_run(struct baseline *baseline, const char *what, const char *path,
                             struct error *err)
{
    struct buf json = {0};
    bool ok = input_read_file(&json, path, err) &&
              baseline_read(baseline, &registry_catalog, buf_str(&json), err);

    buf_release(&json);
    return ok || error_prefix(err, "%s %s", what, path);
}

static bool load_baseline(struct terms *terms, const struct options *options, struct error *err)
{
    const char *path = options_value(options, OPTION_BASELINE);
    bool is_optional = options_value(options, OPTION_BASELINE_OPTIONAL);
    struct gate_terms *gate = &terms->gate;

    gate->baseline_path = path;
    if (!path || is_absent(path)) {
        gate->baseline_is_absent = is_optional;
        return !path || is_optional ||
               error_set(err,
                         "baseline %s does not exist; for a first run, add --baseline-optional",
                         path);
    }
    if (!read_earlier_run(&terms->baseline, "baseline", path, err))
        return false;
    gate->history = &terms->baseline;
    gate->baseline = terms->baseline.accepted.exists ? &terms->baseline : NULL;
    gate->baseline_is_absent = !gate->baseline;
    return gate->baseline || is_optional || gate->accepts_all ||
           error_set(err,
                     "baseline %s: that run accepted nothing, as it was incomplete, one shard, or "
                     "failed without its own baseline; use the results of a whole run, or start "
                     "anew with --accept",
                     path);
}

static bool load_history(struct terms *terms, const struct options *options, struct error *err)
{
    const char *path = options_value(options, OPTION_HISTORY);

    if (!path || is_absent(path))
        return true;
    terms->gate.history = &terms->history;
    return read_earlier_run(&terms->history, "history", path, err);
}

static bool parse_earlier_run(struct baseline *baseline, const char *what, const struct buf *json,
                              struct error *err)
{
    return baseline_read(baseline, &registry_catalog, buf_str(json), err) ||
           error_prefix(err, "%s", what);
}

/* A committed baseline comes first, and the last results then supply only the trends. */
static bool load_runs_of_ci(struct terms *terms, struct error *err)
{
    const struct ci_plan *ci = &terms->ci;
    struct gate_terms *gate = &terms->gate;
    struct baseline *last = ci->is_committed ? &terms->history : &terms->baseline;

    if (ci->is_committed &&
        !parse_earlier_run(&terms->baseline, ci->baseline_path, &ci->committed, err))
        return false;
    if (ci->last.len && !parse_earlier_run(last, "the last results", &ci->last, err))
        return false;
    gate->baseline_path = ci->baseline_path;
    gate->baseline = terms->baseline.accepted.exists ? &terms->baseline : NULL;
    gate->baseline_is_absent = !gate->baseline;
    gate->history = ci->last.len ? last : gate->baseline;
    return gate->baseline || !ci->is_committed ||
           error_set(err, "%s accepts nothing; make it with --accept --write-baseline",
                     ci->baseline_path);
}

static bool load_plan_of_ci(struct terms *terms, const struct options *options, struct error *err)
{
    const char *folder = options_value(options, OPTION_CI);

    if (!folder)
        return true;
    if (options_value(options, OPTION_SHARD))
        return error_set(err, "a shard sees only its share; give --ci to merge");
    if (!ci_plan_make(&terms->ci, folder, options_value(options, OPTION_BASELINE), err))
        return false;
    buf_add(&terms->changed_files, buf_str(&terms->ci.changed));
    return true;
}

static bool parse_acceptance(const char *text, struct acceptance *acceptance, struct error *err)
{
    str digits = str_trim(str_of(text));

    if (digits.len == 16 && number_take_hex(&digits, &acceptance->fingerprint) && !digits.len)
        return true;
    if (!strchr(text, '.'))
        return error_set(err, "give a metric, or a fingerprint of 16 hexadecimal digits");
    acceptance->metric = policy_parse_metric(&registry_catalog, str_trim(str_of(text)), err);
    return acceptance->metric != NULL;
}

static bool load_acceptances_of_ci(struct terms *terms, struct error *err)
{
    str names = str_trim(str_of(terms->ci.accept));

    if (str_eq(names, S("true"))) {
        terms->gate.accepts_all = true;
        return true;
    }
    while (names.len) {
        str line = str_take_field(&names, '\n');

        for (str name; (name = str_take_word(&line)).len;) {
            struct acceptance acceptance = {0};

            if (!parse_acceptance(arena_str(&terms->ci.arena, name).ptr, &acceptance, err))
                return error_prefix(err, "cannot accept '%.*s'", STR_ARG(name));
            vec_push(&terms->acceptances, acceptance);
        }
    }
    return true;
}

static bool load_acceptances(struct terms *terms, const struct options *options, struct error *err)
{
    struct gate_terms *gate = &terms->gate;

    gate->writes_baseline = options_value(options, OPTION_WRITE_BASELINE);
    gate->accepts_all = options_value(options, OPTION_ACCEPT);
    VEC_EACH (const char *const, text, &options->values[OPTION_ACCEPT_ONLY].list) {
        struct acceptance acceptance = {0};

        if (!parse_acceptance(*text, &acceptance, err))
            return options_blame(OPTION_ACCEPT_ONLY, *text, err);
        vec_push(&terms->acceptances, acceptance);
    }
    if (!load_acceptances_of_ci(terms, err))
        return false;
    gate->accepts_only = terms->acceptances.items;
    gate->accepts_only_count = terms->acceptances.count;
    if (gate->accepts_all && gate->accepts_only_count)
        return error_set(err, "--accept takes all; give either it or --accept-only");
    if ((gate->writes_baseline || gate->accepts_all || gate->accepts_only_count) &&
        options_value(options, OPTION_SHARD))
        return error_set(err, "a shard sees only its share; give %s to merge",
                         gate->writes_baseline ? "--write-baseline" : "--accept");
    return true;
}

static bool load_changed_files(struct terms *terms, const struct options *options,
                               struct error *err)
{
    const char *path = options_value(options, OPTION_CHANGED);

    return !path || input_read_file(&terms->changed_files, path, err) ||
           options_blame(OPTION_CHANGED, path, err);
}

static bool check_increase_rules(struct terms *terms, const struct options *options,
                                 struct error *err)
{
    struct gate_terms *gate = &terms->gate;

    if (options_value(options, OPTION_BASELINE) || options_value(options, OPTION_CI) ||
        options_value(options, OPTION_BASELINE_OPTIONAL) || gate->accepts_all ||
        gate->accepts_only_count)
        return true;
    gate->is_at_desk = options->command == COMMAND_RUN && !getenv("CI") && !getenv("JENKINS_URL");
    VEC_EACH (const struct rule, rule, &terms->policy.rules) {
        if (rule->max_increase.amount != NUMBER_NONE && !gate->is_at_desk)
            return error_set(err,
                             "max_increase on %s needs --baseline; for a first run, add --accept",
                             rule->metric->name);
    }
    return true;
}

bool terms_load(struct terms *terms, const struct options *options, struct error *err)
{
    terms->gate.policy = &terms->policy;
    return setup_policy(options, &terms->policy, err) && load_plan_of_ci(terms, options, err) &&
           load_acceptances(terms, options, err) && load_changed_files(terms, options, err) &&
           check_increase_rules(terms, options, err);
}

static bool is_large(const char *path)
{
    struct stat status;

    return path && stat(path, &status) == 0 && status.st_size > MIB;
}

bool terms_have_large_runs(const struct terms *terms, const struct options *options)
{
    return terms->ci.committed.len + terms->ci.last.len > MIB ||
           is_large(options_value(options, OPTION_BASELINE)) ||
           is_large(options_value(options, OPTION_HISTORY));
}

bool terms_load_earlier_runs(struct terms *terms, const struct options *options, struct error *err)
{
    bool is_ci = options_value(options, OPTION_CI);

    return (is_ci ? load_runs_of_ci(terms, err) : load_baseline(terms, options, err)) &&
           load_history(terms, options, err);
}

static void describe_run(const struct terms *terms, const struct options *options, struct run *run)
{
    const char *label = options_value(options, OPTION_LABEL);
    const char *policy = options_value(options, OPTION_POLICY);

    if (!label && str_of(terms->ci.job.label).len)
        label = terms->ci.job.label;
    run->label = label ? text_clean(&run->arena, str_of(label)) : NULL;
    if (policy || !is_absent(POLICY_FILE))
        run->policy_path = text_clean(&run->arena, str_of(policy ? policy : POLICY_FILE));
    if (run->is_shard)
        run->shards.items->instance = hash_str(run->shards.items->instance, str_of(label));
    for (str rest = buf_str(&terms->changed_files); rest.len;) {
        str path = str_take_field(&rest, '\n');

        str_take_suffix(&path, S("\r"));
        if (path.len)
            vec_push(&run->changed_files, text_clean(&run->arena, path));
    }
}

void terms_judge(struct terms *terms, const struct options *options, struct run *run)
{
    struct gate_terms gate = terms->gate;
    time_t now = time(NULL);
    char today[16];
    struct tm day;

    strftime(today, sizeof today, "%Y-%m-%d", gmtime_r(&now, &day));
    gate.today = today;
    describe_run(terms, options, run);
    gate_judge(run, &gate);
}

void terms_release(struct terms *terms)
{
    baseline_release(&terms->baseline);
    baseline_release(&terms->history);
    policy_release(&terms->policy);
    vec_release(&terms->acceptances);
    buf_release(&terms->changed_files);
    ci_plan_release(&terms->ci);
}
