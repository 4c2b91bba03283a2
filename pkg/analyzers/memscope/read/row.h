/* One row of a dump, from either kind of file: its fields as text, and what they mean. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_READ_ROW_H
#define MEMGATE_ANALYZERS_MEMSCOPE_READ_ROW_H

#include "analyzers/memscope/pools.h"
#include "analyzers/memscope/read/attributes.h"
#include "model/source.h"

enum field {
    FIELD_ID,
    FIELD_EVENT,
    FIELD_TYPE,
    FIELD_NAME,
    FIELD_PROCESS,
    FIELD_DEVICE,
    FIELD_ATTR,
    REQUIRED_FIELDS,
    FIELD_POINTER = REQUIRED_FIELDS,
    FIELD_TIME,
    FIELD_PYTHON_STACK,
    FIELD_C_STACK,
    FIELD_OTHER,
    FIELD_COUNT
};

enum row_kind {
    ROW_UNUSED,
    ROW_MALLOC,
    ROW_FREE,
    ROW_KERNEL,
    ROW_OPERATOR,
    ROW_OPERATOR_END,
    ROW_STEP,
    ROW_STEP_RANGE,
    ROW_RANGE,
    ROW_RANGE_END,
    ROW_MARK,
    ROW_TRACE_START,
    ROW_SNAPSHOT,
    ROW_OOM_SNAPSHOT,
    ROW_OOM_TRIGGER,
    ROW_OOM_BLOCK,
};

/* Only what its kind has is set. */
struct event_row {
    enum row_kind kind;
    enum pool_kind pool;
    int32_t device;
    int64_t id, pid, line;
    int64_t number;  /* Of a step, or of the range that ends; else 0. */
    int64_t time_ns; /* Only of the kinds from ROW_STEP on; 0 if it is unreadable. */
    str name, python_stack, c_stack;
    struct attributes attributes;
};

/* FIELD_OTHER for a column that is not needed. */
enum field field_titled(str title);
/* The title of a required field that has no bit in `present`, or NULL. */
const char *field_lacking(unsigned present);
void field_report_lacking(const char *title, int64_t line, struct source *out);

/*
 * Fill a row from its fields, which have no outer quotes: first the ID and process, then the rest.
 * Each returns NULL, or a fault for row_report.
 */
const char *row_read_identity(struct event_row *row, const str fields[FIELD_OTHER]);
const char *row_read_event(struct event_row *row, const str fields[FIELD_OTHER]);
void row_report(const char *fault, int64_t line, struct source *out);
/* For a row that must outlive its fields. */
void row_keep_texts(struct event_row *row, struct arena *arena);

#endif
