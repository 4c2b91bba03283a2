/* A program's leaks and errors in its sanitizer's own form, for the analyzer of sanitizers. */
#ifndef MEMGATE_RECORD_REPORTS_H
#define MEMGATE_RECORD_REPORTS_H

#include "record/frames.h"
#include "record/history.h"

/* Adds what the sanitizer wrote, with names for the frames that it left without. */
void reports_add_files(struct buf *out, const struct program *program, struct frame_table *table);
/* Adds the report of the leak check, with the recorder's stacks in place of the sanitizer's. */
void reports_add_leaks(struct buf *out, const struct program *program, struct frame_table *table);

/* The figures of a heap's event. It leaves `fields` at the first site. */
struct heap_totals {
    uint64_t peak_bytes, allocations, allocated_bytes;
};
struct heap_totals heap_take_totals(str *fields, struct frame_table *table);
/* It leaves `fields` at the site's stack. */
struct site_figures heap_take_site(str *fields);

#endif
