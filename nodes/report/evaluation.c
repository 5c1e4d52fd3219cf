/* The section on checks: ROC and precision-recall curves, and the other scores. */
#include "nodes/report/report.h"

#include <string.h>

enum { MOST_TASKS = 8, CURVE_POINTS = 300 };

static double metric_of(rn_view method, const char *metric)
{
    for (size_t i = 0; i < method.count; i++) {
        const char *name = rn_report_text(method, i, "metric");
        if (name && strcmp(name, metric) == 0)
            return rn_report_number(method, i, "value");
    }
    return NAN;
}

static void draw_task(rn_report *report, rn_view curves, rn_view scores)
{
    rn_arena *arena = &report->arena;
    rn_buffer *svg = &report->body;
    rn_groups methods = rn_report_split(arena, curves, "method");
    rn_groups areas = rn_report_split(arena, scores, "method");
    rn_range range = rn_report_pad(RN_UNIT_RANGE, 0.015);
    rn_plot roc = {svg, 56, 24, 240, 240, range, range};
    rn_plot precision = {svg, 376, 24, 240, 240, range, range};
    const double ends[] = {0, 1}, chance = metric_of(scores, "chance"), level[] = {chance, chance};
    const rn_pen guessing = {RN_FAINT, 1.2, true};
    const double legend = 656;

    rn_report_open_figure(report, rn_arena_format(arena, "roc-%s", curves.name),
                          rn_arena_format(arena, "Ranking %s", curves.name), RN_FIGURE_WIDTH, 306);
    rn_report_label(svg, roc.left, 14, "ROC", (rn_lettering){.bold = true});
    rn_report_label(svg, precision.left, 14, "Precision and recall", (rn_lettering){.bold = true});
    rn_report_axes(&roc, "false positive rate", "recall (true positive rate)");
    rn_report_axes(&precision, "recall", "precision");
    rn_report_line(&roc, ends, ends, 2, guessing);
    rn_report_line(&precision, ends, level, 2, guessing);
    size_t count = rn_min(methods.count, RN_COLOURS - 1);
    for (size_t m = count; m-- > 0;) {
        rn_view curve = rn_report_thin(arena, methods.items[m], CURVE_POINTS);
        rn_view own = rn_report_group(areas, curve.name);
        const double *recall = rn_report_numbers(arena, curve, "recall");
        rn_pen pen = {rn_report_colour(m), 2, false};
        double y = 38 + 38 * (double)m;
        rn_report_line(&roc, rn_report_numbers(arena, curve, "false_positive_rate"), recall,
                       curve.count, pen);
        rn_report_line(&precision, recall, rn_report_numbers(arena, curve, "precision"),
                       curve.count, pen);
        rn_report_key(svg, legend, y, curve.name, pen);
        rn_report_put(svg,
                      "<text x=\"%f\" y=\"%f\" font-size=\"11\" fill=\"" RN_GREY
                      "\">ROC area %.3f, average precision %.3f</text>",
                      legend + 29, y + 15, metric_of(own, "auroc"), metric_of(own, "aupr"));
    }
    rn_report_key(svg, legend, 38 + 38 * (double)count, "guessing", guessing);
    rn_report_close_figure(report, "Going down the ranking, <i>recall</i> is the share of true "
                                   "cases found so far, and <i>precision</i> the share of calls "
                                   "that are right. Higher is better in both plots.");
}

/* The first method of a task is the run's own; those after it are baselines. */
static void say_tasks(rn_report *report, rn_groups tasks)
{
    size_t said = 0;
    for (size_t t = 0; t < rn_min(tasks.count, MOST_TASKS); t++) {
        rn_groups methods = rn_report_split(&report->arena, tasks.items[t], "method");
        double precision = methods.count > 0 ? metric_of(methods.items[0], "aupr") : NAN;
        if (isnan(precision))
            continue;
        if (said++ == 0)
            rn_report_open_finding(report, "Checks", false);
        rn_report_say(report, "%s <b>%.2f</b> for %s (guessing: %.2g)",
                      said == 1 ? "Average precision is" : ";", precision, tasks.items[t].name,
                      metric_of(tasks.items[t], "chance"));
    }
    if (said == 0)
        return;
    rn_report_say(report, ".");
    rn_report_close_finding(report);
}

void rn_report_evaluation(rn_report *report)
{
    rn_view evaluation = rn_report_table(report, "evaluation");
    rn_groups curves = rn_report_split(&report->arena, rn_report_table(report, "curves"), "task");
    rn_groups tasks = rn_report_split(&report->arena, evaluation, "task");
    if (tasks.count + curves.count == 0)
        return;
    rn_report_open_section(report, "checks", "Checks");
    rn_report_put(&report->body, "<p class=\"lead\">How well the models predict what was hidden "
                                 "from them: held-out data, or the true answers where those are "
                                 "known.</p>\n");
    say_tasks(report, tasks);
    for (size_t t = 0; t < rn_min(curves.count, MOST_TASKS); t++)
        draw_task(report, curves.items[t], rn_report_group(tasks, curves.items[t].name));
    rn_report_list(report, evaluation, "All scores", "task method metric value");
    rn_report_list(report, rn_report_table(report, "calibration"),
                   "Stated probability of held-out pairs, and the share that were true", NULL);
    rn_report_close_section(report);
}
