/* A dump as CSV: as the collector writes it, with stray quotes, or as a spreadsheet saves it. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_CSV_H
#define MEMGATE_ANALYZERS_MEMSCOPE_CSV_H

#include "analyzers/memscope/events.h"

enum { MOST_COLUMNS = 64 };

struct layout {
    char separator;
    bool is_spaced;              /* A space follows each separator. */
    size_t count, needed;        /* Columns in all, and up to the last required one. */
    unsigned present;            /* A bit for each field. */
    size_t columns[FIELD_OTHER]; /* MOST_COLUMNS for one that is absent. */
};

/* Zero is empty. */
struct csv {
    struct layout layout;
    int64_t header_line; /* 0 while no header is in force. */
    bool is_dump;        /* Text that only quotes the header is none. */
    bool starts_file;

    struct buf open_row; /* One whose quoted field goes on in the next line. */
    int64_t open_line;
    /* What these are depends on whether more follows. */
    const char *fault;
    bool is_short;
    int64_t fault_line, foreign_line;
};

/* Returns whether the line is a header. */
bool csv_read_header(struct csv *csv, const struct line *line, struct source *out);
/* Returns whether the line belongs to the dump. */
bool csv_read(struct csv *csv, const struct line *line, struct events *events, struct source *out);
/* Also releases it. Afterwards `is_dump` is final. */
/* Reports a file of rows whose header is gone, damaged or not on top. */
void csv_inspect(str head, struct source *out);
void csv_finish(struct csv *csv, struct source *out);

#endif
