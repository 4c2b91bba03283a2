/* A line chart with ticks, points and a legend. Fill in a plot, then draw it once. */
#ifndef MEMGATE_REPORT_PAGE_PLOT_H
#define MEMGATE_REPORT_PAGE_PLOT_H

#include "model/table.h"
#include "model/tool.h"
#include "report/formats/markup.h"

struct plot_point {
    double x;                /* Rises from point to point. */
    double value, low, high; /* Each may be NAN. */
    struct figure label;
    const char *mark; /* "Growth starts", or NULL. */
    /* Its value is only a bound. It gets a shaded column, and is no part of the line. */
    bool is_unproven;
};

struct plot {
    const char *title;      /* For screen readers; the caller writes the heading. */
    const char *value_name; /* For the legend, as are the next three. */
    const char *x_name, *band_name, *limit_name;
    enum unit unit; /* A percentage is in parts of PERCENT_SCALE. */
    enum column_type
        x_type;        /* A time or a duration gets ticks of its own; else points give them. */
    bool is_of_events; /* Spikes from zero, with no line between them. */
    /* Either may be NAN. One that is far from the points is only named in the legend. */
    double limit, baseline;
    VEC(struct plot_point) points;
};

/* Also releases the points. */
void plot_draw(struct markup *html, struct plot *plot);
/* The text, shortened to fit a point. */
struct figure plot_label(const char *text);

#endif
