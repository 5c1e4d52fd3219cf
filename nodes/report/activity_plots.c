/* Heat maps, curves and genes of the leading processes. */
#include "nodes/report/activity.h"

enum { MAP_ROWS = 16, MAP_COLUMNS = 60, CURVES = 8, CURVE_POINTS = 120, GENES = 8, PER_ROW = 4 };
enum { MOST_DOTS = 30 };

#define ROW_HEIGHT 20.0
#define LABEL_ROOM 330.0
#define PANEL_WIDTH (RN_FIGURE_WIDTH / PER_ROW)
#define Z_95 1.96

static const char *about(rn_report *report, const char *words, const rn_course *course)
{
    return rn_arena_format(&report->arena, "%s%s", words, course->series);
}

static double label_width(const rn_report *report, const rn_view *rows, size_t count)
{
    double width = 0;
    for (size_t p = 0; p < count; p++)
        width = fmax(width, rn_report_text_width(rn_report_short_name(report, rows[p].name), 12));
    return fmin(width, LABEL_ROOM) + 14;
}

static void label_row(rn_report *report, double left, double top, const char *process)
{
    rn_report_label(&report->body, left - 8, top + 14, rn_report_short_name(report, process),
                    (rn_lettering){.anchor = RN_END, .room = LABEL_ROOM});
}

static void put_map_keys(rn_buffer *svg, double x, double y, double limit, const char *title,
                         const char *unsure)
{
    rn_report_heat_key(svg, x, y, limit, title);
    rn_report_cell(svg, x - 4, y + 56, 16, 16, 0.55, false);
    rn_report_put(svg, "</rect>");
    rn_report_label(svg, x + 14, y + 68, unsure, (rn_lettering){.size = 11, .colour = RN_GREY});
}

static void put_map_row(rn_buffer *svg, rn_view curve, const rn_plot *map, double top, double limit)
{
    double width = map->width / (double)curve.count;
    for (size_t t = 0; t < curve.count; t++) {
        double activity = rn_report_number(curve, t, "activity");
        double margin = Z_95 * rn_report_number(curve, t, "sd");
        if (isnan(activity))
            continue;
        rn_report_cell(svg, map->left + (double)t * width, top, width, ROW_HEIGHT, activity / limit,
                       fabs(activity) > margin);
        rn_report_put(svg, "<title>%.2f ± %.2f</title></rect>", activity, margin);
    }
}

static void draw_heat_map(rn_report *report, const rn_course *course, const rn_view *curves,
                          size_t count)
{
    rn_arena *arena = &report->arena;
    rn_buffer *svg = &report->body;
    rn_view times = rn_report_thin(arena, curves[0], MAP_COLUMNS);
    double limit = 1e-9;
    for (size_t p = 0; p < count; p++)
        for (size_t t = 0; t < curves[p].count; t++)
            limit = fmax(limit, fabs(rn_report_number(curves[p], t, "activity")));
    rn_plot map = {.left = label_width(report, curves, count), .top = 20};
    map.width = fmin(RN_FIGURE_WIDTH - map.left - 270, 80.0 * (double)times.count);
    double right = map.left + map.width, bottom = map.top + ROW_HEIGHT * (double)count;

    rn_report_open_figure(report, about(report, "heat-map-", course),
                          about(report, "The leading processes in ", course), right + 270,
                          fmax(bottom + 40, 100));
    rn_report_label(svg, right + 12, 12, "q", (rn_lettering){.bold = true, .size = 11});
    for (size_t p = 0; p < count; p++) {
        double top = map.top + ROW_HEIGHT * (double)p;
        double q = rn_report_number(course->ranked, p, "q");
        label_row(report, map.left, top, curves[p].name);
        put_map_row(svg, rn_report_thin(arena, curves[p], MAP_COLUMNS), &map, top, limit);
        rn_report_put(svg, "<text x=\"%f\" y=\"%f\" font-size=\"11\" fill=\"%s\">%.2g</text>",
                      right + 12, top + 14, q < RN_SIGNIFICANT ? RN_INK : RN_FAINT, q);
    }
    rn_report_put(svg, "<g font-size=\"11\" fill=\"" RN_GREY "\" text-anchor=\"middle\">");
    double width = map.width / (double)times.count;
    for (size_t t = 0; t < times.count; t += (size_t)ceil(30 / width))
        rn_report_put(svg, "<text x=\"%f\" y=\"%f\">%.4g</text>",
                      map.left + ((double)t + 0.5) * width, bottom + 15,
                      rn_report_number(times, t, "time"));
    rn_report_label(svg, map.left + map.width / 2, bottom + 32, report->time_title,
                    (rn_lettering){0});
    rn_report_put(svg, "</g>");
    put_map_keys(svg, right + 92, map.top, limit, "activity (log units)",
                 "small: 95% interval has 0");
    rn_report_close_figure(
        report, "Best ranked first, with a column for each time. Red is up and blue is "
                "down. <i>q</i> is the false discovery rate at which the set's genes move more "
                "than random genes do; it is grey from 0.05.");
}

static const char *colour_of(double change)
{
    return change < 0 ? RN_BLUE : RN_RED;
}

static void put_panel_title(rn_report *report, double left, double top, const char *process)
{
    rn_report_wrap(&report->body, left + 10, top + 20, rn_report_short_name(report, process),
                   (rn_lettering){.bold = true, .room = PANEL_WIDTH - 20});
}

typedef struct band {
    double *time, *middle, *low, *high;
    size_t count;
} band;

static band band_of(rn_arena *arena, rn_view curve)
{
    curve = rn_report_thin(arena, curve, CURVE_POINTS);
    band b = {rn_report_numbers(arena, curve, "time"), rn_report_numbers(arena, curve, "activity"),
              rn_report_numbers(arena, curve, "sd"), RN_NEW(arena, double, curve.count),
              curve.count};
    if (arena->failed)
        return (band){0};
    for (size_t t = 0; t < b.count; t++) {
        b.high[t] = b.middle[t] + Z_95 * b.low[t];
        b.low[t] = b.middle[t] - Z_95 * b.low[t];
    }
    return b;
}

static void draw_curves(rn_report *report, const rn_course *course, const rn_view *curves,
                        size_t count)
{
    const double height = 200;
    rn_buffer *svg = &report->body;
    band bands[CURVES];
    rn_range times = RN_NO_RANGE, levels = {0, 0};
    for (size_t p = 0; p < count; p++) {
        band b = bands[p] = band_of(&report->arena, curves[p]);
        times = rn_report_widen(times, b.time, b.count);
        levels = rn_report_widen(levels, b.middle, b.count);
        levels = rn_report_widen(rn_report_widen(levels, b.low, b.count), b.high, b.count);
    }
    rn_report_open_figure(
        report, about(report, "curves-", course), about(report, "Activity over time in ", course),
        PANEL_WIDTH * (double)rn_min(count, PER_ROW), height * (double)rn_blocks(count, PER_ROW));
    for (size_t p = 0; p < count; p++) {
        size_t row = p / PER_ROW;
        double left = PANEL_WIDTH * (double)(p % PER_ROW), top = height * (double)row;
        rn_plot plot = {svg,
                        left + 50,
                        top + 38,
                        PANEL_WIDTH - 64,
                        height - 80,
                        rn_report_pad(times, 0.03),
                        rn_report_pad(levels, 0.05)};
        const band *b = &bands[p];
        const char *colour = rn_report_number(course->ranked, p, "q") >= RN_SIGNIFICANT
                                 ? RN_GREY
                                 : colour_of(rn_report_number(course->ranked, p, "peak"));
        put_panel_title(report, left, top, curves[p].name);
        rn_report_axes(&plot, report->time_title, "activity (log units)");
        rn_report_stroke(svg, plot.left, rn_report_y(&plot, 0), plot.left + plot.width,
                         rn_report_y(&plot, 0), (rn_pen){RN_FAINT, 1, true});
        rn_report_band(&plot, b->time, b->low, b->high, b->count, colour);
        rn_report_line(&plot, b->time, b->middle, b->count, (rn_pen){colour, 2, false});
        if (b->count <= MOST_DOTS)
            rn_report_dots(&plot, b->time, b->middle, b->count, (rn_pen){colour, 5, false});
    }
    rn_report_close_figure(report, "Smoothed estimates, which use all of the series' samples, in "
                                   "their 95% intervals. A red curve peaks upward and a blue one "
                                   "downward; a grey one has <i>q</i> of 0.05 or more.");
}

static void draw_genes(rn_report *report, const rn_course *course, const rn_view *curves,
                       size_t count)
{
    const double line = 15, height = 46 + line * GENES, names = 90, bars = PANEL_WIDTH - names - 48;
    rn_buffer *svg = &report->body;
    rn_groups drivers = rn_report_split(&report->arena, course->drivers, "process");
    rn_view genes[CURVES];
    double limit = 1e-9;
    for (size_t p = 0; p < count; p++) {
        genes[p] = rn_report_head(rn_report_group(drivers, curves[p].name), GENES);
        genes[p] = rn_report_sort(&report->arena, genes[p], "change", RN_LARGEST);
        limit = fmax(limit, fabs(rn_report_number(genes[p], 0, "change")));
    }
    rn_report_open_figure(report, about(report, "genes-", course),
                          about(report, "The genes that drive them in ", course),
                          PANEL_WIDTH * (double)rn_min(count, PER_ROW),
                          height * (double)rn_blocks(count, PER_ROW));
    for (size_t p = 0; p < count; p++) {
        size_t row = p / PER_ROW;
        double left = PANEL_WIDTH * (double)(p % PER_ROW), top = height * (double)row;
        put_panel_title(report, left, top, curves[p].name);
        rn_report_put(svg, "<g font-size=\"11\" transform=\"translate(%f %f)\">", left + names,
                      top + 46);
        for (size_t g = 0; g < genes[p].count; g++) {
            double change = rn_report_number(genes[p], g, "change"), y = line * (double)g;
            double length = fmax(bars * fabs(change) / limit, 0);
            rn_report_label(svg, -6, y, rn_report_text(genes[p], g, "gene"),
                            (rn_lettering){.anchor = RN_END, .size = 11, .room = names - 8});
            rn_report_stroke(svg, 0, y - 4, length, y - 4, (rn_pen){colour_of(change), 9, false});
            rn_report_put(svg, "<text x=\"%f\" y=\"%f\" fill=\"" RN_GREY "\">%s%.1f</text>",
                          length + 4, y, change > 0 ? "+" : "", change);
        }
        rn_report_put(svg, "</g>");
    }
    rn_report_close_figure(report, "Each gene's own change, in log units, at the time when its "
                                   "process peaks.");
}

void rn_report_course(rn_report *report, const rn_course *course)
{
    rn_groups all = rn_report_split(&report->arena, course->curves, "process");
    rn_view curves[MAP_ROWS];
    size_t count = 0;
    for (; count < rn_min(course->ranked.count, MAP_ROWS); count++) {
        rn_view curve = rn_report_group(all, rn_report_text(course->ranked, count, "process"));
        curves[count] = rn_report_sort(&report->arena, curve, "time", RN_RISING);
        if (curves[count].count == 0)
            break;
    }
    if (count == 0)
        return;
    draw_heat_map(report, course, curves, count);
    draw_curves(report, course, curves, rn_min(count, CURVES));
    if (course->drivers.count > 0)
        draw_genes(report, course, curves, rn_min(count, CURVES));
}

void rn_report_overview(rn_report *report, rn_groups processes, const rn_course *courses,
                        size_t count)
{
    const double name_room = 170;
    rn_buffer *svg = &report->body;
    if (processes.count == 0 || !rn_report_has(processes.items[0], "peak"))
        return;
    double limit = 1e-9, names = 0;
    for (size_t p = 0; p < processes.count; p++)
        for (size_t i = 0; i < processes.items[p].count; i++)
            limit = fmax(limit, fabs(rn_report_number(processes.items[p], i, "peak")));
    for (size_t s = 0; s < count; s++)
        names = fmax(names, fmin(rn_report_text_width(courses[s].series, 11), name_room));
    double left = label_width(report, processes.items, processes.count), top = 0.87 * names + 16;
    double width = fmin((RN_FIGURE_WIDTH - left - 190) / (double)count, 60);
    double right = left + width * (double)count;

    rn_report_open_figure(report, "overview", "The leading processes across the series",
                          right + 190, top + fmax(ROW_HEIGHT * (double)processes.count + 6, 80));
    for (size_t s = 0; s < count; s++)
        rn_report_label(svg, left + ((double)s + 0.5) * width + 2, top - 5, courses[s].series,
                        (rn_lettering){.angle = -60, .size = 11, .room = name_room});
    for (size_t p = 0; p < processes.count; p++) {
        double y = top + ROW_HEIGHT * (double)p;
        rn_groups series = rn_report_split(&report->arena, processes.items[p], "series");
        label_row(report, left, y, processes.items[p].name);
        for (size_t s = 0; s < count; s++) {
            rn_view cell = rn_report_group(series, courses[s].series);
            double peak = rn_report_number(cell, 0, "peak"), q = rn_report_number(cell, 0, "q");
            if (isnan(peak))
                continue;
            rn_report_cell(svg, left + (double)s * width, y, width, ROW_HEIGHT, peak / limit,
                           q < RN_SIGNIFICANT);
            rn_report_put(svg, "<title>%s: %.2f at %.6g%s, q = %.2g</title></rect>", cell.name,
                          peak, rn_report_number(cell, 0, "peak_time"), report->unit, q);
        }
    }
    put_map_keys(svg, right + 22, top, limit, "peak activity (log units)",
                 "small: q is 0.05 or more");
    rn_report_close_figure(report, "Each process's largest activity in each series. Red is up and "
                                   "blue is down. A small square could be chance.");
}
