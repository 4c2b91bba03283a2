/* The workbook of `show --export`. report.xlsx needs no header: it is a reporter. */
#ifndef MEMGATE_REPORT_WORKBOOK_WORKBOOK_H
#define MEMGATE_REPORT_WORKBOOK_WORKBOOK_H

#include "base/error.h"
#include "report/summary/summary.h"

/* A sheet for each table of `sheets`, and then the run's own. */
bool workbook_export(const struct source *sheets, const struct summary *summary, const char *path,
                     struct error *err);

#endif
