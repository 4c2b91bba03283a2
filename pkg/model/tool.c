#include "model/tool.h"

#include "base/alloc.h"
#include "base/number.h"

const char *const finding_kind_names[KIND_COUNT] = {"note", "leak", "oom", "error"};
const char *const unit_names[3] = {"count", "bytes", "percent"};

const struct metric run_metrics[RUN_METRIC_COUNT + 1] = {
    [METRIC_LOGS] = {"input.logs", "Logs read"},
    [METRIC_BYTES] = {"input.bytes", "Their decoded size", UNIT_BYTES},
    [METRIC_LEAKS] = {"leaks.bytes", "Leaked memory, from every analyzer", UNIT_BYTES},
    [METRIC_OOMS] = {"oom.events", "Out-of-memory events, from every analyzer"},
    [METRIC_ERRORS] = {"errors.count", "Invalid accesses and corruptions, from every analyzer"},
};

const struct metric *metric_total_of(enum finding_kind kind)
{
    static const struct metric *const totals[KIND_COUNT] = {
        [KIND_LEAK] = &run_metrics[METRIC_LEAKS],
        [KIND_OOM] = &run_metrics[METRIC_OOMS],
        [KIND_ERROR] = &run_metrics[METRIC_ERRORS],
    };
    return totals[kind];
}

bool metric_is_of_findings(const struct metric *metric)
{
    return metric->total != KIND_NOTE || metric == &run_metrics[METRIC_LEAKS] ||
           metric == &run_metrics[METRIC_OOMS] || metric == &run_metrics[METRIC_ERRORS];
}

int64_t metric_combine(const struct metric *metric, int64_t a, int64_t b)
{
    if (a == NUMBER_NONE || b == NUMBER_NONE)
        return a == NUMBER_NONE ? b : a;
    if (metric->combine == COMBINE_SUM)
        return number_add(a, b);
    return metric->combine == COMBINE_MAX ? MAX(a, b) : MIN(a, b);
}

struct figure metric_figure(const struct metric *metric, int64_t value)
{
    if (metric->unit == UNIT_PERCENT)
        return units_percent((double)value / PERCENT_SCALE);
    return metric->unit == UNIT_BYTES ? units_bytes(value) : units_count(value);
}

const struct tool *catalog_tool(const struct catalog *catalog, str name)
{
    for (size_t i = 0; i < catalog->count; i++) {
        if (str_eq(name, str_of(catalog->tools[i]->name)))
            return catalog->tools[i];
    }
    return NULL;
}

uint32_t catalog_bit(const struct catalog *catalog, const struct tool *tool)
{
    for (size_t i = 0; i < catalog->count; i++) {
        if (catalog->tools[i] == tool)
            return UINT32_C(1) << i;
    }
    return 0;
}

uint32_t catalog_checkers_with(const struct catalog *catalog, enum checker_trait trait)
{
    uint32_t tools = 0;

    for (size_t i = 0; i < catalog->count; i++) {
        if (catalog->tools[i]->checker && (catalog->tools[i]->checker->traits & trait))
            tools |= UINT32_C(1) << i;
    }
    return tools;
}

static const struct tool *owner_of(const struct catalog *catalog, str metric_name)
{
    return catalog_tool(catalog, str_take_field(&metric_name, '.'));
}

const struct metric *catalog_metric(const struct catalog *catalog, str name)
{
    const struct tool *owner = owner_of(catalog, name);

    for (const struct metric *metric = owner ? owner->metrics : run_metrics; metric->name;
         metric++) {
        if (str_eq(name, str_of(metric->name)))
            return metric;
    }
    return NULL;
}

const struct tool *catalog_owner(const struct catalog *catalog, const struct metric *metric)
{
    return owner_of(catalog, str_of(metric->name));
}
