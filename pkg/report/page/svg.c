#include "report/page/svg.h"

#include <math.h>

double svg_percent(double part, double all)
{
    return all > 0 ? fmin(fmax(part / all, 0), 1) * 100 : 0;
}

void svg_open(struct markup *html, const char *classes, double height, const char *description)
{
    markup_open(html, "svg", classes);
    markup_attribute(html, "width", "100%");
    markup_attribute_number(html, "height", height, 0, NULL);
    if (description) {
        markup_attribute(html, "overflow", "visible");
        markup_attribute(html, "role", "img");
        markup_attribute(html, "aria-label", description);
    } else {
        markup_attribute(html, "aria-hidden", "true");
    }
}

void svg_rectangle(struct markup *html, struct svg_box box, const char *colour)
{
    markup_open(html, "rect", NULL);
    if (box.x > 0)
        markup_attribute_number(html, "x", box.x, 2, "%");
    if (box.y > 0)
        markup_attribute_number(html, "y", box.y, 1, NULL);
    markup_attribute_number(html, "width", box.width, 2, "%");
    markup_attribute_number(html, "height", box.height, 1, NULL);
    markup_attribute(html, "fill", colour);
    if (html->text.len)
        markup_leaf(html, "title", NULL, NULL);
    markup_close_empty(html);
}

void svg_line(struct markup *html, struct svg_box box, const char *colour, bool is_dashed)
{
    markup_open(html, "line", NULL);
    markup_attribute_number(html, "x1", box.x, 2, "%");
    markup_attribute_number(html, "x2", box.x + box.width, 2, "%");
    markup_attribute_number(html, "y1", box.y, 1, NULL);
    markup_attribute_number(html, "y2", box.y + box.height, 1, NULL);
    markup_attribute(html, "stroke", colour);
    if (is_dashed)
        markup_attribute(html, "stroke-dasharray", "5 4");
    markup_close_empty(html);
}

void svg_small_line(struct markup *html, double width, double height)
{
    markup_open(html, "svg", NULL);
    markup_attribute_number(html, "width", width, 0, NULL);
    markup_attribute_number(html, "height", height, 0, NULL);
    markup_attribute(html, "aria-hidden", "true");
    markup_open(html, "polyline", NULL);
    markup_attribute(html, "points", buf_cstr(&html->text));
    markup_attribute(html, "fill", "none");
    markup_attribute(html, "stroke", SVG_BLUE);
    markup_attribute(html, "stroke-width", "1.5");
    html->text.len = 0;
    markup_close_empty(html);
    markup_close(html);
}

void svg_label(struct markup *html, double x, double y, const char *anchor, const char *classes)
{
    markup_open(html, "text", classes);
    markup_attribute_number(html, "x", x, 2, "%");
    markup_attribute_number(html, "y", y, 1, NULL);
    markup_attribute(html, "text-anchor", anchor);
    markup_attribute(html, "font-size", "12");
    markup_attribute(html, "fill", "currentColor");
    markup_put(html);
    markup_close(html);
}

const char *svg_anchor_at(double x)
{
    return x < 15 ? "start" : x > 85 ? "end" : "middle";
}

void svg_legend_entry(struct markup *html, const char *colour, bool is_line, const char *text)
{
    markup_open(html, "span", NULL);
    markup_open(html, "svg", NULL);
    markup_attribute(html, "width", "16");
    markup_attribute(html, "height", "10");
    markup_attribute(html, "aria-hidden", "true");
    markup_open(html, "rect", NULL);
    markup_attribute(html, "y", is_line ? "4" : "0");
    markup_attribute(html, "width", "16");
    markup_attribute(html, "height", is_line ? "2" : "10");
    markup_attribute(html, "fill", colour);
    markup_close_empty(html);
    markup_close(html);
    markup_put(html);
    markup_text(html, text);
    markup_text(html, " ");
    markup_close(html);
}
