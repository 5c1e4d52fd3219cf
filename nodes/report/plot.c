#include "nodes/report/plot.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_LINE = 512, MOST_TICKS = 12 };

const char *rn_report_colour(size_t index)
{
    static const char *const colours[RN_COLOURS] = {RN_BLUE,   RN_RED,    RN_GREEN, "#cc79a7",
                                                    "#e69f00", "#56b4e9", RN_INK};
    return colours[index % RN_COLOURS];
}

rn_range rn_report_widen(rn_range range, const double *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++)
        range = (rn_range){fmin(range.low, values[i]), fmax(range.high, values[i])};
    return range;
}

rn_range rn_report_pad(rn_range range, double share)
{
    double span = range.high - range.low;
    if (!isfinite(span))
        return RN_UNIT_RANGE;
    double margin = span > 1e-9 * fabs(range.low) ? share * span : fmax(fabs(range.low) / 10, 1);
    return (rn_range){range.low - margin, range.high + margin};
}

double rn_report_x(const rn_plot *plot, double x)
{
    return plot->left + plot->width * (x - plot->x.low) / (plot->x.high - plot->x.low);
}

double rn_report_y(const rn_plot *plot, double y)
{
    return plot->top + plot->height * (plot->y.high - y) / (plot->y.high - plot->y.low);
}

/* The size of plain letters that are as wide. */
static double size_of(rn_lettering lettering)
{
    return (lettering.size > 0 ? lettering.size : 12) * (lettering.bold ? 1.06 : 1);
}

void rn_report_label(rn_buffer *svg, double x, double y, const char *text, rn_lettering lettering)
{
    if (!text)
        return;
    rn_report_put(svg, "<text x=\"%f\" y=\"%f\"", x, y);
    if (lettering.anchor != RN_START)
        rn_report_put(svg, " text-anchor=\"%s\"", lettering.anchor == RN_END ? "end" : "middle");
    if (lettering.size > 0)
        rn_report_put(svg, " font-size=\"%f\"", lettering.size);
    if (lettering.colour)
        rn_report_put(svg, " fill=\"%s\"", lettering.colour);
    if (lettering.bold)
        rn_report_put(svg, " font-weight=\"bold\"");
    if (lettering.angle != 0)
        rn_report_put(svg, " transform=\"rotate(%f %f %f)\"", lettering.angle, x, y);

    double size = size_of(lettering);
    if (lettering.room <= 0 || rn_report_text_width(text, size) <= lettering.room) {
        rn_report_put(svg, ">%s</text>", text);
        return;
    }
    char shown[LONGEST_LINE];
    snprintf(shown, sizeof shown, "%.*s",
             (int)rn_report_text_fit(text, size, lettering.room - size), text);
    rn_report_put(svg, ">%s…<title>%s</title></text>", shown, text);
}

void rn_report_wrap(rn_buffer *svg, double x, double y, const char *text, rn_lettering lettering)
{
    double size = size_of(lettering), half_line = 0.58 * size;
    size_t cut = rn_report_text_fit(text, size, lettering.room);
    if (!text[cut])
        cut = 0;
    while (cut > 0 && !strchr(" _-", text[cut - 1]))
        cut--;
    if (cut == 0) {
        rn_report_label(svg, x, y, text, lettering);
        return;
    }
    char first[LONGEST_LINE];
    snprintf(first, sizeof first, "%.*s", (int)cut, text);
    rn_report_label(svg, x, y - half_line, first, lettering);
    rn_report_label(svg, x, y + half_line, text + cut, lettering);
}

static void open_path(rn_buffer *svg, rn_pen pen)
{
    rn_report_put(svg, "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%f\"", pen.colour,
                  pen.width);
    if (pen.dashed)
        rn_report_put(svg, " stroke-dasharray=\"5 4\"");
    rn_report_put(svg, " d=\"");
}

void rn_report_stroke(rn_buffer *svg, double x1, double y1, double x2, double y2, rn_pen pen)
{
    open_path(svg, pen);
    rn_report_put(svg, "M%f %fL%f %f\"/>", x1, y1, x2, y2);
}

double rn_report_key(rn_buffer *svg, double x, double y, const char *text, rn_pen pen)
{
    const double room = 300;
    rn_report_stroke(svg, x, y - 4, x + 23, y - 4, pen);
    rn_report_label(svg, x + 29, y, text, (rn_lettering){.room = room});
    return x + 29 + fmin(rn_report_text_width(text, 12), room) + 22;
}

/* Multiples of 1, 2 or 5 times a power of ten, at least `gap` units apart. */
static size_t choose_ticks(rn_range range, double length, double gap, double ticks[MOST_TICKS])
{
    double least = (range.high - range.low) * fmax(gap / length, 1.0 / (MOST_TICKS - 1));
    double power = pow(10, floor(log10(least)));
    double step = power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    double first = ceil(range.low / step - 1e-9);
    size_t count = 0;
    while (count < MOST_TICKS && first + (double)count <= range.high / step + 1e-9) {
        ticks[count] = (first + (double)count) * step;
        count++;
    }
    return count;
}

void rn_report_axes(const rn_plot *plot, const char *x_title, const char *y_title)
{
    rn_buffer *svg = plot->svg;
    double right = plot->left + plot->width, bottom = plot->top + plot->height;
    double xs[MOST_TICKS], ys[MOST_TICKS];
    size_t x_count = choose_ticks(plot->x, plot->width, 32, xs);
    size_t y_count = choose_ticks(plot->y, plot->height, fmax(plot->height / 8, 20), ys);

    open_path(svg, (rn_pen){.colour = RN_RULE, .width = 1});
    for (size_t i = 0; i < y_count; i++)
        rn_report_put(svg, "M%f %fH%f", plot->left, rn_report_y(plot, ys[i]), right);
    rn_report_put(svg, "\"/>");
    open_path(svg, (rn_pen){.colour = RN_FAINT, .width = 1});
    rn_report_put(svg, "M%f %fV%fH%f", plot->left, plot->top, bottom, right);
    for (size_t i = 0; i < x_count; i++)
        rn_report_put(svg, "M%f %fv4", rn_report_x(plot, xs[i]), bottom);

    rn_report_put(svg, "\"/><g font-size=\"11\" fill=\"" RN_GREY "\" text-anchor=\"middle\">");
    for (size_t i = 0; i < x_count; i++)
        rn_report_put(svg, "<text x=\"%f\" y=\"%f\">%.7g</text>", rn_report_x(plot, xs[i]),
                      bottom + 16, xs[i]);
    rn_report_label(svg, plot->left + plot->width / 2, bottom + 32, x_title, (rn_lettering){0});
    double widest = 0;
    for (size_t i = 0; i < y_count; i++) {
        rn_report_put(svg, "<text x=\"%f\" y=\"%f\" text-anchor=\"end\">", plot->left - 5,
                      rn_report_y(plot, ys[i]) + 4);
        size_t start = svg->size;
        rn_report_put(svg, "%.7g", ys[i]);
        widest = fmax(widest, 6.0 * (double)(svg->size - start));
        rn_report_put(svg, "</text>");
    }
    rn_report_label(svg, plot->left - 12 - widest, plot->top + plot->height / 2, y_title,
                    (rn_lettering){.angle = -90});
    rn_report_put(svg, "</g>");
}

void rn_report_line(const rn_plot *plot, const double *x, const double *y, size_t count, rn_pen pen)
{
    bool drawing = false;
    open_path(plot->svg, pen);
    for (size_t i = 0; x && y && i < count; i++) {
        bool present = !isnan(x[i] + y[i]);
        if (present)
            rn_report_put(plot->svg, "%s%f %f", drawing ? "L" : "M", rn_report_x(plot, x[i]),
                          rn_report_y(plot, y[i]));
        drawing = present;
    }
    rn_report_put(plot->svg, "\"/>");
}

void rn_report_band(const rn_plot *plot, const double *x, const double *low, const double *high,
                    size_t count, const char *colour)
{
    if (!x || !low || !high)
        return;
    rn_report_put(plot->svg, "<polygon fill=\"%s\" fill-opacity=\".2\" points=\"", colour);
    for (size_t k = 0; k < 2 * count; k++) {
        size_t i = k < count ? k : 2 * count - 1 - k;
        if (!isnan(x[i] + low[i] + high[i]))
            rn_report_put(plot->svg, "%f,%f ", rn_report_x(plot, x[i]),
                          rn_report_y(plot, k < count ? high[i] : low[i]));
    }
    rn_report_put(plot->svg, "\"/>");
}

void rn_report_dots(const rn_plot *plot, const double *x, const double *y, size_t count, rn_pen pen)
{
    open_path(plot->svg, pen);
    for (size_t i = 0; x && y && i < count; i++)
        if (!isnan(x[i] + y[i]))
            rn_report_put(plot->svg, "M%f %fh.01", rn_report_x(plot, x[i]),
                          rn_report_y(plot, y[i]));
    rn_report_put(plot->svg, "\" stroke-linecap=\"round\"/>");
}

/* Brewer's red-blue scale. */
static void put_heat(rn_buffer *svg, double heat)
{
    static const double stops[][3] = {{33, 102, 172},  {103, 169, 207}, {209, 229, 240},
                                      {247, 247, 247}, {253, 219, 199}, {239, 138, 98},
                                      {178, 24, 43}};
    static const double heats[] = {-1, -0.55, -0.2, 0, 0.2, 0.55, 1};
    heat = fmin(fmax(heat, -1), 1);
    size_t above = 1;
    while (heats[above] < heat)
        above++;
    double share = (heat - heats[above - 1]) / (heats[above] - heats[above - 1]);
    char colour[] = "#rrggbb";
    for (size_t c = 0; c < 3; c++) {
        long level = lrint(stops[above - 1][c] * (1 - share) + stops[above][c] * share);
        colour[1 + 2 * c] = "0123456789abcdef"[level / 16];
        colour[2 + 2 * c] = "0123456789abcdef"[level % 16];
    }
    rn_buffer_text(svg, colour);
}

void rn_report_cell(rn_buffer *svg, double x, double y, double width, double height, double heat,
                    bool sure)
{
    double wide = sure ? width - 1 : fmin(width / 2, 8), high = sure ? height - 1 : 8;
    rn_report_put(svg, "<rect x=\"%f\" y=\"%f\" width=\"%f\" height=\"%f\" fill=\"",
                  x + (width - wide) / 2, y + (height - high) / 2, wide, high);
    put_heat(svg, heat);
    rn_report_put(svg, "\">");
}

void rn_report_heat_key(rn_buffer *svg, double x, double y, double limit, const char *title)
{
    enum { STEPS = 20, STEP_WIDTH = 8 };
    rn_report_label(svg, x, y + 10, title, (rn_lettering){.size = 11, .colour = RN_GREY});
    for (int i = 0; i < STEPS; i++) {
        rn_report_cell(svg, x + i * STEP_WIDTH, y + 16, STEP_WIDTH + 1.5, 12,
                       2.0 * i / (STEPS - 1) - 1, true);
        rn_report_put(svg, "</rect>");
    }
    rn_report_put(svg,
                  "<g font-size=\"11\" fill=\"" RN_GREY "\" transform=\"translate(%f %f)\">"
                  "<text>%.2g</text><text x=\"80\" text-anchor=\"middle\">0</text>"
                  "<text x=\"160\" text-anchor=\"end\">+%.2g</text></g>",
                  x, y + 41, -limit, limit);
}
