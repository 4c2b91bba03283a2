#include "analyzers/registry.h"
#include "base/atomic_file.h"
#include "base/sink.h"
#include "gate/gate.h"
#include "overview.h"
#include "report/formats/console.h"
#include "report/summary/item.h"
#include "report/summary/summary.h"
#include "report/summary/table_view.h"
#include "report/workbook/workbook.h"
#include "setup.h"
#include "terminal.h"

static bool is_left_to_list(const struct analyzer *analyzer, const struct table *table,
                            bool verbose)
{
    str name = str_of(table->kind->name);

    return str_eq(str_take_field(&name, '.'), str_of(analyzer->tool.name)) &&
           (verbose || !table->repeat) &&
           !(analyzer->printer && analyzer->printer->covers(table->kind));
}

static void add_tables(struct buf *out, const struct run *run, const struct analyzer *analyzer,
                       bool verbose)
{
    VEC_EACH (struct source *const, source, &run->sources) {
        bool is_named = run->sources.count == 1;

        VEC_EACH (struct table *const, table, &(*source)->tables) {
            if (!is_left_to_list(analyzer, *table, verbose))
                continue;
            if (!is_named)
                buf_printf(out, "\nIn %s:\n", (*source)->name);
            is_named = true;
            table_add_text(out, *table, verbose);
        }
    }
}

static void add_analysis(struct buf *out, const struct summary *summary, bool verbose)
{
    const struct run *run = summary->run;

    for (size_t i = 0; i < registry_catalog.analyzer_count; i++) {
        const struct analyzer *analyzer = registry_analyzers[i];

        if (!run_saw(run, &analyzer->tool))
            continue;
        if (analyzer->printer)
            analyzer->printer->print(run, verbose, out);
        add_tables(out, run, analyzer, verbose);
    }
    VEC_EACH (struct table *const, table, &summary->overview->tables)
        table_add_text(out, *table, verbose);
}

static bool write_text(struct buf *text, const char *path, struct error *err)
{
    struct atomic_file file = atomic_file_begin(path);
    struct sink sink;

    sink_open(&sink, file.temporary);
    sink.buf = *text;
    *text = (struct buf){0};
    bool ok = (sink_close(&sink, err) || error_prefix(err, "cannot write %s", path)) &&
              atomic_file_commit(&file, err);
    atomic_file_release(&file);
    return ok;
}

static bool write_workbook(const struct summary *summary, const char *path, struct error *err)
{
    const struct run *run = summary->run;
    struct source *sheets = source_create(S("export"), NULL);
    struct atomic_file file = atomic_file_begin(path);

    for (size_t i = 0; i < registry_catalog.analyzer_count; i++) {
        const struct analyzer *analyzer = registry_analyzers[i];

        if (analyzer->printer && analyzer->printer->sheets && run_saw(run, &analyzer->tool))
            analyzer->printer->sheets(run, sheets);
    }
    bool ok = (workbook_export(sheets, summary, file.temporary, err) ||
               error_prefix(err, "cannot write %s", path)) &&
              atomic_file_commit(&file, err);
    atomic_file_release(&file);
    source_destroy(sheets);
    return ok;
}

/* Any other file in a folder may be the output of an earlier run. */
static bool spares_input(const struct options *options, const struct run *run, enum option_id id,
                         struct error *err)
{
    const char *output = options_value(options, id);
    bool is_input = false;

    VEC_EACH (const char *const, path, &options->operands.list)
        is_input |= file_is_same(*path, output);
    VEC_EACH (struct source *const, source, &run->sources)
        is_input |= (*source)->tools.count && file_is_same((*source)->name, output);
    if (is_input)
        error_set(err, "that would overwrite a log that is being read");
    return !is_input || options_blame(id, output, err);
}

static bool present(const struct options *options, const struct run *run, struct error *err)
{
    const char *text_path = options_value(options, OPTION_OUTPUT);
    const char *workbook_path = options_value(options, OPTION_EXPORT);
    struct buf text = {0};
    struct summary summary;

    summary_build(&summary, run);
    summary.overview = overview_create(run);
    add_analysis(&text, &summary, options_value(options, OPTION_VERBOSE));
    console_add_findings(&text, &summary, options_value(options, OPTION_VERBOSE));

    bool ok = (!workbook_path || write_workbook(&summary, workbook_path, err)) &&
              (text_path && strcmp(text_path, "-") != 0 ? write_text(&text, text_path, err)
                                                        : terminal_print(&text, err));
    summary_release(&summary);
    buf_release(&text);
    return ok;
}

/* An analysis that cannot judge has still read everything. */
static enum status report_problems(const struct run *run)
{
    enum status status = STATUS_PASS;

    VEC_EACH (const struct problem, problem, &run->problems) {
        struct buf text = {0};

        item_add_text(&text, &(struct item){ITEM_PROBLEM, .problem = problem});
        terminal_say("%s", buf_cstr(&text));
        buf_release(&text);
        if (problem->kind != PROBLEM_INCONCLUSIVE)
            status = STATUS_INCOMPLETE;
    }
    return status;
}

enum status command_show(const struct options *options)
{
    struct run run = {.catalog = &registry_catalog};
    const struct policy no_gate = {0};
    struct policy policy = {0};
    struct error err;
    bool ok = setup_policy(options, &policy, &err) && setup_scan(options, &policy, &run, &err) &&
              spares_input(options, &run, OPTION_OUTPUT, &err) &&
              spares_input(options, &run, OPTION_EXPORT, &err);

    if (ok) {
        gate_judge(&run, &(struct gate_terms){&no_gate});
        ok = present(options, &run, &err);
    }
    enum status status = ok ? report_problems(&run) : terminal_fail(&err);
    run_release(&run);
    policy_release(&policy);
    return status;
}
