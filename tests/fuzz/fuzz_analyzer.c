/* Any bytes through the analyzer that FUZZ_ANALYZER names, its printer, and results.json. */
#include "fuzz.h"

#include "model/results.h"

static void print(const struct printer *printer, const struct run *run)
{
    struct source *book = source_create(S("book"), NULL);
    struct buf text = {0};

    printer->print(run, true, &text);
    if (printer->sheets)
        printer->sheets(run, book);
    source_destroy(book);
    buf_release(&text);
}

static void require_readable(const struct run *run)
{
    struct run merged = {.catalog = run->catalog};
    struct baseline baseline = {0};
    struct buf json = {0};
    struct error err;

    support_results(&json, run);
    fuzz_require(results_read(&merged, buf_str(&json), &err), err.message);
    if (run->accepted.exists) {
        fuzz_require(baseline_read(&baseline, run->catalog, buf_str(&json), &err), err.message);
        support_judge(&merged, &baseline);
        /* It may be incomplete, since a known crash is still one. */
        fuzz_require(merged.verdict != VERDICT_FAIL, "no run fails against itself");
    }
    run_release(&merged);
    baseline_release(&baseline);
    buf_release(&json);
}

static void require_no_unjudged_figure(const struct run *run)
{
    for (enum finding_kind kind = KIND_LEAK; kind < KIND_COUNT; kind++)
        fuzz_require(run->verdict != VERDICT_PASS || !run_value(run, metric_total_of(kind)),
                     "no leak, error or OOM passes the default gate");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct scan_setup setup;
    struct run run = {.catalog = &registry_catalog};

    if (!setup.count) {
        const char *name = getenv("FUZZ_ANALYZER");

        /* Runners are read together with the tools whose output they hold. */
        setup = support_scan_setup(name && strcmp(name, "runners") != 0 ? name : NULL);
    }

    const struct analyzer *analyzer = setup.analyzers[0];
    support_scan(&run, &setup, (str){(const char *)data, size}, SCANNER_LONGEST_LINE_BYTES);
    support_judge(&run, NULL);
    require_no_unjudged_figure(&run);
    if (analyzer->printer && run_saw(&run, &analyzer->tool))
        print(analyzer->printer, &run);
    /* It costs more than all the rest, so only some inputs take it. */
    if (size % 8 == 0)
        require_readable(&run);
    run_release(&run);
    return 0;
}
