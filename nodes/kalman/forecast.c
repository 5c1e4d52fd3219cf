#include "nodes/kalman/forecast.h"

#include <math.h>

enum { FEWEST_TIMES = 5, TIMES_PER_HIDDEN = 12, MOST_HIDDEN = 4, MOST_SCORED = 1 << 18 };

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

/* A hidden time, between two that the fit saw. */
typedef struct hidden_time {
    const rn_kalman_analysis *analysis;
    size_t series, time;
    double later; /* the share of the way from the time before to the time after */
} hidden_time;

/* On the straight line between the rows before and after. */
static double between(const hidden_time *h, const double *column, size_t stride)
{
    return (1 - h->later) * column[(h->time - 1) * stride] +
           h->later * column[(h->time + 1) * stride];
}

/* How much of that line to expect in a gene's own residual, which lasts only in part. */
static double lasting_weight(const hidden_time *h)
{
    const rn_kalman_step *steps = h->analysis->fits[h->series].steps;
    const rn_kalman_step *before = &steps[h->time - 1], *after = &steps[h->time + 1];
    double lasting = 0, shrink = 1 - h->later;
    for (const rn_kalman_step *step = steps; step <= before; step++)
        lasting = step->persist * step->persist * lasting + step->renew;
    double shared = after->persist * lasting, next = after->persist * shared + after->renew;
    if (!(shared > 0))
        return 0;
    double correlation = shared / sqrt(lasting * next);
    double with_line = (shrink * sqrt(lasting) * pow(correlation, h->later) +
                        h->later * sqrt(next) * pow(correlation, shrink)) *
                       (shrink * sqrt(lasting) + h->later * sqrt(next));
    return with_line /
           (shrink * shrink * (lasting + before->noise) + 2 * shrink * h->later * shared +
            h->later * h->later * (next + after->noise));
}

/* Every `stride`-th gene that is in a set, and was measured at the three times. */
static void forecast_time(const hidden_time *h, size_t stride, rn_kalman_forecast *forecast)
{
    const rn_kalman_analysis *a = h->analysis;
    const rn_kalman_course *course = &a->courses[h->series];
    const rn_kalman_posterior *posterior = &a->fits[h->series].posterior;
    size_t n = a->listed.set_count, genes = course->gene_count;
    double offset = between(h, posterior->offset, 1), lasting = lasting_weight(h);
    for (size_t g = h->series % stride; g < genes; g += stride) {
        size_t sets = rn_kalman_sets_of(&a->listed, g);
        double observed = course->values[h->time * genes + g];
        double line = between(h, course->values + g, genes);
        double processes = offset, residual = line - offset, averaged = 0;
        if (sets == 0 || isnan(observed + line))
            continue;
        for (size_t i = 0; i < sets; i++) {
            const rn_kalman_link *link = rn_kalman_link_of(&a->listed, g, i);
            processes += link->weight * posterior->state[h->time * n + link->set];
            residual -= link->weight * between(h, posterior->state + link->set, n);
            averaged += link->weight * between(h, a->averages[h->series] + link->set, n);
        }
        size_t at = forecast->count++;
        forecast->observed[at] = observed;
        forecast->predicted[RN_KALMAN_BY_MODEL][at] = processes + lasting * residual;
        forecast->predicted[RN_KALMAN_BY_INTERPOLATION][at] = line;
        forecast->predicted[RN_KALMAN_BY_PROCESSES][at] = processes;
        forecast->predicted[RN_KALMAN_BY_AVERAGING][at] = averaged / (double)sets;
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
    size_t genes = a->listed.gene_count, stride = rn_blocks(rn_max(hidden * genes, 1), MOST_SCORED);
    size_t room = hidden * rn_blocks(genes, stride);
    a->forecast.observed = RN_NEW(&a->arena, double, room);
    for (size_t f = 0; f < RN_KALMAN_FORECASTS; f++)
        a->forecast.predicted[f] = RN_NEW(&a->arena, double, room);
    if (a->arena.failed)
        return RN_ERROR_MEMORY;
    *seen = (rn_kalman_data){courses, a->count};
    int status = rn_kalman_fit_all(a->job, *seen, &a->listed, a->method == RN_KALMAN_PUBLISHED,
                                   RN_KALMAN_ROUGH, a->fits);
    for (size_t d = 0; status == RN_OK && d < a->count; d++) {
        const double *times = courses[d].times;
        for (size_t t = 0; t < courses[d].time_count; t++) {
            if (a->courses[d].measured[t] == courses[d].measured[t])
                continue;
            hidden_time h = {a, d, t, (times[t] - times[t - 1]) / (times[t + 1] - times[t - 1])};
            forecast_time(&h, stride, &a->forecast);
        }
    }
    return status;
}
