/* Any bytes as a baseline and as results to merge; what loads is judged and reported. */
#include "fuzz.h"

#include "model/results.h"
#include "report/formats/console.h"
#include "report/reporter.h"
#include "report/summary/summary.h"

static void report(const struct run *run)
{
    struct summary summary;
    struct buf text = {0};
    struct error err;

    summary_build(&summary, run);
    console_add_summary(&text, &summary, "out", true);
    for (const struct reporter *const *reporter = reporters; *reporter; reporter++) {
        struct memory_file file = memory_file_create(S(""));

        /* A workbook takes a hundred times as long as the others. */
        if (strcmp((*reporter)->format, "xlsx") != 0)
            fuzz_require((*reporter)->files->write(&summary, file.path, &err), err.message);
        memory_file_close(&file, NULL);
    }
    summary_release(&summary);
    buf_release(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct run run = {.catalog = &registry_catalog};
    str json = {(const char *)data, size};
    struct baseline baseline = {0};
    struct error err;
    bool is_baseline = baseline_read(&baseline, run.catalog, json, &err);

    if (results_read(&run, json, &err)) {
        support_judge(&run, is_baseline ? &baseline : NULL);
        report(&run);
    }
    run_release(&run);
    baseline_release(&baseline);
    return 0;
}
