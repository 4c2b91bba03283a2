/* A dump as CSV: as the collector writes it, with stray quotes, or as a spreadsheet saves it. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_READ_CSV_H
#define MEMGATE_ANALYZERS_MEMSCOPE_READ_CSV_H

#include "analyzers/analyzer.h"
#include "analyzers/memscope/read/events.h"

enum { MOST_COLUMNS = 64 };

struct csv_layout {
    char separator;
    bool is_spaced;              /* A space follows each separator. */
    size_t count, needed;        /* Columns in all, and up to the last required one. */
    unsigned present;            /* A bit for each field. */
    size_t columns[FIELD_OTHER]; /* MOST_COLUMNS for one that is absent. */
};

/* Zero is empty. */
struct csv {
    struct csv_layout layout;
    int64_t header_line; /* 0 while no header is in force. */
    bool is_dump;        /* Text that only quotes the header is none. */
    bool starts_file;
    bool has_plain_header;

    struct buf open_row; /* One whose quoted field goes on in the next line. */
    int64_t open_line;
    /* What these are depends on whether more follows. */
    const char *fault;
    bool is_short;
    int64_t fault_line, foreign_line;
};

/* Reports a dump whose header is gone, cut, damaged or not on top. */
void csv_inspect(str head, struct source *out);
/* Returns whether the line is a header. While one is in force, give the next lines to csv_read. */
bool csv_read_header(struct csv *csv, const struct line *line, struct source *out);
/* Returns whether the line belongs to the dump. */
bool csv_read(struct csv *csv, const struct line *line, struct events *events, struct source *out);
/* Whether the lines up to here were whole rows in the collector's layout, for plain_rows.h. */
bool csv_expects_plain_row(const struct csv *csv);
/* Also releases it. Afterwards `is_dump` is final. */
void csv_finish(struct csv *csv, const struct tool *tool, struct source *out);

#endif
