/* The sheets of a workbook. Each function adds none if it has nothing to show. */
#ifndef MEMGATE_REPORT_WORKBOOK_SHEETS_H
#define MEMGATE_REPORT_WORKBOOK_SHEETS_H

#include "report/summary/summary.h"
#include "report/workbook/xlsx_writer.h"

enum { MOST_SHEET_ROWS = 100000 };

/* This one is always added. */
void sheets_add_findings(struct xlsx_writer *writer, const struct summary *summary);
void sheets_add_subjects(struct xlsx_writer *writer, const struct summary *summary);
void sheets_add_problems(struct xlsx_writer *writer, const struct run *run);
void sheets_add_checks(struct xlsx_writer *writer, const struct summary *summary);
void sheets_add_trends(struct xlsx_writer *writer, const struct summary *summary);
/* One for each table of the source, with nothing but its columns. `source` may be NULL. */
void sheets_add_plain_tables(struct xlsx_writer *writer, const struct source *source);
/* One for each kind of table in the logs. Unless `has_all_rows`, clean logs get only a few rows. */
void sheets_add_log_tables(struct xlsx_writer *writer, const struct summary *summary,
                           bool has_all_rows);

#endif
