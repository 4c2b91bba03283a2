/* Which columns and rows of a table a reader is shown, and as what text. */
#ifndef MEMGATE_REPORT_TABLE_VIEW_H
#define MEMGATE_REPORT_TABLE_VIEW_H

#include "base/buf.h"
#include "model/table.h"

/* A bit for each column that has a value and is for the reader. */
uint64_t table_shown_columns(const struct table *table);
/* How deep a row of a tree is, up to a depth that can be shown; else 0. */
int table_row_depth(const struct table *table, size_t row);
/* The row's text in the ROLE_MARK column, or NULL. */
const char *table_row_mark(const struct table *table, size_t row);
/* The number in the column with this role, or NAN. */
double table_number(const struct table *table, size_t row, enum column_role role);
/*
 * A table that is cut to about `most_rows` keeps its first rows, the marked ones with their
 * neighbours and, if it is a series, its last rows.
 */
bool table_shows_row(const struct table *table, size_t row, size_t most_rows);
void table_add_cell_text(struct buf *out, const struct column *column, const struct cell *cell);
/* The table as aligned text, with its title. Unless `verbose`, a long one is cut short. */
void table_add_text(struct buf *out, const struct table *table, bool verbose);

#endif
