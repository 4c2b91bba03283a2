/*
 * Inline SVG. Shapes carry their colours as attributes, since Jenkins blocks styles. Each `x` and
 * `width` is a percentage, so a chart fits any width while its text keeps its size.
 */
#ifndef MEMGATE_REPORT_PAGE_SVG_H
#define MEMGATE_REPORT_PAGE_SVG_H

#include "report/formats/markup.h"

#define SVG_BLUE "#3b76d6"
#define SVG_GREY "#8b94a3"
#define SVG_RED "#d9433b"
#define SVG_AMBER "#d9940f"
#define SVG_GREEN "#2f9a5d"
#define SVG_PALE_BLUE "#3b76d640"
#define SVG_PALE_GREY "#8b94a338"
#define SVG_PALE_AMBER "#d9940f48"

struct svg_box {
    double x, width, y, height;
};

/* From 0 to 100. */
double svg_percent(double part, double all);
/* Without a description it only repeats the text beside it. End it with markup_close. */
void svg_open(struct markup *html, const char *classes, double height, const char *description);
/* Any pending text becomes its tooltip. */
void svg_rectangle(struct markup *html, struct svg_box box, const char *colour);
/* From the box's top left to its bottom right. */
void svg_line(struct markup *html, struct svg_box box, const char *colour, bool is_dashed);
/* A whole picture of so many pixels: a line through the pending points, "x,y x,y". */
void svg_small_line(struct markup *html, double width, double height);
/* Holds the pending text. `anchor` is "start", "middle" or "end". */
void svg_label(struct markup *html, double x, double y, const char *anchor, const char *classes);
/* An anchor that keeps a label at `x` inside the chart. */
const char *svg_anchor_at(double x);
/* One entry of a <p class="legend">, with the pending text and then `text`. */
void svg_legend_entry(struct markup *html, const char *colour, bool is_line, const char *text);

#endif
