#include "policy/policy.h"

#include "base/nearest.h"

static void offer_metrics(struct nearest *nearest, const struct metric *metrics)
{
    for (; metrics->name; metrics++)
        nearest_offer(nearest, metrics->name);
}

const struct metric *policy_parse_metric(const struct catalog *catalog, str name, struct error *err)
{
    const struct metric *metric = catalog_metric(catalog, name);
    struct nearest nearest = {.typed = name};

    if (metric)
        return metric;
    offer_metrics(&nearest, run_metrics);
    for (size_t i = 0; i < catalog->count; i++)
        offer_metrics(&nearest, catalog->tools[i]->metrics);
    nearest_error(&nearest, "metric", err);
    return NULL;
}

static const struct tool *parse_tool(const struct catalog *catalog, str name, struct error *err)
{
    const struct tool *tool = catalog_tool(catalog, name);
    struct nearest nearest = {.typed = name};

    if (tool)
        return tool;
    for (size_t i = 0; i < catalog->count; i++)
        nearest_offer(&nearest, catalog->tools[i]->name);
    nearest_error(&nearest, "analyzer", err);
    return NULL;
}

static bool take_percent(str *text, int64_t *value)
{
    double percent;

    if (!text->len || !char_is_digit(*text->ptr) || !number_take_real(text, &percent))
        return false;
    *value = number_round(percent * PERCENT_SCALE);
    *text = str_trim(*text);
    str_take(text, S("%"));
    return true;
}

bool policy_parse_value(enum unit unit, str text, int64_t *value, struct error *err)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "KB", "MB", "GB", "TB"};
    static const char *const wanted[] = {
        [UNIT_COUNT] = "a whole number from 0, without a unit",
        [UNIT_BYTES] = "a size such as 4096 or 1.5 MiB",
        [UNIT_PERCENT] = "a percentage such as 12.5%",
    };
    str rest = str_trim(text);
    bool taken = unit == UNIT_BYTES     ? units_take_bytes(&rest, value)
                 : unit == UNIT_PERCENT ? take_percent(&rest, value)
                                        : number_take_grouped(&rest, value);

    rest = str_trim(rest);
    text = str_head(text, 80);
    if (taken && unit == UNIT_BYTES && rest.len && char_is_letter(*rest.ptr) && !units_factor(rest))
        return nearest_pick(rest, units, COUNT_OF(units), "unit", err) >= 0;
    if (!taken || rest.len)
        return error_set(err, "'%.*s' is not %s", STR_ARG(text), wanted[unit]);
    return *value != NUMBER_OVERFLOW || error_set(err, "'%.*s' is too large", STR_ARG(text));
}

bool policy_parse_margin(enum unit unit, str text, struct margin *margin, struct error *err)
{
    if (str_eq_nocase(str_trim(text), S("auto"))) {
        *margin = (struct margin){.is_auto = true};
        return true;
    }
    margin->is_percent = str_ends(str_trim(text), S("%"));
    return policy_parse_value(margin->is_percent ? UNIT_PERCENT : unit, text, &margin->amount, err);
}

struct rule rule_on(const struct metric *metric)
{
    return (struct rule){metric, .max = NUMBER_NONE, .min = NUMBER_NONE, .warn = NUMBER_NONE,
                         .max_increase.amount = NUMBER_NONE};
}

int64_t rule_warning(const struct rule *rule, enum limit_kind kind)
{
    bool is_of_min = rule->max == NUMBER_NONE && rule->min != NUMBER_NONE;

    return is_of_min == (kind == LIMIT_MIN) ? rule->warn : NUMBER_NONE;
}

static bool is_beyond(enum limit_kind kind, int64_t value, int64_t level)
{
    return level != NUMBER_NONE && (kind == LIMIT_MIN ? value < level : value > level);
}

enum check_status rule_status(enum limit_kind kind, int64_t value, int64_t limit, int64_t warn)
{
    return is_beyond(kind, value, limit)  ? CHECK_FAIL
           : is_beyond(kind, value, warn) ? CHECK_WARN
                                          : CHECK_PASS;
}

bool rule_compares_subjects(const struct rule *rule)
{
    return rule->each || rule->max_increase.is_auto || rule->metric->combine != COMBINE_SUM;
}

int64_t rule_least_limit(const struct rule *rule, int64_t base, int64_t limit)
{
    return limit == NUMBER_NONE ? limit : MAX(limit, number_add(base, rule->ignore_below - 1));
}

bool rule_is_least_limit(const struct rule *rule, int64_t base, int64_t limit)
{
    return rule->ignore_below > 0 && limit == number_add(base, rule->ignore_below - 1);
}

struct figure margin_figure(struct margin margin, const struct metric *metric)
{
    return margin.is_percent ? units_percent((double)margin.amount / PERCENT_SCALE)
                             : metric_figure(metric, margin.amount);
}

int64_t margin_limit(struct margin margin, int64_t base)
{
    if (!margin.is_percent)
        return number_add(base, margin.amount);

    /* In two parts, so that the product is exact without overflowing. */
    const int64_t whole = 100 * (int64_t)PERCENT_SCALE;
    int64_t rise = number_add(number_multiply(base / whole, margin.amount),
                              number_multiply(base % whole, margin.amount) / whole);
    return number_add(base, rise);
}

bool policy_add_rule(struct policy *policy, const struct catalog *catalog, str text,
                     enum limit_kind kind, struct error *err)
{
    str name, value;

    if (!str_cut(text, S("="), &name, &value))
        return error_set(err, "write METRIC=VALUE, such as leaks.bytes=1MiB");

    struct rule rule = rule_on(policy_parse_metric(catalog, str_trim(name), err));
    if (!rule.metric ||
        !(kind == LIMIT_INCREASE
              ? policy_parse_margin(rule.metric->unit, value, &rule.max_increase, err)
              : policy_parse_value(rule.metric->unit, value,
                                   kind == LIMIT_MAX ? &rule.max : &rule.min, err)))
        return false;
    vec_push(&policy->rules, rule);
    return true;
}

bool policy_require_tool(struct policy *policy, const struct catalog *catalog, str name,
                         struct error *err)
{
    const struct tool *tool = parse_tool(catalog, name, err);

    if (!tool)
        return false;
    if (tool->silent_when_healthy &&
        (!tool->checker || (tool->checker->traits & CHECKER_HIDES_CLEAN_LEAK_CHECK)))
        return error_set(err,
                         "%s prints nothing in a healthy run, so it cannot be required; require "
                         "its log files instead, as in  require: [{sources: \"**/*.log\"}]",
                         tool->name);
    vec_push(&policy->requirements, (struct requirement){.tool = tool});
    return true;
}

bool policy_allow(struct policy *policy, str problem, struct scope scope, struct error *err)
{
    int kind = nearest_pick(problem, problem_kind_names, PROBLEM_KIND_COUNT, "problem", err);

    if (kind >= 0)
        vec_push(&policy->allowances, (struct allowance){(enum problem_kind)kind, scope});
    return kind >= 0;
}

void policy_release(struct policy *policy)
{
    vec_release(&policy->rules);
    vec_release(&policy->suppressions);
    vec_release(&policy->requirements);
    vec_release(&policy->allowances);
    vec_release(&policy->rises);
    vec_release(&policy->test_code);
    vec_release(&policy->settings.values);
    arena_release(&policy->arena);
}
