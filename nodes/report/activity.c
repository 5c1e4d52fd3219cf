/* The section on process activity, and its findings. */
#include "nodes/report/activity.h"

#include "numerics/order.h"

#include <strings.h>

enum { MOST_SERIES = 40, OVERVIEW_PROCESSES = 24, MOST_PREDICTIONS = 500 };
enum { SAID_SERIES = 3, SAID_PROCESSES = 3, TIMED_PROCESSES = 8 };

static rn_view significant(rn_arena *arena, rn_view processes)
{
    return rn_report_between(arena, processes, "q", 0, nextafter(RN_SIGNIFICANT, 0));
}

/* A time without a unit would be a bare number. */
static const char *at(const rn_report *report)
{
    return *report->unit ? "at" : "at time";
}

static void say_process(rn_report *report, rn_view processes, size_t row)
{
    double peak = rn_report_number(processes, row, "peak");
    double time = rn_report_number(processes, row, "peak_time");
    rn_report_say(report, "<b>%s</b>",
                  rn_report_brief_name(report, rn_report_text(processes, row, "process")));
    if (!isnan(peak + time))
        rn_report_say(report, " (%s %.2g %s %.6g%s)", peak < 0 ? "down" : "up", fabs(peak),
                      at(report), time, report->unit);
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
    /* In a small panel nothing may stand out, as there are no still genes to compare with. An onset
     * means that the peak's interval is clear of 0. */
    if (moving == 0 && !isnan(rn_report_number(course->ranked, 0, "onset"))) {
        rn_report_say(report, ". The clearest change is ");
        say_process(report, course->ranked, 0);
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
            rn_report_say(report, "%s %s <b>%.6g%s</b> (",
                          i == 0        ? ""
                          : time < last ? "),"
                                        : ") and",
                          at(report), time, report->unit);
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
    if (moving == 0)
        rn_report_say(report, "In none of the %zu series does a process", count);
    else if (moving == count)
        rn_report_say(report, "In all %zu series, some processes", count);
    else
        rn_report_say(report, "In %zu of %zu series, some processes", moving, count);
    rn_report_say(report, " move more than random genes do (q below 0.05)");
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

/* Against the first time alone, whatever happens without the treatment passes for its effect. */
static const char *unused_control(rn_report *report, rn_groups series)
{
    static const char *const names[] = {"control", "ctrl",      "ctr",     "ctl", "mock",
                                        "sham",    "untreated", "vehicle", "dmso"};
    rn_view design = rn_report_table(report, "design");
    if (series.count < 2 || rn_report_between(&report->arena, design, "control", 1, 1).count > 0)
        return NULL;
    for (size_t s = 0; s < series.count; s++)
        for (size_t i = 0; i < RN_COUNT(names); i++)
            if (strcasecmp(series.items[s].name, names[i]) == 0)
                return series.items[s].name;
    return NULL;
}

static void say_comparison(rn_report *report, const char *comparison, const char *control)
{
    rn_report_open_finding(report, "Comparison", control != NULL);
    rn_report_say(report, "Activity is %s.", comparison);
    if (control)
        rn_report_say(
            report,
            " To compare the others with <b>%s</b> at each time, give <code>--control %s</code>.",
            control, control);
    rn_report_close_finding(report);
    rn_report_put(&report->body,
                  "<p class=\"lead\">A process is a set of genes, and its activity is the "
                  "movement that they share. Here it is <b>%s</b>.</p>\n",
                  comparison);
}

/* The series that are drawn, with their curves and genes. */
typedef struct gallery {
    rn_course courses[MOST_SERIES];
    size_t count, opened;
} gallery;

/* Those in which most processes move, in the table's order. The first of them is opened. */
static gallery choose_courses(rn_report *report, const rn_course *courses, size_t count)
{
    rn_arena *arena = &report->arena;
    rn_groups curves = rn_report_split(arena, rn_report_table(report, "activity"), "series");
    rn_groups drivers = rn_report_split(arena, rn_report_table(report, "drivers"), "series");
    double *moving = RN_NEW(arena, double, count);
    size_t *order = RN_NEW(arena, size_t, count);
    bool *chosen = RN_NEW(arena, bool, count);
    gallery shown = {0};
    if (arena->failed)
        return shown;
    for (size_t s = 0; s < count; s++)
        moving[s] = (double)courses[s].moving.count;
    rn_order_falling(moving, count, order);
    for (size_t i = 0; i < rn_min(count, MOST_SERIES); i++)
        chosen[order[i]] = true;
    for (size_t s = 0; s < count; s++) {
        if (!chosen[s])
            continue;
        if (s == order[0])
            shown.opened = shown.count;
        rn_course *course = &shown.courses[shown.count++];
        *course = courses[s];
        course->curves = rn_report_group(curves, course->series);
        course->drivers = rn_report_group(drivers, course->series);
    }
    return shown;
}

static void put_course(rn_report *piece, const void *context, size_t index)
{
    const gallery *shown = context;
    rn_report_put(&piece->body, "<div class=\"choice\"%s>\n",
                  index == shown->opened ? "" : " hidden");
    rn_report_course(piece, &shown->courses[index]);
    rn_report_put(&piece->body, "</div>\n");
}

static void put_courses(rn_report *report, const gallery *shown)
{
    rn_buffer *out = &report->body;
    rn_report_put(out, "<div class=\"chooser\" data-name=\"series\">");
    if (shown->count > 1) {
        rn_report_put(out, "<label class=\"controls\">Show the series <select>");
        for (size_t s = 0; s < shown->count; s++)
            rn_report_put(out, "<option%s>%s</option>", s == shown->opened ? " selected" : "",
                          shown->courses[s].series);
        rn_report_put(out, "</select></label>");
    }
    rn_report_pieces(report, shown->count, put_course, shown);
    rn_report_put(out, "</div>\n");
}

void rn_report_activity(rn_report *report)
{
    rn_arena *arena = &report->arena;
    rn_view processes = rn_report_table(report, "processes");
    rn_groups series = rn_report_split(arena, processes, "series");
    rn_course *courses = RN_NEW(arena, rn_course, series.count);
    if (!courses || series.count == 0)
        return;
    rn_report_find_prefix(report, processes);
    for (size_t s = 0; s < series.count; s++) {
        rn_view ranked = rn_report_sort(arena, series.items[s], "rank", RN_RISING);
        courses[s] = (rn_course){
            .series = series.items[s].name, .ranked = ranked, .moving = significant(arena, ranked)};
    }
    const gallery shown = choose_courses(report, courses, series.count);

    rn_report_open_section(report, "processes", "Processes");
    const char *comparison = rn_value_text(rn_report_fact(report, "comparison"));
    if (comparison)
        say_comparison(report, comparison, unused_control(report, series));
    if (shown.count < series.count)
        rn_report_put(&report->body,
                      "<p class=\"lead\">The plots show the %zu of the %zu series in which most "
                      "processes move. The tables hold them all.</p>\n",
                      shown.count, series.count);
    if (series.count > SAID_SERIES) {
        rn_groups best = widespread(arena, processes);
        say_many(report, best, courses, series.count);
        rn_report_overview(report, best, shown.courses, shown.count);
    } else {
        for (size_t s = 0; s < series.count; s++)
            say_course(report, &courses[s]);
        if (series.count == 1)
            say_timing(report, courses);
    }
    put_courses(report, &shown);
    rn_report_list(report, rn_report_sort(arena, processes, "rank", RN_RISING),
                   "Processes, best ranked first",
                   "series process rank q direction onset peak_time peak genes");
    rn_view predictions = rn_report_table(report, "predictions");
    rn_report_list(report, rn_report_best(arena, predictions, "probability", MOST_PREDICTIONS),
                   "Genes that behave like a process, but that its set does not list",
                   "gene process probability");
    rn_report_close_section(report);
}
