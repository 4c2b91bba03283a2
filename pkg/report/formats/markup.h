/* XML, HTML and SVG through libxml2's writer, which is the one place that escapes them. */
#ifndef MEMGATE_REPORT_MARKUP_H
#define MEMGATE_REPORT_MARKUP_H

#include "base/sink.h"

struct markup {
    struct sink sink;
    void *writer;
    size_t bytes; /* Written so far, give or take the writer's buffer. */
    struct buf value;
    struct buf text; /* Scratch for callers; markup_put empties it. */
};

/* Call once, before threads write markup. */
void markup_prepare(void);
/* `prologue` is written as it is. The markup must not move until it is finished. */
void markup_start(struct markup *markup, const char *path, const char *prologue);
bool markup_finish(struct markup *markup, struct error *err);

/* `classes` may be NULL. */
void markup_open(struct markup *markup, const char *tag, const char *classes);
void markup_attribute(struct markup *markup, const char *name, const char *value);
PRINTF_LIKE(3)
void markup_attributef(struct markup *markup, const char *name, const char *format, ...);
/* Much faster than markup_attributef, for the cells and shapes of large tables. */
void markup_attribute_number(struct markup *markup, const char *name, double value, int decimals,
                             const char *unit);
void markup_text(struct markup *markup, const char *text);
/* Writes `markup->text`. */
void markup_put(struct markup *markup);
/* For our own templates only. */
void markup_raw(struct markup *markup, const char *trusted);
void markup_close(struct markup *markup);
/* Closes as <tag/>, for what has no content in HTML, SVG or XML. */
void markup_close_empty(struct markup *markup);
/* An element that holds `markup->text`, and then `text` if that is not NULL. */
void markup_leaf(struct markup *markup, const char *tag, const char *classes, const char *text);

#endif
