/* The section on process activity, and its findings. */
#include "nodes/report/activity.h"

#include "numerics/statistics.h"

enum { MOST_SERIES = 40, OVERVIEW_PROCESSES = 24, MOST_PREDICTIONS = 500 };
enum { SAID_SERIES = 3, SAID_PROCESSES = 3, TIMED_PROCESSES = 8 };

static rn_view significant(rn_arena *arena, rn_view processes)
{
    return rn_report_between(arena, processes, "q", 0, nextafter(RN_SIGNIFICANT, 0));
}

static void say_process(rn_report *report, rn_view processes, size_t row)
{
    double peak = rn_report_number(processes, row, "peak");
    double time = rn_report_number(processes, row, "peak_time");
    rn_report_say(report, "<b>%s</b>",
                  rn_report_brief_name(report, rn_report_text(processes, row, "process")));
    if (!isnan(peak + time))
        rn_report_say(report, " (%s %.2g at %.6g%s)", peak < 0 ? "down" : "up", fabs(peak), time,
                      report->unit);
}

static void say_course(rn_report *report, const rn_course *course)
{
    size_t moving = course->moving.count;
    rn_report_open_finding(report, "Processes", false);
    rn_report_say(report, "In <b>%s</b>, ", course->series);
    if (moving == 0)
        rn_report_say(report, "no process moves");
    else
        rn_report_say(report, "%zu of %zu processes move%s", moving, course->ranked.count,
                      moving == 1 ? "s" : "");
    rn_report_say(report, " more than random genes do (q below 0.05)%s",
                  moving > SAID_PROCESSES ? ", led by "
                  : moving > 0            ? ": "
                                          : "");
    rn_view said = rn_report_head(course->moving, SAID_PROCESSES);
    for (size_t i = 0; i < said.count; i++) {
        rn_report_say(report, "%s", i == 0 ? "" : i + 1 < said.count ? ", " : " and ");
        say_process(report, said, i);
    }
    rn_report_say(report, ".");
    rn_report_close_finding(report);
}

static void say_timing(rn_report *report, const rn_course *course)
{
    rn_view leading = rn_report_head(course->moving, TIMED_PROCESSES);
    leading = rn_report_between(&report->arena, leading, "peak_time", -INFINITY, INFINITY);
    leading = rn_report_sort(&report->arena, leading, "peak_time", RN_RISING);
    double last = rn_report_number(leading, leading.count - 1, "peak_time"), before = NAN;
    if (!(last > rn_report_number(leading, 0, "peak_time")))
        return;
    rn_report_open_finding(report, "Timing", false);
    rn_report_say(report, "The leading processes in %s peak", course->series);
    for (size_t i = 0; i < leading.count; i++) {
        double time = rn_report_number(leading, i, "peak_time");
        if (time != before)
            rn_report_say(report, "%s at <b>%.6g%s</b> (",
                          i == 0        ? ""
                          : time < last ? "),"
                                        : ") and",
                          time, report->unit);
        rn_report_say(report, "%s%s", time == before ? ", " : "",
                      rn_report_brief_name(report, rn_report_text(leading, i, "process")));
        before = time;
    }
    rn_report_say(report, ").");
    rn_report_close_finding(report);
}

/* The processes that lead in most series come first. */
static rn_groups widespread(rn_arena *arena, rn_view processes)
{
    rn_groups all = rn_report_split(arena, processes, "process");
    double *scores = RN_NEW(arena, double, all.count);
    size_t *order = RN_NEW(arena, size_t, all.count);
    rn_groups best = {RN_NEW(arena, rn_view, OVERVIEW_PROCESSES),
                      rn_min(all.count, OVERVIEW_PROCESSES)};
    if (arena->failed)
        return (rn_groups){0};
    for (size_t p = 0; p < all.count; p++) {
        for (size_t i = 0; i < all.items[p].count; i++) {
            bool sure = rn_report_number(all.items[p], i, "q") < RN_SIGNIFICANT;
            scores[p] += (sure ? 1 : 0.01) / fmax(rn_report_number(all.items[p], i, "rank"), 1);
        }
    }
    rn_order_falling(scores, all.count, order);
    for (size_t p = 0; p < best.count; p++)
        best.items[p] = all.items[order[p]];
    return best;
}

static void say_many(rn_report *report, rn_groups best, const rn_course *courses, size_t count)
{
    size_t moving = 0;
    for (size_t s = 0; s < count; s++)
        moving += courses[s].moving.count > 0;
    rn_report_open_finding(report, "Processes", false);
    rn_report_say(
        report,
        "In %zu of %zu series, some processes move more than random genes do (q below 0.05)",
        moving, count);
    for (size_t p = 0; p < rn_min(best.count, SAID_PROCESSES); p++) {
        rn_view sure = significant(&report->arena, best.items[p]);
        size_t down = rn_report_between(&report->arena, sure, "peak", -INFINITY, 0).count;
        if (sure.count == 0)
            break;
        rn_report_say(report, "%s <b>%s</b> is ", p == 0 ? ":" : ";",
                      rn_report_brief_name(report, best.items[p].name));
        if (down > 0 && down < sure.count)
            rn_report_say(report, "up in %zu series and down in %zu", sure.count - down, down);
        else
            rn_report_say(report, "%s in %zu series", down ? "down" : "up", sure.count);
    }
    rn_report_say(report, ".");
    rn_report_close_finding(report);
}

static void put_courses(rn_report *report, const rn_course *courses, size_t count)
{
    rn_buffer *out = &report->body;
    size_t shown = rn_min(count, MOST_SERIES), first = 0;
    for (size_t s = 0; s < shown; s++)
        if (courses[s].moving.count > courses[first].moving.count)
            first = s;
    rn_report_put(out, "<div class=\"chooser\" data-name=\"series\">");
    if (count > 1) {
        rn_report_put(out, "<label class=\"controls\">Show the series <select>");
        for (size_t s = 0; s < shown; s++)
            rn_report_put(out, "<option%s>%s</option>", s == first ? " selected" : "",
                          courses[s].series);
        rn_report_put(out, "</select></label>");
    }
    if (shown < count)
        rn_report_put(out,
                      "<p>The first %zu of %zu series are drawn. The tables hold them all.</p>",
                      shown, count);
    for (size_t s = 0; s < shown; s++) {
        rn_report_put(out, "<div class=\"choice\"%s>\n", s == first ? "" : " hidden");
        rn_report_course(report, &courses[s]);
        rn_report_put(out, "</div>\n");
    }
    rn_report_put(out, "</div>\n");
}

void rn_report_activity(rn_report *report)
{
    rn_arena *arena = &report->arena;
    rn_view processes = rn_report_table(report, "processes");
    rn_groups curves = rn_report_split(arena, rn_report_table(report, "activity"), "series");
    rn_groups drivers = rn_report_split(arena, rn_report_table(report, "drivers"), "series");
    rn_groups series = rn_report_split(arena, processes, "series");
    rn_course *courses = RN_NEW(arena, rn_course, series.count);
    if (!courses || series.count == 0)
        return;
    for (size_t s = 0; s < series.count; s++) {
        const char *name = series.items[s].name;
        rn_view ranked = rn_report_sort(arena, series.items[s], "rank", RN_RISING);
        courses[s] = (rn_course){name, ranked, significant(arena, ranked),
                                 rn_report_group(curves, name), rn_report_group(drivers, name)};
    }

    rn_report_open_section(report, "processes", "Processes");
    const char *comparison = rn_value_text(rn_report_fact(report, "comparison"));
    if (comparison) {
        rn_report_open_finding(report, "Comparison", false);
        rn_report_say(report, "Activity is %s.", comparison);
        rn_report_close_finding(report);
        rn_report_put(&report->body,
                      "<p class=\"lead\">A process is a set of genes, and its activity is the "
                      "movement that they share. Here it is <b>%s</b>.</p>\n",
                      comparison);
    }
    if (series.count > SAID_SERIES) {
        rn_groups best = widespread(arena, processes);
        say_many(report, best, courses, series.count);
        rn_report_overview(report, best, courses, rn_min(series.count, MOST_SERIES));
    } else {
        for (size_t s = 0; s < series.count; s++)
            say_course(report, &courses[s]);
        if (series.count == 1)
            say_timing(report, courses);
    }
    put_courses(report, courses, series.count);
    rn_report_list(report, rn_report_sort(arena, processes, "rank", RN_RISING), "All processes",
                   "series process rank q direction onset peak_time peak genes");
    rn_view predictions = rn_report_table(report, "predictions");
    rn_report_list(report, rn_report_best(arena, predictions, "probability", MOST_PREDICTIONS),
                   "Genes that behave like a process, but that its set does not list",
                   "gene process probability");
    rn_report_close_section(report);
}
