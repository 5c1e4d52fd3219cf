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

static const char *task_words(const char *task)
{
    static const char *const words[][2] = {{"pairs", "true pairs"},
                                           {"edges", "true edges"},
                                           {"skeleton", "true edges in either direction"},
                                           {"known pairs", "held-out known pairs"},
                                           {"memberships", "held-out set members"}};
    for (size_t i = 0; i < RN_COUNT(words); i++)
        if (strcmp(task, words[i][0]) == 0)
            return words[i][1];
    return task;
}

/* The method that made the run's tables comes first, before its baselines and variants. */
static rn_groups methods_of(rn_arena *arena, rn_view task)
{
    static const char *const own[] = {"runnel", "joined", "kalman", "network"};
    rn_groups methods = rn_report_split(arena, task, "method");
    for (size_t m = 1; m < methods.count; m++) {
        for (size_t i = 0; i < RN_COUNT(own); i++) {
            if (strcmp(methods.items[m].name, own[i]) != 0)
                continue;
            rn_view first = methods.items[0];
            methods.items[0] = methods.items[m];
            methods.items[m] = first;
            return methods;
        }
    }
    return methods;
}

static void draw_task(rn_report *report, rn_view curves, rn_view scores)
{
    const double width = 486, side = 180, legend = 248, line = 17;
    rn_arena *arena = &report->arena;
    rn_buffer *svg = &report->body;
    rn_groups methods = methods_of(arena, curves);
    rn_groups areas = rn_report_split(arena, scores, "method");
    size_t count = rn_min(methods.count, RN_COLOURS);
    rn_range range = rn_report_pad(RN_UNIT_RANGE, 0.015);
    rn_plot roc = {svg, 50, 8, side, side, range, range};
    rn_plot precision = {svg, 50 + width / 2, 8, side, side, range, range};
    const double ends[] = {0, 1}, chance = metric_of(scores, "chance"), level[] = {chance, chance};
    const rn_pen guessing = {RN_FAINT, 1.2, true};

    rn_report_open_figure(report, rn_arena_format(arena, "roc-%s", curves.name),
                          rn_arena_format(arena, "Finding %s", task_words(curves.name)), width,
                          legend + line * (double)count + 6);
    rn_report_axes(&roc, "false positive rate", "recall");
    rn_report_axes(&precision, "recall", "precision");
    rn_report_line(&roc, ends, ends, 2, guessing);
    rn_report_line(&precision, ends, level, 2, guessing);
    for (size_t m = count; m-- > 0;) {
        rn_view curve = rn_report_thin(arena, methods.items[m], CURVE_POINTS);
        rn_view own = rn_report_group(areas, curve.name);
        const double *recall = rn_report_numbers(arena, curve, "recall");
        rn_pen pen = {rn_report_colour(m), 2, false};
        double y = legend + line * (double)m;
        rn_report_line(&roc, rn_report_numbers(arena, curve, "false_positive_rate"), recall,
                       curve.count, pen);
        rn_report_line(&precision, recall, rn_report_numbers(arena, curve, "precision"),
                       curve.count, pen);
        rn_report_key(svg, roc.left, y, curve.name, pen);
        rn_report_put(svg,
                      "<text x=\"%f\" y=\"%f\" font-size=\"11\" text-anchor=\"end\" fill=\"" RN_GREY
                      "\">ROC area %.3f, average precision %.3f</text>",
                      precision.left + side, y, metric_of(own, "auroc"), metric_of(own, "aupr"));
    }
    rn_report_key(svg, roc.left, legend + line * (double)count, "guessing", guessing);
    rn_report_close_figure(report, NULL);
}

/* The evaluator itself tells the terminal how much of a given truth was found. */
static void say_rankings(rn_report *report, rn_groups tasks, bool of_truth)
{
    size_t said = 0, unsaid = report->lines.size;
    for (size_t t = 0; t < rn_min(tasks.count, MOST_TASKS); t++) {
        const char *task = tasks.items[t].name;
        rn_groups methods = methods_of(&report->arena, tasks.items[t]);
        double precision = methods.count > 0 ? metric_of(methods.items[0], "aupr") : NAN;
        if (isnan(precision) || strcmp(task, "skeleton") == 0 ||
            rn_report_is_among(task, "pairs edges") != of_truth)
            continue;
        if (said++ == 0)
            rn_report_open_finding(report, of_truth ? "Truth" : "Held out", false);
        rn_report_say(report, "%s <b>%.2f</b> for %s (guessing: %.2g)",
                      said == 1 ? "Average precision is" : ",", precision, task_words(task),
                      metric_of(tasks.items[t], "chance"));
    }
    if (said == 0)
        return;
    rn_report_say(report, ".");
    rn_report_close_finding(report);
    if (of_truth)
        report->lines.size = unsaid;
}

/* A network that predicts no better than standing still deserves a warning. */
static void say_prediction(rn_report *report, rn_view task)
{
    rn_groups methods = rn_report_split(&report->arena, task, "method");
    double ratio = metric_of(rn_report_group(methods, "network"), "mse") /
                   metric_of(rn_report_group(methods, "last value"), "mse");
    if (!isfinite(ratio))
        return;
    bool better = ratio < 0.99;
    rn_report_open_finding(report, "Prediction", !better);
    rn_report_say(report, "The network predicts held-out time points ");
    if (better)
        rn_report_say(report, "with %.0f%% less squared error than assuming no change.",
                      100 * (1 - ratio));
    else
        rn_report_say(report, "no better than assuming no change, so treat its edges with care.");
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
    say_prediction(report, rn_report_group(tasks, "network time points"));
    say_rankings(report, tasks, false);
    say_rankings(report, tasks, true);
    if (curves.count > 0) {
        rn_report_put(&report->body, "<div class=\"side-by-side\">");
        for (size_t t = 0; t < rn_min(curves.count, MOST_TASKS); t++)
            draw_task(report, curves.items[t], rn_report_group(tasks, curves.items[t].name));
        rn_report_put(&report->body,
                      "</div><p class=\"caption\">ROC curves on the left, and precision against "
                      "recall on the right; higher is better. Going down the ranking, "
                      "<i>recall</i> is the share of true cases found so far, and <i>precision</i> "
                      "the share of calls that are right.</p>\n");
    }
    rn_report_list(report, evaluation, "All scores", "task method metric value");
    rn_report_list(report, rn_report_table(report, "calibration"),
                   "Stated probability of held-out pairs, and the share that were true", NULL);
    rn_report_close_section(report);
}
