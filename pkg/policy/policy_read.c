#include "policy/policy.h"

#include <time.h>

#include "base/nearest.h"
#include "policy/signatures_read.h"

enum { MOST_KEYS = 64 };

struct policy_reader {
    struct yaml_reader yaml;
    struct policy *policy;
    const struct catalog *catalog;
};

/* In these, an absent node leaves the output as it is. */

static bool read_text(struct policy_reader *reading, const yaml_node_t *node, const char **out)
{
    str text;

    if (!node || !yaml_text(&reading->yaml, node, &text))
        return !node;
    *out = text_clean(&reading->policy->arena, text);
    return true;
}

static bool read_value(struct policy_reader *reading, const yaml_node_t *node, enum unit unit,
                       int64_t *value)
{
    str text;

    if (!node || !yaml_text(&reading->yaml, node, &text))
        return !node;
    return policy_parse_value(unit, text, value, reading->yaml.err) ||
           yaml_blame(&reading->yaml, node);
}

static bool read_margin(struct policy_reader *reading, const yaml_node_t *node, enum unit unit,
                        struct margin *margin)
{
    str text;

    if (!node || !yaml_text(&reading->yaml, node, &text))
        return !node;
    return policy_parse_margin(unit, text, margin, reading->yaml.err) ||
           yaml_blame(&reading->yaml, node);
}

static bool read_flag(struct policy_reader *reading, const yaml_node_t *node, int64_t *flag)
{
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on"};
    str text;

    if (!node || !yaml_text(&reading->yaml, node, &text))
        return !node;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (str_eq_nocase(text, str_of(spellings[i]))) {
            *flag = (int64_t)(i % 2);
            return true;
        }
    }
    return yaml_fail(&reading->yaml, node, "write true or false");
}

static bool read_glob(struct policy_reader *reading, const yaml_node_t *node,
                      struct policy_glob *glob)
{
    const char *text = NULL;
    bool ok = read_text(reading, node, &text);

    *glob = policy_glob_of(text);
    return ok;
}

static bool read_subjects(struct policy_reader *reading, yaml_node_t *node, struct scope *scope)
{
    struct arena *arena = &reading->policy->arena;
    size_t count = yaml_item_count(node);
    struct policy_glob *globs = arena_new(arena, struct policy_glob, count);
    struct buf all = {0};
    bool ok = count || !node || yaml_fail(&reading->yaml, node, "name at least one subject");

    for (size_t i = 0; ok && i < count; i++) {
        ok = read_glob(reading, yaml_item(&reading->yaml, node, i), &globs[i]);
        buf_printf(&all, "%s%s", i ? ", " : "", ok ? globs[i].text : "");
    }
    scope->subjects = count ? text_clean(arena, buf_str(&all)) : NULL;
    scope->subject_globs = globs;
    scope->subject_glob_count = count;
    buf_release(&all);
    return ok;
}

/* `field` holds the nodes of 'sources' and 'subjects'. */
static bool read_scope(struct policy_reader *reading, yaml_node_t *const field[2],
                       struct scope *scope)
{
    return read_glob(reading, field[0], &scope->sources) && read_subjects(reading, field[1], scope);
}

/* NULL after an error. `node` is the entry that needs it. */
static const struct metric *read_metric(struct policy_reader *reading, const yaml_node_t *node,
                                        const yaml_node_t *field, const char *entry)
{
    const struct metric *metric = NULL;
    str name;

    if (!field)
        yaml_fail(&reading->yaml, node, "%s needs a 'metric'", entry);
    else if (yaml_text(&reading->yaml, field, &name) &&
             !(metric = policy_parse_metric(reading->catalog, name, reading->yaml.err)))
        yaml_blame(&reading->yaml, field);
    return metric;
}

static bool read_rule(struct policy_reader *reading, yaml_node_t *node)
{
    enum { METRIC, SOURCES, SUBJECTS, LIMIT, LEAST, WARN, INCREASE, IGNORE, EACH, KEYS };
    static const char *const keys[KEYS] = {"metric", "sources",      "subjects",     "max", "min",
                                           "warn",   "max_increase", "ignore_below", "each"};
    int64_t each = 0;
    struct yaml_reader *yaml = &reading->yaml;
    yaml_node_t *field[KEYS];

    if (!yaml_fields(yaml, node, keys, KEYS, "key", field))
        return false;

    struct rule rule = rule_on(read_metric(reading, node, field[METRIC], "a rule"));
    if (!rule.metric)
        return false;
    if (field[IGNORE] && !field[INCREASE])
        return yaml_fail(yaml, field[IGNORE], "'ignore_below' needs a 'max_increase'");
    if (!field[LIMIT] && !field[LEAST] && !field[WARN] && !field[INCREASE])
        return yaml_fail(yaml, node, "a rule needs 'max', 'min', 'warn' or 'max_increase'");
    if (!read_scope(reading, &field[SOURCES], &rule.scope) ||
        !read_flag(reading, field[EACH], &each) ||
        !read_value(reading, field[LEAST], rule.metric->unit, &rule.min) ||
        !read_value(reading, field[LIMIT], rule.metric->unit, &rule.max) ||
        !read_value(reading, field[WARN], rule.metric->unit, &rule.warn) ||
        !read_value(reading, field[IGNORE], rule.metric->unit, &rule.ignore_below) ||
        !read_margin(reading, field[INCREASE], rule.metric->unit, &rule.max_increase))
        return false;
    if (field[LIMIT] && field[WARN] && rule.warn > rule.max)
        return yaml_fail(yaml, field[WARN], "'warn' is above 'max', so it could never warn");
    if (field[LIMIT] && field[LEAST] && rule.min > rule.max)
        return yaml_fail(yaml, field[LEAST], "'min' is above 'max', so nothing could pass");
    if (field[LEAST] && !field[LIMIT] && field[WARN] && rule.warn < rule.min)
        return yaml_fail(yaml, field[WARN], "'warn' is below 'min', so it could never warn");
    rule.each = each;
    rule.line = (int64_t)node->start_mark.line + 1;
    vec_push(&reading->policy->rules, rule);
    return true;
}

static bool read_rise(struct policy_reader *reading, yaml_node_t *node)
{
    enum { METRIC, SUBJECTS, UP_TO, REASON, KEYS };
    static const char *const keys[KEYS] = {"metric", "subjects", "up_to", "reason"};
    struct allowed_rise rise = {.line = (int64_t)node->start_mark.line + 1};
    struct yaml_reader *yaml = &reading->yaml;
    yaml_node_t *field[KEYS];

    if (!yaml_fields(yaml, node, keys, KEYS, "key", field) ||
        !(rise.metric = read_metric(reading, node, field[METRIC], "an entry of 'accept'")))
        return false;
    if (metric_is_of_findings(rise.metric))
        return yaml_fail(yaml, field[METRIC],
                         "'accept' is for peaks and allocation counts; findings are accepted with "
                         "--accept, or ignored with 'suppress'");
    if (!field[UP_TO] || !field[REASON])
        return yaml_fail(yaml, node, "an entry of 'accept' needs 'up_to' and a 'reason'");
    if (!read_subjects(reading, field[SUBJECTS], &rise.scope) ||
        !read_value(reading, field[UP_TO], rise.metric->unit, &rise.up_to) ||
        !read_text(reading, field[REASON], &rise.reason))
        return false;
    vec_push(&reading->policy->rises, rise);
    return true;
}

static bool read_test_code(struct policy_reader *reading, yaml_node_t *node)
{
    vec_push(&reading->policy->test_code, (struct policy_glob){0});
    return read_glob(reading, node, vec_last(&reading->policy->test_code));
}

static bool read_tolerance(struct policy_reader *reading, const yaml_node_t *node)
{
    struct margin *tolerance = &reading->policy->tolerance;
    str text;

    if (!node || !read_margin(reading, node, UNIT_BYTES, tolerance) ||
        !yaml_text(&reading->yaml, node, &text))
        return !node;
    if (tolerance->is_auto)
        return yaml_fail(&reading->yaml, node,
                         "'auto' is for max_increase; write a percentage or a size");
    return !tolerance->amount || !char_is_digit(text.ptr[text.len - 1]) ||
           yaml_fail(&reading->yaml, node,
                     "a bare number could be bytes, events or a ratio; write a percentage such as "
                     "10%%, or a size such as 4 KiB");
}

static bool is_date(const char *text)
{
    struct tm day = {0};
    char again[16] = "";

    /* A day that the month lacks comes back as another date. */
    return strptime(text, "%Y-%m-%d", &day) && timegm(&day) != -1 &&
           strftime(again, sizeof again, "%Y-%m-%d", &day) == 10 && !strcmp(text, again);
}

static bool read_suppression(struct policy_reader *reading, yaml_node_t *node)
{
    enum { MATCH, FINGERPRINT, REASON, UNTIL, SOURCES, SUBJECTS, KEYS };
    static const char *const keys[KEYS] = {"match", "fingerprint", "reason",
                                           "until", "sources",     "subjects"};
    struct yaml_reader *yaml = &reading->yaml;
    struct suppression suppression = {0};
    const char *fingerprint = NULL;
    yaml_node_t *field[KEYS];

    if (!yaml_fields(yaml, node, keys, KEYS, "key", field) ||
        !read_glob(reading, field[MATCH], &suppression.match) ||
        !read_text(reading, field[FINGERPRINT], &fingerprint) ||
        !read_text(reading, field[REASON], &suppression.reason) ||
        !read_text(reading, field[UNTIL], &suppression.until) ||
        !read_scope(reading, &field[SOURCES], &suppression.scope))
        return false;
    if (!suppression.match.text == !fingerprint)
        return yaml_fail(yaml, node, "a suppression needs either 'match' or 'fingerprint'");
    if (!suppression.reason)
        return yaml_fail(yaml, node, "a suppression needs a 'reason'");

    str digits = str_of(fingerprint);
    if (fingerprint &&
        (digits.len != 16 || !number_take_hex(&digits, &suppression.fingerprint) || digits.len))
        return yaml_fail(yaml, field[FINGERPRINT], "a fingerprint is 16 hexadecimal digits");
    if (suppression.until && !is_date(suppression.until))
        return yaml_fail(yaml, field[UNTIL], "'%.40s' is not a date such as 2027-06-30",
                         suppression.until);
    vec_push(&reading->policy->suppressions, suppression);
    return true;
}

static bool read_requirement(struct policy_reader *reading, yaml_node_t *node)
{
    enum { SOURCES, SUBJECTS, AT_LEAST, KEYS };
    static const char *const keys[KEYS] = {"sources", "subjects", "at_least"};
    struct yaml_reader *yaml = &reading->yaml;
    struct requirement requirement = {.at_least = 1};
    yaml_node_t *field[KEYS];
    str name;

    if (node->type == YAML_SCALAR_NODE)
        return yaml_text(yaml, node, &name) &&
               (policy_require_tool(reading->policy, reading->catalog, name, yaml->err) ||
                yaml_blame(yaml, node));
    if (!yaml_fields(yaml, node, keys, KEYS, "key", field) ||
        !read_scope(reading, &field[SOURCES], &requirement.scope) ||
        !read_value(reading, field[AT_LEAST], UNIT_COUNT, &requirement.at_least))
        return false;
    if (!scope_is_narrow(&requirement.scope) || !requirement.at_least)
        return yaml_fail(
            yaml, node,
            "name an analyzer, or 'sources' or 'subjects' with 'at_least' of 1 or more");
    vec_push(&reading->policy->requirements, requirement);
    return true;
}

static bool read_allowance(struct policy_reader *reading, yaml_node_t *node)
{
    enum { PROBLEM, SOURCES, SUBJECTS, KEYS };
    static const char *const keys[KEYS] = {"problem", "sources", "subjects"};
    struct yaml_reader *yaml = &reading->yaml;
    yaml_node_t *field[KEYS] = {node};
    struct scope scope = {0};
    str name;

    if (node->type != YAML_SCALAR_NODE && !yaml_fields(yaml, node, keys, KEYS, "key", field))
        return false;
    if (!field[PROBLEM])
        return yaml_fail(yaml, node, "say which 'problem' to allow");
    return read_scope(reading, &field[SOURCES], &scope) && yaml_text(yaml, field[PROBLEM], &name) &&
           (policy_allow(reading->policy, name, scope, yaml->err) ||
            yaml_blame(yaml, field[PROBLEM]));
}

static bool read_words(struct policy_reader *reading, yaml_node_t *node,
                       struct setting_value *value)
{
    const struct setting *setting = value->setting;
    struct yaml_reader *yaml = &reading->yaml;
    bool is_list = setting->type == SETTING_LIST;
    size_t count = is_list ? yaml_item_count(node) : 1;
    const char **words = arena_new(&reading->policy->arena, const char *, count + 1);

    value->words = words;
    for (size_t i = 0; i < count; i++) {
        const yaml_node_t *item = is_list ? yaml_item(yaml, node, i) : node;

        if (!read_text(reading, item, &words[i]))
            return false;
        if (setting->choices &&
            nearest_pick(str_of(words[i]), setting->choices, MOST_KEYS, "value", yaml->err) < 0)
            return yaml_blame(yaml, item);
    }
    return true;
}

static bool read_setting(struct policy_reader *reading, yaml_node_t *node,
                         const struct setting *setting)
{
    struct setting_value value = {setting};
    bool ok = setting->type == SETTING_NUMBER ? read_value(reading, node, UNIT_COUNT, &value.number)
              : setting->type == SETTING_FLAG ? read_flag(reading, node, &value.number)
                                              : read_words(reading, node, &value);

    if (ok && setting->type == SETTING_NUMBER && value.number < setting->least)
        return yaml_fail(&reading->yaml, node, "'%s' must be at least %s", setting->name,
                         units_count(setting->least).text);
    vec_push(&reading->policy->settings.values, value);
    return ok;
}

static bool read_settings(struct policy_reader *reading, const yaml_node_t *node,
                          const struct tool *tool)
{
    const char *keys[MOST_KEYS] = {0};
    yaml_node_t *field[MOST_KEYS];
    size_t count = 0;

    for (; tool->settings && tool->settings[count].name; count++)
        keys[count] = tool->settings[count].name;

    bool ok = yaml_fields(&reading->yaml, node, keys, count, "setting", field);
    for (size_t i = 0; ok && i < count; i++)
        ok = !field[i] || read_setting(reading, field[i], &tool->settings[i]);
    return ok;
}

static bool read_analyzers(struct policy_reader *reading, const yaml_node_t *node)
{
    const struct catalog *catalog = reading->catalog;
    const char *keys[MOST_KEYS] = {0};
    yaml_node_t *field[MOST_KEYS];
    size_t count = 0;

    for (; count < catalog->analyzer_count; count++)
        keys[count] = catalog->tools[count]->name;

    bool ok = yaml_fields(&reading->yaml, node, keys, count, "analyzer", field);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_settings(reading, field[i], catalog->tools[i]);
    return ok;
}

static bool read_each(struct policy_reader *reading, yaml_node_t *list,
                      bool (*read_item)(struct policy_reader *reading, yaml_node_t *item))
{
    for (size_t i = 0; i < yaml_item_count(list); i++) {
        if (!read_item(reading, yaml_item(&reading->yaml, list, i)))
            return false;
    }
    return true;
}

bool policy_read(struct policy *policy, const struct catalog *catalog, const char *file_name,
                 str yaml, struct error *err)
{
    enum {
        RULES,
        TOLERANCE,
        SUPPRESS,
        REQUIRE,
        ALLOW,
        ANALYZERS,
        SIGNATURES,
        ACCEPT,
        TEST_CODE,
        KEYS
    };
    static const char *const keys[KEYS] = {"rules",      "tolerance", "suppress",
                                           "require",    "allow",     "analyzers",
                                           "signatures", "accept",    "test_code"};
    struct policy_reader reading = {{file_name, err}, policy, catalog};
    yaml_node_t *root, *field[KEYS];

    if (!yaml_open(&reading.yaml, yaml, &root))
        return false;

    bool ok = yaml_fields(&reading.yaml, root, keys, KEYS, "key", field) &&
              read_each(&reading, field[RULES], read_rule) &&
              read_tolerance(&reading, field[TOLERANCE]) &&
              read_each(&reading, field[SUPPRESS], read_suppression) &&
              read_each(&reading, field[REQUIRE], read_requirement) &&
              read_each(&reading, field[ALLOW], read_allowance) &&
              read_each(&reading, field[ACCEPT], read_rise) &&
              read_each(&reading, field[TEST_CODE], read_test_code) &&
              read_analyzers(&reading, field[ANALYZERS]) &&
              signatures_read(&reading.yaml, field[SIGNATURES], &policy->arena, &policy->settings);
    yaml_document_delete(&reading.yaml.document);
    return ok;
}
