/* Typed tables: how an analysis reaches every report. A series or a tree is a table with a chart.
 */
#ifndef MEMGATE_MODEL_TABLE_H
#define MEMGATE_MODEL_TABLE_H

#include <stdint.h>

#include "base/number.h"
#include "base/vec.h"

enum column_type {
    COLUMN_TEXT,
    COLUMN_CODE,    /* Text that is an address or a symbol. */
    COLUMN_ID,      /* A whole number that names something: a PID, a step, a line. */
    COLUMN_COUNT,   /* A whole number. */
    COLUMN_BYTES,   /* A whole number; negative for a decrease. */
    COLUMN_PERCENT, /* A real number, where 100 is all. */
    COLUMN_REAL,
    COLUMN_TIME,     /* A whole number: the `clock_ms` of base/log_time.h. */
    COLUMN_DURATION, /* A whole number of milliseconds, such as the time since a boot. */
    COLUMN_TYPE_COUNT
};
extern const char *const column_type_names[COLUMN_TYPE_COUNT];

/* What a column means to the table's chart. */
enum column_role {
    ROLE_NONE,
    ROLE_LABEL,
    ROLE_VALUE,
    ROLE_LOW,
    ROLE_HIGH,
    ROLE_DEPTH,
    ROLE_SIZE,
    ROLE_MARK, /* Text, in the few rows that matter most: "Growth starts". They are always shown. */
    ROLE_COUNT
};
extern const char *const column_role_names[ROLE_COUNT];

enum chart {
    CHART_NONE,
    CHART_BARS,   /* VALUE by LABEL, largest first. */
    CHART_SHARES, /* The same, as parts of a whole. */
    /*
     * A line of VALUE over a rising LABEL: a time, a duration, a step or a sample's number. The
     * axis fits VALUE, and a band from LOW to HIGH is drawn if it fits too.
     */
    CHART_SERIES,
    CHART_TREE, /* VALUE by LABEL. A row's parent is the nearest row above with less DEPTH. */
    /* Adjacent slices at address LABEL. The log tells of HIGH of SIZE bytes; VALUE are in use. */
    CHART_MAP,
    CHART_EVENTS, /* As a series, but nothing lies between its rows: each is a spike from zero. */
    CHART_COUNT
};
extern const char *const chart_names[CHART_COUNT];

static inline bool chart_is_over_time(enum chart chart)
{
    return chart == CHART_SERIES || chart == CHART_EVENTS;
}

struct column {
    const char *title;
    enum column_type type;
    enum column_role role;
};

struct table_kind {
    const char *name;  /* "tizenrt.pids": the tool's name, a dot and a word. */
    const char *title; /* "TizenRT PIDs": unique and at most 31 characters, as it names a sheet. */
    const char *about; /* One sentence on how to read it. */
    enum chart chart;
    const struct column *columns;
    size_t column_count;
};

/* For a table_kind's initializer: COLUMNS({"PID", COLUMN_ID, ROLE_LABEL}, {"Task"}). */
#define COLUMNS(...)                                                                               \
    .columns = (const struct column[]){__VA_ARGS__},                                               \
    .column_count = sizeof((const struct column[]){__VA_ARGS__}) / sizeof(struct column)

enum cell_type { CELL_EMPTY, CELL_WHOLE, CELL_REAL, CELL_TEXT };

struct cell {
    enum cell_type type;
    union {
        int64_t whole;
        double real;
        const char *text; /* Clean, and static or in the arena of the table's source. */
    };
};

struct table {
    const struct table_kind *kind;
    const char *caption; /* Which of its kind: "Failure 3", "Device 0, PTA". May be NULL. */
    /* Where in the log, or 0. A series with an observation's line is drawn in that one's card. */
    int64_t line;
    int64_t weight; /* For tables_feature_heaviest, such as the bytes that it shows lost. */
    /*
     * One more of many like it, such as the 500th allocator tree. The page only counts it, and
     * so does the workbook once its sheet is long.
     */
    bool repeat;
    VEC(struct cell) cells; /* Row by row. */
};

/* Adds a row of cells. Those left out at the end are empty. */
#define TABLE_ROW(table, ...)                                                                      \
    table_add_row(table, (const struct cell[]){__VA_ARGS__},                                       \
                  sizeof((const struct cell[]){__VA_ARGS__}) / sizeof(struct cell))

void table_add_row(struct table *table, const struct cell *cells, size_t count);
size_t table_row_count(const struct table *table);
const struct cell *table_row(const struct table *table, size_t row);
/* Sorts the tables of the kind, heaviest first, and marks all but the first `most` as `repeat`. */
void tables_feature_heaviest(struct table **tables, size_t count, const struct table_kind *kind,
                             size_t most);
/* The index of the column with this role, or -1. */
int table_column_with(const struct table_kind *kind, enum column_role role);

/* NUMBER_NONE, a real that is not finite, and NULL each give an empty cell. */
static inline struct cell cell_whole(int64_t value)
{
    return (struct cell){value == NUMBER_NONE ? CELL_EMPTY : CELL_WHOLE, .whole = value};
}

static inline struct cell cell_real(double value)
{
    return (struct cell){__builtin_isfinite(value) ? CELL_REAL : CELL_EMPTY, .real = value};
}

static inline struct cell cell_text(const char *clean_text)
{
    return (struct cell){clean_text ? CELL_TEXT : CELL_EMPTY, .text = clean_text};
}

/* `part` as a percentage of `whole`; empty if that is not positive. */
struct cell cell_share(int64_t part, int64_t whole);
/* 0 unless the cell holds a number. */
double cell_number(const struct cell *cell);

#endif
