/* SVG plots. All styling is in attributes, so that a figure saved on its own looks the same.
 * Arrays that are NULL, and points that are NaN, are passed over. */
#ifndef RN_REPORT_PLOT_H
#define RN_REPORT_PLOT_H

#include "nodes/report/markup.h"

#include <math.h>

/* Okabe and Ito's colours, which readers with any common colour blindness can tell apart. */
#define RN_BLUE "#0072b2"
#define RN_RED "#d55e00"
#define RN_GREEN "#009e73"
#define RN_INK "#1f2933"
#define RN_GREY "#616e7c"
#define RN_FAINT "#aab4be"
#define RN_RULE "#e9edf1"
#define RN_COLOURS 7
#define RN_FIGURE_WIDTH 1000.0

typedef struct rn_range {
    double low, high;
} rn_range;

#define RN_NO_RANGE ((rn_range){INFINITY, -INFINITY})
#define RN_UNIT_RANGE ((rn_range){0, 1})

/* A box of the figure, and the ranges of data that it spans. */
typedef struct rn_plot {
    rn_buffer *svg;
    double left, top, width, height;
    rn_range x, y;
} rn_plot;

typedef struct rn_pen {
    const char *colour;
    double width;
    bool dashed;
} rn_pen;

typedef enum rn_anchor { RN_START, RN_MIDDLE, RN_END } rn_anchor;

/* Zeros give 12 units of plain ink, level and unshortened. */
typedef struct rn_lettering {
    const char *colour;
    double size, angle;
    double room; /* a wider text is shortened, and shown whole on hovering */
    rn_anchor anchor;
    bool bold;
} rn_lettering;

const char *rn_report_colour(size_t index);
rn_range rn_report_widen(rn_range range, const double *values, size_t count);
/* Adds a share of the span at both ends, and makes an empty range or a point into a span. */
rn_range rn_report_pad(rn_range range, double share);
double rn_report_x(const rn_plot *plot, double x);
double rn_report_y(const rn_plot *plot, double y);

void rn_report_label(rn_buffer *svg, double x, double y, const char *text, rn_lettering lettering);
/* The same, on two lines about y if the text needs more than its room. */
void rn_report_wrap(rn_buffer *svg, double x, double y, const char *text, rn_lettering lettering);
void rn_report_stroke(rn_buffer *svg, double x1, double y1, double x2, double y2, rn_pen pen);
/* One entry of a legend. Returns where the next may start. */
double rn_report_key(rn_buffer *svg, double x, double y, const char *text, rn_pen pen);

/* Needs 40 units below the box, and 50 to its left. */
void rn_report_axes(const rn_plot *plot, const char *x_title, const char *y_title);
void rn_report_line(const rn_plot *plot, const double *x, const double *y, size_t count,
                    rn_pen pen);
void rn_report_band(const rn_plot *plot, const double *x, const double *low, const double *high,
                    size_t count, const char *colour);
void rn_report_dots(const rn_plot *plot, const double *x, const double *y, size_t count,
                    rn_pen pen);

/* A heat map's cell, from blue at -1 to red at 1, left open for its <title>. One that is not
 * sure is drawn small. */
void rn_report_cell(rn_buffer *svg, double x, double y, double width, double height, double heat,
                    bool sure);
/* The colours from -limit to limit, 160 wide and 44 high. */
void rn_report_heat_key(rn_buffer *svg, double x, double y, double limit, const char *title);

#endif
