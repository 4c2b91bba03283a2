/* A judged run becomes files and text. Reporters only read the run, so they can work at once. */
#ifndef MEMGATE_REPORT_REPORT_H
#define MEMGATE_REPORT_REPORT_H

#include "base/error.h"
#include "model/run.h"

struct report_file {
    const char *format; /* As --format names it. A format can have several files. */
    const char *name;
    /* Writes the whole file to `path`, or says why it could not. */
    bool (*write)(const struct run *run, const char *path, struct error *err);
};

/* The slowest first, so that threads finish together. Ends with a NULL format. */
extern const struct report_file report_files[];

/* Call once, before threads write reports. */
void report_prepare(void);

/* The summary for a terminal or a job log. */
void report_console(struct buf *out, const struct run *run, bool colour);
/* The text of summary.md, always under 1 MiB. */
void report_markdown(struct buf *out, const struct run *run);
/* One table as aligned text, with its title. Unless `verbose`, a long one is cut short. */
void report_table_text(struct buf *out, const struct table *table, bool verbose);
/* The end of `show`: the findings with their stacks, and what was read. It names no verdict. */
void report_findings_text(struct buf *out, const struct run *run, bool verbose);
/* The workbook of `show --export`: a sheet for each table of `book`, then the run's own tables. */
bool report_export(const struct source *book, const struct run *run, const char *path,
                   struct error *err);

#endif
