/* The writers behind report_files. */
#ifndef MEMGATE_REPORT_FORMATS_H
#define MEMGATE_REPORT_FORMATS_H

#include "report/report.h"

bool junit_write(const struct run *run, const char *path, struct error *err);
bool page_write(const struct run *run, const char *path, struct error *err);
bool workbook_write(const struct run *run, const char *path, struct error *err);

#endif
