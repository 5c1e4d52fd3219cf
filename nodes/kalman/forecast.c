#include "nodes/kalman/forecast.h"

#include <math.h>

enum { FEWEST_TIMES = 5, TIMES_PER_HIDDEN = 12, MOST_HIDDEN = 4 };

/* Hides times whose two neighbours were measured, spread evenly. Returns how many. */
static size_t hide_times(rn_kalman_course *course)
{
    size_t times = course->time_count, hidden = 0;
    size_t wanted =
        times < FEWEST_TIMES ? 0 : rn_min(rn_blocks(times, TIMES_PER_HIDDEN), MOST_HIDDEN);
    for (size_t i = 1; i <= wanted; i++) {
        bool *at = course->measured + i * times / (wanted + 1);
        if (at[-1] && at[0] && at[1]) {
            at[0] = false;
            hidden++;
        }
    }
    return hidden;
}

/* The smoother expects a gene to follow the sum of its processes. Averaging expects the mean of
 * its sets' averages, on a straight line between the times before and after. */
static void forecast_time(rn_kalman_analysis *a, size_t d, size_t t)
{
    const rn_kalman_course *course = &a->courses[d];
    const rn_kalman_posterior *posterior = &a->fits[d].posterior;
    const double *times = course->times;
    size_t n = a->listed.set_count;
    double later = (times[t] - times[t - 1]) / (times[t + 1] - times[t - 1]);
    double offset = (1 - later) * posterior->offset[t - 1] + later * posterior->offset[t + 1];
    for (size_t g = 0; g < course->gene_count; g++) {
        size_t sets = rn_kalman_sets_of(&a->listed, g);
        double observed = course->values[t * course->gene_count + g], smoothed = offset,
               averaged = 0;
        if (sets == 0 || isnan(observed))
            continue;
        for (size_t i = 0; i < sets; i++) {
            const rn_kalman_link *link = rn_kalman_link_of(&a->listed, g, i);
            const double *average = a->averages[d] + (t - 1) * n + link->set;
            smoothed += link->weight * posterior->state[t * n + link->set];
            averaged += link->weight * ((1 - later) * average[0] + later * average[2 * n]);
        }
        a->forecast.observed[a->forecast.count] = observed;
        a->forecast.smoothed[a->forecast.count] = smoothed;
        a->forecast.averaged[a->forecast.count++] = averaged / (double)sets;
    }
}

int rn_kalman_fit_hidden(rn_kalman_analysis *a, rn_kalman_data *seen)
{
    rn_kalman_course *courses = RN_COPY(&a->arena, rn_kalman_course, a->courses, a->count);
    size_t hidden = 0;
    for (size_t d = 0; !a->arena.failed && d < a->count; d++) {
        courses[d].measured = RN_COPY(&a->arena, bool, courses[d].measured, courses[d].time_count);
        hidden += courses[d].measured ? hide_times(&courses[d]) : 0;
    }
    size_t room = hidden * rn_min(a->listed.count, a->listed.gene_count);
    a->forecast.observed = RN_NEW(&a->arena, double, room);
    a->forecast.smoothed = RN_NEW(&a->arena, double, room);
    a->forecast.averaged = RN_NEW(&a->arena, double, room);
    if (a->arena.failed)
        return RN_ERROR_MEMORY;
    *seen = (rn_kalman_data){courses, a->count};
    int status = rn_kalman_fit_all(a->job, *seen, &a->listed, a->method == RN_KALMAN_PUBLISHED,
                                   RN_KALMAN_ROUGH, a->fits);
    for (size_t d = 0; status == RN_OK && d < a->count; d++)
        for (size_t t = 0; t < courses[d].time_count; t++)
            if (a->courses[d].measured[t] && !courses[d].measured[t])
                forecast_time(a, d, t);
    return status;
}
