#include "nodes/kalman/selection.h"

#include <string.h>

enum { FEWEST_TIMES = 2 };

static int read_time_courses(rn_kalman_analysis *a, const rn_shelf *shelf, rn_error *error)
{
    int status = rn_study_read(shelf, &a->arena, &a->study, error);
    if (status != RN_OK)
        return status;
    size_t kept = 0, given = a->study.series_count;
    a->control = RN_NONE;
    for (size_t s = 0; s < given; s++) {
        rn_series *series = &a->study.series[s];
        if (!series->times || series->source == RN_SCALE_CATEGORIES || series->sample_count == 0) {
            rn_job_note(a->job, "%s has no activity, as it is not a time course of numbers",
                        series->name);
            continue;
        }
        a->control = series->control ? kept : a->control;
        a->study.series[kept++] = *series;
    }
    a->study.series_count = kept;
    if (kept == 0)
        return rn_fail(error, RN_ERROR_INPUT,
                       "activity needs 1 time course of numbers, and the %zu series hold none",
                       given);
    if (kept == 1 && a->control != RN_NONE)
        return rn_fail(error, RN_ERROR_INPUT,
                       "activity needs 1 series besides the control arm %s, and there are 0",
                       a->study.series[0].name);
    return kept < given ? rn_study_join_genes(&a->study, &a->arena) : RN_OK;
}

static int make_course(void *context, size_t place)
{
    rn_kalman_analysis *a = context;
    if (place == a->control)
        return RN_OK;
    return rn_kalman_course_new(&a->study, place, a->control, &a->course_arenas[place],
                                &a->courses[place]);
}

static size_t count_true(const bool *flags, size_t count)
{
    size_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += flags[i];
    return sum;
}

/* RN_OK if the course can be fitted. Beside a time course, a single time is worth its rows. */
static int check_course(const rn_kalman_course *course, bool accompanied, rn_error *reason)
{
    size_t measured = count_true(course->measured, course->time_count);
    size_t times = measured + count_true(course->reference, course->time_count);
    if (times < FEWEST_TIMES && !(accompanied && measured > 0))
        return rn_fail(reason, RN_ERROR_INPUT,
                       "the series %s has values at %zu time%s, and activity needs at least %d",
                       course->name, times, times == 1 ? "" : "s", FEWEST_TIMES);
    if (measured == 0)
        return rn_fail(reason, RN_ERROR_INPUT,
                       "no gene of the series %s differs from its zero at any time", course->name);
    return RN_OK;
}

static int keep_usable(rn_kalman_analysis *a, rn_error *error)
{
    rn_error reason = {0};
    bool any = false;
    for (size_t place = 0; place < a->study.series_count; place++)
        any |= place != a->control && check_course(&a->courses[place], false, &reason) == RN_OK;
    if (!any)
        return rn_fail(error, RN_ERROR_INPUT, "%s", reason.message);
    for (size_t place = 0; place < a->study.series_count; place++) {
        const rn_kalman_course *course = &a->courses[place];
        if (place == a->control)
            continue;
        if (check_course(course, true, &reason) != RN_OK) {
            rn_job_note(a->job, "%s, so it was left out", reason.message);
            continue;
        }
        if (course->control_drift.count > 0)
            rn_job_note(a->job,
                        "the control arm lacks some times of %s: it was interpolated between its "
                        "own times, and held level beyond them, with wider intervals",
                        course->name);
        a->places[a->count] = place;
        a->courses[a->count++] = *course;
    }
    return RN_OK;
}

/* Moves the series that learning must not see to the end. */
static int hold_out(rn_kalman_analysis *a, const char *name, rn_error *error)
{
    size_t d = 0, last = a->count - 1;
    while (d < a->count && strcmp(a->courses[d].name, name) != 0)
        d++;
    if (d == a->count || a->count < 2)
        return rn_fail(
            error, RN_ERROR_INPUT,
            "holding out %s needs that series and at least 1 more; it is %s the %zu given", name,
            d == a->count ? "not among" : "the only one of", a->count);
    rn_kalman_course course = a->courses[d];
    size_t place = a->places[d];
    memmove(a->courses + d, a->courses + d + 1, (last - d) * sizeof course);
    memmove(a->places + d, a->places + d + 1, (last - d) * sizeof place);
    a->courses[last] = course;
    a->places[last] = place;
    a->learning_count = last;
    return RN_OK;
}

int rn_kalman_select(rn_kalman_analysis *a, const rn_shelf *shelf, rn_error *error)
{
    int status = read_time_courses(a, shelf, error);
    if (status != RN_OK)
        return status;
    size_t count = a->study.series_count;
    a->places = RN_NEW(&a->arena, size_t, count);
    a->courses = RN_NEW(&a->arena, rn_kalman_course, count);
    a->course_arenas = RN_NEW(&a->arena, rn_arena, count);
    status = a->arena.failed ? RN_ERROR_MEMORY : rn_job_parallel(a->job, count, make_course, a);
    if (status == RN_OK)
        status = keep_usable(a, error);
    a->learning_count = a->count;
    if (status == RN_OK && a->settings->hold_out)
        status = hold_out(a, a->settings->hold_out, error);
    return status;
}
