/* What a team asks of a run, from memgate.yml and from options. Zero is the default policy. */
#ifndef MEMGATE_POLICY_POLICY_H
#define MEMGATE_POLICY_POLICY_H

#include "base/error.h"
#include "model/settings.h"
#include "model/subject.h"
#include "policy/scope.h"

/* Read from the working folder, unless another is named. */
#define POLICY_FILE "memgate.yml"

/* How far a figure may rise. */
struct margin {
    int64_t amount; /* In the figure's unit, or in parts of PERCENT_SCALE. */
    bool is_percent;
    bool is_auto; /* It follows each subject's noise, and `amount` is 0. */
};

/* Each limit is NUMBER_NONE where the rule does not set it. */
struct rule {
    const struct metric *metric;
    struct scope scope;
    int64_t max, min, warn;
    struct margin max_increase;
    int64_t ignore_below; /* A smaller rise passes `max_increase`. */
    bool each;            /* It judges each subject's share of a sum. */
    int64_t line;         /* In the policy's file; 0 for an option. */
};

/* An entry of `accept`: it lets a figure rise past an increase rule. */
struct allowed_rise {
    const struct metric *metric;
    struct scope scope;
    int64_t up_to;
    const char *reason;
    int64_t line;
};

struct suppression {
    struct policy_glob match; /* Without one, it goes by the fingerprint. */
    uint64_t fingerprint;
    const char *reason;
    const char *until; /* The last day, as "2027-06-30"; or NULL. */
    struct scope scope;
};

/* Either a tool, or logs, or subjects that finished. */
struct requirement {
    const struct tool *tool;
    struct scope scope;
    int64_t at_least;
};

struct allowance {
    enum problem_kind problem;
    struct scope scope;
};

struct policy {
    struct arena arena;
    VEC(struct rule) rules;
    struct margin tolerance; /* An amount is in bytes, and so holds for leaks alone. */
    VEC(struct suppression) suppressions;
    VEC(struct requirement) requirements;
    VEC(struct allowance) allowances;
    VEC(struct allowed_rise) rises;
    VEC(struct policy_glob) test_code; /* On files and functions. */
    struct settings settings;
};

/* Adds what the YAML says. An error starts with "FILE:LINE: ". */
bool policy_read(struct policy *policy, const struct catalog *catalog, const char *file_name,
                 str yaml, struct error *err);
void policy_release(struct policy *policy);

/* The pieces that the file and the options share. An error names the nearest valid word. */
const struct metric *policy_parse_metric(const struct catalog *catalog, str name,
                                         struct error *err);
bool policy_parse_value(enum unit unit, str text, int64_t *value, struct error *err);
bool policy_parse_margin(enum unit unit, str text, struct margin *margin, struct error *err);
enum limit_kind { LIMIT_MAX, LIMIT_MIN, LIMIT_INCREASE };
/* "METRIC=VALUE", from an option. */
bool policy_add_rule(struct policy *policy, const struct catalog *catalog, str text,
                     enum limit_kind kind, struct error *err);
bool policy_require_tool(struct policy *policy, const struct catalog *catalog, str name,
                         struct error *err);
bool policy_allow(struct policy *policy, str problem, struct scope scope, struct error *err);

struct rule rule_on(const struct metric *metric);
/* The rule's `warn` goes with its `max`, or with its `min` if it has only that. */
int64_t rule_warning(const struct rule *rule, enum limit_kind kind);
/* Either level may be NUMBER_NONE. A value that equals a level passes it. */
enum check_status rule_status(enum limit_kind kind, int64_t value, int64_t limit, int64_t warn);
/* Whether its `max_increase` compares each subject with itself. */
bool rule_compares_subjects(const struct rule *rule);
/* A limit on an increase from `base`, raised as far as `ignore_below` asks. */
int64_t rule_least_limit(const struct rule *rule, int64_t base, int64_t limit);
/* Whether that limit comes from `ignore_below`, and not from the rule's margin. */
bool rule_is_least_limit(const struct rule *rule, int64_t base, int64_t limit);
/* "5%", "4 KiB". */
struct figure margin_figure(struct margin margin, const struct metric *metric);
/* The highest value that the margin lets `base` rise to. */
int64_t margin_limit(struct margin margin, int64_t base);

#endif
