/* The section on lagged regulation: curves of the leading pairs, and timescales. */
#include "nodes/report/report.h"

#include <string.h>

enum { PANELS = 6, PER_ROW = 3, CURVE_POINTS = 120, MOST_PAIRS = 1000, MOST_SERIES = 60 };

static void say_pairs(rn_report *report, rn_view pairs)
{
    rn_arena *arena = &report->arena;
    rn_view probable = rn_report_between(arena, pairs, "probability", RN_PROBABLE, 1);
    size_t known = rn_report_between(arena, probable, "known", 1, 1).count;
    rn_report_open_finding(report, "Regulation", false);
    rn_report_say(report, "Of %zu regulator–target pair%s listed, ", pairs.count,
                  rn_report_plural(pairs.count));
    if (probable.count == 0)
        rn_report_say(report, "none is more likely than not");
    else
        rn_report_say(report, "%zu %s more likely than not", probable.count,
                      probable.count == 1 ? "is" : "are");
    if (known > 0)
        rn_report_say(report, " (%zu of them given as known)", known);
    /* A pair that could not be scored has no lag, and only the prior for a probability. */
    rn_view scored = rn_report_between(arena, pairs, "lag", -INFINITY, INFINITY);
    if (scored.count == 0) {
        rn_report_say(report, ": none could be scored.");
        rn_report_close_finding(report);
        return;
    }
    rn_view fresh = rn_report_between(arena, scored, "known", 0, 0);
    rn_view best = rn_report_best(arena, fresh.count > 0 ? fresh : scored, "probability", 1);
    double lag = rn_report_number(best, 0, "lag");
    rn_report_say(report, ". The most probable%s: <b>%s</b> %s <b>%s</b>",
                  fresh.count > 0 && fresh.count < scored.count ? " new one" : "",
                  rn_report_text(best, 0, "regulator"),
                  rn_report_verb(rn_report_number(best, 0, "sign")),
                  rn_report_text(best, 0, "target"));
    rn_report_say(report, " (probability %s",
                  rn_report_chance(report, rn_report_number(best, 0, "probability")));
    double low = rn_report_number(best, 0, "lag_low"), high = rn_report_number(best, 0, "lag_high");
    if (!isnan(low + high))
        rn_report_say(report, ", lag %.2g to %.2g%s", low, high, report->unit);
    else
        rn_report_say(report, ", lag about %.2g%s", lag, report->unit);
    rn_report_say(report, ").");
    const char *basis = rn_report_text(best, 0, "basis");
    if (basis && strcmp(basis, "curves only") == 0)
        rn_report_say(report, " That rests on the curves alone, with no known target to go by.");
    rn_report_close_finding(report);
}

/* A pair's rows in the series where it is most confident. */
static rn_view best_series(rn_arena *arena, rn_view pair)
{
    rn_view sorted = rn_report_sort(arena, pair, "confidence", RN_FALLING);
    rn_groups series = rn_report_split(arena, sorted, "series");
    return series.count > 0 ? rn_report_thin(arena, series.items[0], CURVE_POINTS) : (rn_view){0};
}

static void draw_pair(rn_report *report, rn_view curve, double probability, rn_plot plot)
{
    rn_arena *arena = &report->arena;
    double *time = rn_report_numbers(arena, curve, "time");
    double *regulator = rn_report_numbers(arena, curve, "regulator_level");
    double *target = rn_report_numbers(arena, curve, "target_level");
    double *later = RN_NEW(arena, double, curve.count), *echo = RN_NEW(arena, double, curve.count);
    double lag = rn_report_number(curve, 0, "lag"), sign = rn_report_number(curve, 0, "sign");
    const char *chance = rn_report_chance(report, probability);
    const char *title = rn_arena_format(arena, "%s %s %s", rn_report_text(curve, 0, "regulator"),
                                        rn_report_verb(sign), rn_report_text(curve, 0, "target"));
    if (arena->failed)
        return;
    rn_range times = rn_report_widen(RN_NO_RANGE, time, curve.count);
    for (size_t t = 0; t < curve.count; t++) {
        later[t] = time[t] + lag <= times.high && lag >= 0 ? time[t] + lag : NAN;
        echo[t] = sign < 0 ? -regulator[t] : regulator[t];
    }
    plot.x = rn_report_pad(times, 0.02);
    plot.y =
        rn_report_widen(rn_report_widen(RN_NO_RANGE, regulator, curve.count), echo, curve.count);
    plot.y = rn_report_pad(rn_report_widen(plot.y, target, curve.count), 0.05);

    double left = plot.left - 40, room = plot.width + 50;
    rn_report_label(plot.svg, left, plot.top - 42, title,
                    (rn_lettering){.bold = true, .room = room});
    rn_lettering small = {.size = 11, .colour = RN_GREY, .room = room};
    rn_report_label(plot.svg, left, plot.top - 27,
                    rn_arena_format(arena, "probability %s; shown in %s", chance, curve.name),
                    small);
    rn_report_put(plot.svg,
                  "<text x=\"%f\" y=\"%f\" font-size=\"11\" fill=\"" RN_GREY "\">"
                  "lag here %.2g%s, confidence %s</text>",
                  left, plot.top - 13, lag, report->unit,
                  rn_report_chance(report, rn_report_number(curve, 0, "confidence")));
    rn_report_axes(&plot, report->time_title, "expression (z-score)");
    rn_report_line(&plot, time, regulator, curve.count, (rn_pen){RN_RED, 2, false});
    rn_report_line(&plot, later, echo, curve.count, (rn_pen){RN_RED, 1.2, true});
    rn_report_line(&plot, time, target, curve.count, (rn_pen){RN_BLUE, 2, false});
}

static void draw_pairs(rn_report *report, rn_view pairs, rn_view curves)
{
    const double width = RN_FIGURE_WIDTH / PER_ROW, height = 240, legend = 26;
    rn_arena *arena = &report->arena;
    rn_buffer *svg = &report->body;
    rn_groups regulators = rn_report_split(arena, curves, "regulator");
    rn_view shown[PANELS];
    double probabilities[PANELS] = {0};
    size_t count = 0;
    bool passed_known = false;
    for (size_t i = 0; !isnan(rn_report_number(pairs, i, "probability")) && count < PANELS; i++) {
        rn_view own = rn_report_group(regulators, rn_report_text(pairs, i, "regulator"));
        rn_groups targets = rn_report_split(arena, own, "target");
        shown[count] =
            best_series(arena, rn_report_group(targets, rn_report_text(pairs, i, "target")));
        probabilities[count] = rn_report_number(pairs, i, "probability");
        if (rn_report_text(shown[count], 0, "regulator") &&
            rn_report_text(shown[count], 0, "target"))
            count++;
        else
            passed_known |= rn_report_number(pairs, i, "known") == 1;
    }
    if (count == 0)
        return;
    rn_report_open_figure(report, "pairs",
                          passed_known ? "The most probable new pairs" : "The most probable pairs",
                          RN_FIGURE_WIDTH, legend + height * (double)rn_blocks(count, PER_ROW));
    double x = rn_report_key(svg, 10, 14, "regulator", (rn_pen){RN_RED, 2, false});
    x = rn_report_key(svg, x, 14, "target", (rn_pen){RN_BLUE, 2, false});
    rn_report_key(svg, x, 14, "regulator, delayed by the lag", (rn_pen){RN_RED, 1.2, true});
    for (size_t i = 0; i < count; i++) {
        size_t row = i / PER_ROW;
        rn_plot plot = {.svg = svg,
                        .left = width * (double)(i % PER_ROW) + 50,
                        .top = legend + height * (double)row + 62,
                        .width = width - 70,
                        .height = height - 102};
        draw_pair(report, shown[i], probabilities[i], plot);
    }
    rn_report_close_figure(
        report, "Smoothed curves, in the series that supports each pair best. If the regulator "
                "drives the target, the dashed curve (turned over for a repressor) follows the "
                "blue one. <i>Probability</i> weighs all series and the regulator's known targets; "
                "<i>confidence</i> is from this series' curves alone. Neither proves a cause, and "
                "in a cycling series a lag can be out by a whole cycle.");
}

/* In whole doublings. It holds every factor, but not the wide intervals of undetermined ones. */
static rn_range span_of(rn_view scales)
{
    const double farthest = 30;
    rn_range span = {-1, 1};
    for (size_t i = 0; i < scales.count; i++) {
        const double places[] = {log2(rn_report_number(scales, i, "factor")),
                                 log2(rn_report_number(scales, i, "low")),
                                 log2(rn_report_number(scales, i, "high"))};
        span =
            rn_report_widen(span, places, rn_report_number(scales, i, "determined") == 0 ? 1 : 3);
    }
    return (rn_range){floor(fmax(span.low, -farthest)), ceil(fmin(span.high, farthest))};
}

static void draw_timescales(rn_report *report, rn_view scales)
{
    const double line = 19, left = 230, width = 520, most_ticks = 12;
    rn_buffer *svg = &report->body;
    rn_range span = span_of(scales);
    rn_plot plot = {svg, left, 6, width, line * (double)scales.count, span, RN_UNIT_RANGE};
    double bottom = plot.top + plot.height;
    rn_report_open_figure(report, "timescales", "How fast each series runs", left + width + 130,
                          bottom + 42);
    int step = (int)ceil((span.high - span.low) / most_ticks);
    for (int d = (int)span.low / step * step; d <= span.high; d += step) {
        double x = rn_report_x(&plot, d);
        rn_report_stroke(svg, x, plot.top, x, bottom, (rn_pen){d ? RN_RULE : RN_FAINT, 1, false});
        rn_report_put(svg,
                      "<text x=\"%f\" y=\"%f\" font-size=\"11\" fill=\"" RN_GREY
                      "\" text-anchor=\"middle\">%s%g</text>",
                      x, bottom + 15, d < 0 ? "1/" : "", exp2(fabs((double)d)));
    }
    rn_report_label(svg, left + width / 2, bottom + 33, "← faster · timescale factor · slower →",
                    (rn_lettering){.size = 11, .colour = RN_GREY, .anchor = RN_MIDDLE});
    for (size_t i = 0; i < scales.count; i++) {
        static const char *const columns[] = {"low", "high", "factor"};
        double y = plot.top + line * ((double)i + 0.5), x[3];
        bool unsure = rn_report_number(scales, i, "determined") == 0;
        for (size_t c = 0; c < 3; c++) {
            double place = log2(rn_report_number(scales, i, columns[c]));
            x[c] = rn_report_x(&plot, place < span.low    ? span.low
                                      : place > span.high ? span.high
                                                          : place);
        }
        rn_report_label(svg, left - 10, y + 4, rn_report_text(scales, i, "series"),
                        (rn_lettering){.anchor = RN_END, .room = left - 14});
        if (!isnan(x[0] + x[1]))
            rn_report_stroke(svg, x[0], y, x[1], y,
                             (rn_pen){unsure ? RN_FAINT : RN_BLUE, 2, false});
        if (!isnan(x[2]))
            rn_report_put(svg, "<circle cx=\"%f\" cy=\"%f\" r=\"4\" fill=\"%s\" stroke=\"%s\"/>",
                          x[2], y, unsure ? "#fff" : RN_BLUE, unsure ? RN_GREY : RN_BLUE);
        rn_report_put(svg, "<text x=\"%f\" y=\"%f\" font-size=\"11\" fill=\"" RN_GREY "\">",
                      left + width + 14, y + 4);
        if (unsure)
            rn_report_put(svg, "not determined</text>");
        else
            rn_report_put(svg, "%g</text>", rn_report_number(scales, i, "factor"));
    }
    rn_report_close_figure(report, "In a series whose factor is twice as large, the same "
                                   "regulation takes twice as long. Bars are 95% intervals, and "
                                   "grey ones may go on past the edge.");
}

static void say_timescales(rn_report *report, rn_view scales)
{
    rn_view sure = rn_report_has(scales, "determined")
                       ? rn_report_between(&report->arena, scales, "determined", 1, 1)
                       : scales;
    rn_report_open_finding(report, "Timescales", false);
    if (sure.count < 2) {
        rn_report_say(report, "The pairs cannot tell how fast the series run against each other.");
    } else {
        size_t last = sure.count - 1;
        bool apart = rn_report_number(sure, last, "low") > rn_report_number(sure, 0, "high");
        rn_report_say(report, "Lags are %.2g times as long in <b>%s</b> as in <b>%s</b>%s.",
                      rn_report_number(sure, last, "factor") / rn_report_number(sure, 0, "factor"),
                      rn_report_text(sure, last, "series"), rn_report_text(sure, 0, "series"),
                      apart ? "" : ", which could be chance");
        if (sure.count < scales.count)
            rn_report_say(report, " %zu of %zu series cannot determine a timescale.",
                          scales.count - sure.count, scales.count);
    }
    rn_report_close_finding(report);
}

void rn_report_lags(rn_report *report)
{
    rn_arena *arena = &report->arena;
    rn_view pairs = rn_report_table(report, "pairs");
    rn_view scales =
        rn_report_sort(arena, rn_report_table(report, "timescales"), "factor", RN_RISING);
    if (pairs.count == 0 && scales.count < 2)
        return;

    rn_report_open_section(report, "regulation", "Regulation");
    if (pairs.count > 0)
        say_pairs(report, pairs);
    pairs = rn_report_best(arena, pairs, "probability", MOST_PAIRS);
    draw_pairs(report, pairs, rn_report_table(report, "pair_curves"));
    rn_report_list(report, pairs, "Pairs, most probable first",
                   "regulator target probability sign lag lag_low lag_high known basis");
    if (scales.count > 1) {
        say_timescales(report, scales);
        draw_timescales(report, rn_report_thin(arena, scales, MOST_SERIES));
    }
    rn_report_close_section(report);
}
