#include "report/report.h"

#include "model/results.h"

const struct report_file report_files[] = {
    {"json", "results.json", results_write},
    {0},
};

void report_prepare(void)
{
}

void report_console(struct buf *out, const struct run *run, bool colour)
{
    (void)colour;
    buf_printf(out, "memgate: %s\n", verdict_names[run->verdict]);
    VEC_EACH (const struct check, check, &run->checks)
        buf_printf(out, "  %-5s %s\n", check_status_names[check->status], check->message);
    VEC_EACH (const struct problem, it, &run->problems)
        buf_printf(out, "  %s: %s: %s\n", problem_kind_names[it->kind], it->source, it->message);
}

bool report_export(const struct source *book, const struct run *run, const char *path,
                   struct error *err)
{
    (void)book, (void)run, (void)path;
    return error_set(err, "this build writes no workbooks");
}

void report_markdown(struct buf *out, const struct run *run)
{
    buf_printf(out, "<!-- memgate report -->\n## memgate: %s\n", verdict_names[run->verdict]);
}
