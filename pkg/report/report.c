#include "report/formats.h"

#include <libxml/parser.h>

#include "base/sink.h"
#include "base/template.h"
#include "model/results.h"

static bool write_markdown(const struct run *run, const char *path, struct error *err)
{
    struct sink sink;

    sink_open(&sink, path);
    report_markdown(&sink.buf, run);
    return sink_close(&sink, err);
}

/* Jenkins blocks the copy that the page holds, but lets it load this one. */
static bool write_stylesheet(const struct run *run, const char *path, struct error *err)
{
    struct sink sink;

    (void)run;
    sink_open(&sink, path);
    buf_add(&sink.buf, template_text("report.css"));
    return sink_close(&sink, err);
}

const struct report_file report_files[] = {
    {"xlsx", "report.xlsx", workbook_write},
    {"json", "results.json", results_write},
    {"html", "report.html", page_write},
    {"junit", "junit.xml", junit_write},
    {"markdown", "summary.md", write_markdown},
    {"html", "report.css", write_stylesheet},
    {0},
};

void report_prepare(void)
{
    xmlInitParser();
}
