#include "analyzers/registry.h"
#include "terminal.h"

static void add_metrics(struct buf *out, const struct metric *metrics)
{
    static const char *const combines[] = {
        [COMBINE_SUM] = "sum", [COMBINE_MAX] = "max", [COMBINE_MIN] = "min"};

    for (const struct metric *metric = metrics; metric->name; metric++) {
        buf_printf(out, "  %-35s %-9s%-5s%s", metric->name, unit_names[metric->unit],
                   combines[metric->combine], metric->meaning);
        if (metric->total != KIND_NOTE)
            buf_printf(out, "; adds to %s", metric_total_of(metric->total)->name);
        buf_add_char(out, '\n');
    }
}

static void add_settings(struct buf *out, const struct setting *settings)
{
    for (const struct setting *setting = settings; setting && setting->name; setting++) {
        buf_printf(out, "  setting %-40s%s", setting->name, setting->meaning);
        if (setting->type == SETTING_NUMBER)
            buf_printf(out, " (default: %s)", units_count(setting->fallback).text);
        if (setting->type == SETTING_FLAG)
            buf_printf(out, " (default: %s)", setting->fallback ? "true" : "false");
        buf_add_char(out, '\n');
    }
}

enum status command_metrics(const struct options *options)
{
    struct buf text = {0};

    if (options->operands.list.count) {
        terminal_say("metrics takes no arguments");
        return STATUS_ERROR;
    }
    buf_add(&text, S("Each metric has a unit, a way to combine over logs, and a meaning.\n\n"
                     "Every run\n"));
    add_metrics(&text, run_metrics);
    for (size_t i = 0; i < registry_catalog.count; i++) {
        const struct tool *tool = registry_catalog.tools[i];

        if (!tool->metrics->name)
            continue;
        buf_printf(&text, "\n%s: %s %s\n", tool->name, tool->title, tool->reads);
        add_metrics(&text, tool->metrics);
        add_settings(&text, tool->settings);
    }
    return terminal_finish(&text);
}
