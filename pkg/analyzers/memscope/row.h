/* One row of a dump, from either kind of file. */
#ifndef MEMGATE_ANALYZERS_MEMSCOPE_ROW_H
#define MEMGATE_ANALYZERS_MEMSCOPE_ROW_H

#include <stdint.h>

#include "base/str.h"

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

struct row {
    str fields[FIELD_OTHER]; /* Without their outer quotes. */
    int64_t line;
};

/* What Attr says. Numbers that it lacks are NUMBER_NONE. */
struct attributes {
    int64_t allocation, bytes, total, used;
    str address, owner, function;
    bool is_shadow;
};

/* FIELD_OTHER for a column that is not needed. */
enum field field_titled(str title);
/* The title of a required field that has no bit in `present`, or NULL. */
const char *field_lacking(unsigned present);
str field_unquoted(str text);
/* Reads both "{size:512,used:1024}" and JSON. */
bool attributes_read(struct attributes *attributes, str text);

#endif
