/*
 * A reporter turns a judged run into files. To add one, define `const struct reporter
 * NAME_reporter` in a file of formats/, and add its line to reporter.c. It is then a value of
 * --format, and its files are written, replaced and passed over as input like all the others.
 *
 * Reporters only read the summary and its run, so they all work at once.
 */
#ifndef MEMGATE_REPORT_REPORTER_H
#define MEMGATE_REPORT_REPORTER_H

#include "base/error.h"
#include "report/summary/summary.h"

struct report_file {
    const char *name;
    /* How it always starts, white space aside, so that it is never read as a log. May be NULL. */
    const char *opening;
    /* Writes the whole file to `path`, or says why it could not. */
    bool (*write)(const struct summary *summary, const char *path, struct error *err);
};

struct reporter {
    const char *format;          /* As --format names it: the NAME of its line. */
    struct report_file files[3]; /* Ends with a NULL name. */
};

/* Ends with NULL. */
extern const struct reporter *const reporters[];

/* Whether a file that starts with these bytes is a report or a written baseline. */
bool reporter_wrote(str head);
/* Whether some report has this base name. */
bool reporter_has_file(str name);

#endif
