#include "report/page/plot.h"

#include <math.h>

#include "base/log_time.h"
#include "base/number.h"
#include "report/page/svg.h"
#include "report/summary/phrases.h"
#include "report/summary/table_view.h"

enum { TOP = 22, HEIGHT = 140, BOTTOM = TOP + HEIGHT, X_TICKS = 5, MOST_DOTS = 100 };
enum { MOST_MARKS = 4, LONGEST_MARK = 24, ROOM_FOR_A_MARK = 45 };
enum { SHORT_TICK = 6, LONGEST_TICK = 12 };

struct axis {
    double low, high, step;
    double unit_size; /* Of the one unit that all its ticks are in. */
};

struct drawing {
    struct markup *html;
    const struct plot *plot;
    struct axis axis;
};

struct range {
    double low, high;
};

struct figure plot_label(const char *text)
{
    struct figure label = {0};
    struct buf shortened = {0};

    phrase_shortened(&shortened, text, sizeof label.text - sizeof "…");
    memcpy(label.text, buf_cstr(&shortened), shortened.len);
    buf_release(&shortened);
    return label;
}

static void add_value(struct buf *out, const struct plot *plot, double value)
{
    buf_add(out,
            str_of(metric_figure(&(struct metric){.unit = plot->unit}, number_round(value)).text));
}

/* A step of 1, 2 or 5 times a power of ten, in the unit that the labels will have. */
static struct axis rounded_axis(double low, double high, enum unit unit)
{
    double size = unit == UNIT_PERCENT ? PERCENT_SCALE : 1;

    while (unit == UNIT_BYTES && fmax(high, -low) >= size * 1024)
        size *= 1024;

    double least = fmax((high - low) / size / 4, size > 1 ? 0.01 : 1);
    double power = pow(10, floor(log10(least))), digit = least / power;
    double step = size * power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
    struct axis axis = {floor(low / step) * step, ceil(high / step) * step, step, size};

    axis.high = fmax(axis.high, axis.low + step);
    return axis;
}

static struct range range_of(const struct plot *plot, bool has_band)
{
    double low = plot->is_of_events ? 0 : NAN, high = NAN;

    VEC_EACH (const struct plot_point, point, &plot->points) {
        if (!point->is_unproven)
            low = fmin(low, fmin(point->value, has_band ? point->low : NAN));
        high = fmax(high, fmax(point->value, has_band ? point->high : NAN));
    }
    high = isnan(high) ? 0 : high;
    return (struct range){fmin(low, high), high};
}

/* Activations that come and go in each step would flatten the line of what the steps keep. */
static bool band_fits(const struct plot *plot)
{
    struct range line = range_of(plot, false), band = range_of(plot, true);

    return line.high == line.low || band.high - band.low <= 3 * (line.high - line.low);
}

/* It fits the points, so that a slow creep is seen, and reaches only for a level that is near. */
static struct axis axis_of(const struct plot *plot)
{
    const double levels[] = {plot->baseline, plot->limit};
    struct range range = range_of(plot, plot->band_name);
    double low = range.low, high = range.high;
    double reach = fmax(high - low, high * 0.05), near_low = low - reach, near_high = high + reach;
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        if (levels[i] >= near_low && levels[i] <= near_high) {
            low = fmin(low, levels[i]);
            high = fmax(high, levels[i]);
        }
    }
    /* Or the last digit's noise would fill the chart. */
    double padding = fmax(high * 0.02 - (high - low), 0) / 2;
    return rounded_axis(low < 0 ? low : fmax(low - padding, 0), high + padding, plot->unit);
}

static double x_of(const struct plot *plot, const struct plot_point *point)
{
    double first = plot->points.items->x;

    return svg_percent(point->x - first, vec_last(&plot->points)->x - first);
}

static double y_of(const struct axis *axis, double value)
{
    return BOTTOM - HEIGHT * svg_percent(value - axis->low, axis->high - axis->low) / 100;
}

static bool is_on(const struct axis *axis, double value)
{
    return value >= axis->low && value <= axis->high;
}

static void put_y_ticks(const struct drawing *drawing)
{
    const struct axis *axis = &drawing->axis;
    int count = (int)lround(fmin((axis->high - axis->low) / axis->step, 10));

    for (int i = 0; i <= count; i++) {
        double value = axis->low + i * axis->step, y = y_of(axis, value);

        svg_line(drawing->html, (struct svg_box){0, 100, y}, i ? SVG_PALE_GREY : SVG_GREY, false);
        if (drawing->plot->unit == UNIT_BYTES && value != 0)
            buf_printf(&drawing->html->text, "%g%s", value / axis->unit_size,
                       strchr(units_bytes(number_round(axis->unit_size)).text, ' '));
        else
            add_value(&drawing->html->text, drawing->plot, value);
        svg_label(drawing->html, -2.2, y + 4, "end", "tick");
    }
}

static bool is_by_clock(const struct plot *plot)
{
    return plot->x_type == COLUMN_TIME || plot->x_type == COLUMN_DURATION;
}

/* As much of "2026-03-02 13:00:07.454" as tells the ticks apart. */
static void add_clock(struct buf *out, const struct plot *plot, double ms)
{
    double hours = (vec_last(&plot->points)->x - plot->points.items->x) / 3600e3;
    struct cell cell = cell_whole(number_round(ms));
    struct figure time = log_time_text(cell.whole);
    str text = str_of(time.text);

    if (plot->x_type == COLUMN_DURATION) {
        table_add_cell_text(out, &(struct column){.type = COLUMN_DURATION}, &cell);
        return;
    }
    text = str_head(text, hours >= 1 ? strlen("2026-03-02 13:00") : strlen("2026-03-02 13:00:07"));
    buf_add(out,
            str_skip(text, MIN(text.len, hours >= 24 ? strlen("2026-") : strlen("2026-03-02 "))));
}

/* A long label loses the start that the first and the last one share, such as "nightly-". */
static void add_tick_label(struct buf *out, const struct plot *plot, const struct plot_point *point)
{
    const char *first = plot->points.items->label.text, *last = vec_last(&plot->points)->label.text;
    const char *label = point->label.text;
    size_t length = strlen(label), start = 0;

    if (is_by_clock(plot)) {
        add_clock(out, plot, point->x);
        return;
    }
    for (size_t i = 0;
         length > LONGEST_TICK && label[i] && label[i] == first[i] && label[i] == last[i]; i++) {
        if (strchr(" -_/.:#", label[i]) && length - start > LONGEST_TICK)
            start = i + 1;
    }
    buf_add(out, start ? S("…") : S(""));
    phrase_shortened(out, label + start, LONGEST_TICK);
}

/* A narrow chart hides the "minor" labels, and a very narrow one a long label in its middle. */
static const char *tick_classes(double x, size_t label_length)
{
    if (x <= 0 || x >= 100)
        return "tick";
    if (fabs(x - 50) > 8)
        return label_length > SHORT_TICK ? "tick minor long" : "tick minor";
    return label_length > SHORT_TICK ? "tick long" : "tick";
}

static void put_x_ticks(const struct drawing *drawing)
{
    const struct plot *plot = drawing->plot;
    const double gap = 100.0 / (X_TICKS - 1);
    double last = -100;

    for (int tick = 0; tick < X_TICKS; tick++) {
        const struct plot_point *nearest = plot->points.items;
        struct plot_point even = {nearest->x +
                                  (vec_last(&plot->points)->x - nearest->x) * tick / (X_TICKS - 1)};

        VEC_EACH (const struct plot_point, point, &plot->points) {
            if (fabs(x_of(plot, point) - tick * gap) <= fabs(x_of(plot, nearest) - tick * gap))
                nearest = point;
        }
        nearest = is_by_clock(plot) ? &even : nearest;

        double x = x_of(plot, nearest);
        if (x - last < 0.65 * gap || (x < 100 && x > 100 - 0.65 * gap))
            continue;
        last = x;
        svg_line(drawing->html, (struct svg_box){x, 0, BOTTOM, 4}, SVG_GREY, false);
        add_tick_label(&drawing->html->text, plot, nearest);
        svg_label(drawing->html, x, BOTTOM + 17, svg_anchor_at(x),
                  tick_classes(x, drawing->html->text.len));
    }
}

static void add_vertex(const struct drawing *drawing, const struct plot_point *point, double value)
{
    if (!isnan(value) && !point->is_unproven)
        buf_printf(&drawing->html->text, "%.1f,%.1f ", 10 * x_of(drawing->plot, point),
                   y_of(&drawing->axis, value));
}

static void open_shape(struct markup *html, const char *tag, const char *fill)
{
    markup_open(html, tag, NULL);
    markup_attribute(html, "points", buf_cstr(&html->text));
    markup_attribute(html, "fill", fill);
    html->text.len = 0;
}

/* A polyline cannot take percentages, so it is stretched in an <svg> of its own. */
static void put_curves(const struct drawing *drawing)
{
    struct markup *html = drawing->html;
    const struct plot *plot = drawing->plot;

    markup_open(html, "svg", NULL);
    markup_attributef(html, "height", "%d", BOTTOM);
    markup_attributef(html, "viewBox", "0 0 1000 %d", BOTTOM);
    markup_attribute(html, "preserveAspectRatio", "none");
    markup_attribute(html, "overflow", "visible");
    if (plot->band_name) {
        VEC_EACH (const struct plot_point, point, &plot->points)
            add_vertex(drawing, point, point->high);
        for (size_t i = plot->points.count; i--;)
            add_vertex(drawing, &plot->points.items[i], plot->points.items[i].low);
        open_shape(html, "polygon", SVG_PALE_BLUE);
        markup_close_empty(html);
    }
    VEC_EACH (const struct plot_point, point, &plot->points)
        add_vertex(drawing, point, point->value);
    open_shape(html, "polyline", "none");
    markup_attribute(html, "stroke", SVG_BLUE);
    markup_attribute(html, "stroke-width", "2");
    markup_attribute(html, "stroke-linejoin", "round");
    markup_attribute(html, "vector-effect", "non-scaling-stroke");
    markup_close_empty(html);
    markup_close(html);
}

static void put_spikes(const struct drawing *drawing)
{
    VEC_EACH (const struct plot_point, point, &drawing->plot->points) {
        double y = y_of(&drawing->axis, point->value);

        svg_line(drawing->html, (struct svg_box){x_of(drawing->plot, point), 0, y, BOTTOM - y},
                 SVG_BLUE, false);
    }
}

static void put_dot(const struct drawing *drawing, const struct plot_point *point)
{
    struct markup *html = drawing->html;

    markup_open(html, "circle", NULL);
    markup_attribute_number(html, "cx", x_of(drawing->plot, point), 2, "%");
    markup_attribute_number(html, "cy", y_of(&drawing->axis, point->value), 1, NULL);
    markup_attribute(html, "r", drawing->plot->points.count > 40 && !point->mark ? "2.5" : "4");
    markup_attribute(html, "fill", point->is_unproven ? SVG_AMBER : SVG_BLUE);
    buf_printf(&html->text, "%s: %s", point->label.text, point->is_unproven ? "not proven, " : "");
    add_value(&html->text, drawing->plot, point->value);
    markup_leaf(html, "title", NULL, NULL);
    markup_close(html);
}

static void put_mark(const struct drawing *drawing, const struct plot_point *point, bool has_room)
{
    struct markup *html = drawing->html;
    double x = x_of(drawing->plot, point);

    svg_line(html, (struct svg_box){x, 0, TOP - 4, HEIGHT + 4}, "currentColor", true);
    if (!has_room)
        return;
    phrase_shortened(&html->text, point->mark, LONGEST_MARK);
    buf_add(&html->text, S(": "));
    /* A bare number would be taken for the value. */
    if (strspn(point->label.text, "0123456789,.") == strlen(point->label.text))
        buf_printf(&html->text, "%s ", drawing->plot->x_name);
    add_tick_label(&html->text, drawing->plot, point);
    svg_label(html, x, TOP - 8, x < 30 ? "start" : x > 70 ? "end" : "middle", "mark");
}

/* An unproven point is drawn only where it is no lower than the last proven one. */
static void put_points(const struct drawing *drawing)
{
    const struct plot *plot = drawing->plot;
    double half = fmin(50 / (double)plot->points.count, 3), proven = NAN, last_mark = -100;
    int marks = 0;

    VEC_EACH (const struct plot_point, point, &plot->points) {
        double x = x_of(plot, point), left = fmax(x - half, 0);

        if (point->is_unproven) {
            buf_printf(&drawing->html->text, "%s: not proven", point->label.text);
            svg_rectangle(drawing->html,
                          (struct svg_box){left, fmin(x + half, 100) - left, TOP, HEIGHT},
                          SVG_PALE_AMBER);
        } else if (!isnan(point->value)) {
            proven = point->value;
        }
        if (point->mark && marks++ < MOST_MARKS) {
            put_mark(drawing, point, x - last_mark > ROOM_FOR_A_MARK);
            last_mark = x;
        }
        if (point->value >= proven && (plot->points.count <= MOST_DOTS || point->mark))
            put_dot(drawing, point);
    }
}

static void put_level_entry(const struct drawing *drawing, double level, const char *name,
                            const char *colour)
{
    if (isnan(level))
        return;
    buf_printf(&drawing->html->text, "%s ", name);
    add_value(&drawing->html->text, drawing->plot, level);
    svg_legend_entry(drawing->html, colour, true,
                     is_on(&drawing->axis, level) ? NULL
                     : level > drawing->axis.high ? ", above the chart"
                                                  : ", below the chart");
}

static void put_legend(const struct drawing *drawing)
{
    struct markup *html = drawing->html;
    const struct plot *plot = drawing->plot;
    bool has_unproven = false;

    markup_open(html, "p", "legend");
    buf_printf(&html->text, "%s by ", plot->value_name);
    buf_add(&html->text, str_of(plot->x_name));
    if (plot->x_type == COLUMN_TIME)
        buf_printf(&html->text, ", from %.19s", plot->points.items->label.text);
    svg_legend_entry(html, SVG_BLUE, true, NULL);
    if (plot->band_name)
        svg_legend_entry(html, SVG_PALE_BLUE, false, plot->band_name);
    put_level_entry(drawing, plot->baseline, "Baseline", SVG_GREY);
    put_level_entry(drawing, plot->limit, plot->limit_name, SVG_RED);
    VEC_EACH (const struct plot_point, point, &plot->points)
        has_unproven |= point->is_unproven;
    if (has_unproven)
        svg_legend_entry(html, SVG_PALE_AMBER, false, "Not proven: it did not run to its end");
    markup_close(html);
}

void plot_draw(struct markup *html, struct plot *plot)
{
    plot->band_name = band_fits(plot) ? plot->band_name : NULL;

    struct drawing drawing = {html, plot, axis_of(plot)};
    const struct axis *axis = &drawing.axis;

    markup_open(html, "div", "plot");
    svg_open(html, "chart", BOTTOM + 22, plot->title);
    put_y_ticks(&drawing);
    put_x_ticks(&drawing);
    if (is_on(axis, plot->baseline))
        svg_line(html, (struct svg_box){0, 100, y_of(axis, plot->baseline)}, SVG_GREY, true);
    if (is_on(axis, plot->limit))
        svg_line(html, (struct svg_box){0, 100, y_of(axis, plot->limit)}, SVG_RED, true);
    if (plot->is_of_events)
        put_spikes(&drawing);
    else
        put_curves(&drawing);
    put_points(&drawing);
    markup_close(html);
    markup_close(html);
    put_legend(&drawing);
    vec_release(&plot->points);
}
