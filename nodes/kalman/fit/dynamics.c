#include "nodes/kalman/fit/dynamics.h"

#include <math.h>
#include <string.h>

#include "numerics/statistics.h"

/* The first three are logs: the first time's variance, and the drift and the rate of falling back
 * over the median gap. The power is in quarters, so that one stride suits all four. */
enum { START, DRIFT, RATE, POWER, PARAMETERS, PLAIN_PARAMETERS = RATE };

/* Variances are relative to the processes' scales. */
#define LEAST_VARIANCE 0.1
/* Over a whole series, the drift adds at least this many times as much. */
#define LEAST_RENEWALS 3.0
#define LEAST_GAIN 0.05 /* in log likelihood */
static const double LOWEST[PARAMETERS] = {-4, -6, -8, 0};
static const double HIGHEST[PARAMETERS] = {4, 4, 2, 4};

typedef struct search {
    rn_job *job;
    const rn_kalman_course *course;
    size_t modes;
    const double *loading, *z;
    bool plain;
    double median_gap;
    double *state;
    rn_kalman_step *steps;
} search;

/* Where most processes are still, the likeliest variance and drift are 0, which would claim a
 * certainty that the data cannot give. The search must see these floors: else it gets near 0 by
 * falling back at once, and they become white noise, which cannot follow a slow response. */
static void keep_doubt(const rn_kalman_course *course, rn_kalman_step *steps)
{
    double variance = 0;
    double least_drift = LEAST_VARIANCE * fmin(LEAST_RENEWALS / (double)course->time_count, 1);
    for (size_t t = 0; t < course->time_count; t++) {
        variance *= steps[t].carry * steps[t].carry;
        if (!course->reference[t])
            steps[t].drift = fmax(steps[t].drift, fmax(LEAST_VARIANCE - variance, least_drift));
        variance += steps[t].drift;
    }
}

static void set_dynamics(const search *s, const double *parameters)
{
    const double *times = s->course->times;
    double drift = exp(parameters[DRIFT]), rate = exp(parameters[RATE]);
    s->steps[0].drift = s->course->reference[0] ? 0 : exp(parameters[START]);
    for (size_t t = 1; t < s->course->time_count; t++) {
        double gap = pow((times[t] - times[t - 1]) / s->median_gap, parameters[POWER] / 4);
        s->steps[t].carry = s->plain ? 1 : exp(-rate * gap);
        s->steps[t].drift = s->plain ? drift : -drift * expm1(-2 * rate * gap) / (2 * rate);
    }
    if (!s->plain)
        keep_doubt(s->course, s->steps);
}

static double likelihood(const search *s, const double *parameters)
{
    size_t n = s->modes;
    double sum = 0;
    set_dynamics(s, parameters);
    memset(s->state, 0, n * RN_KALMAN_STATE_ROWS * sizeof *s->state);
    for (size_t t = 0; t < s->course->time_count; t++)
        sum += rn_kalman_advance(s->state, n, &s->steps[t], s->loading, s->z + t * n);
    return sum;
}

/* Moves one parameter for as long as that gains more than the data could tell apart. */
static bool climb(const search *s, double *parameters, size_t which, double stride, double *best)
{
    bool moved = false;
    while (!rn_job_cancelled(s->job)) {
        double before = parameters[which], after = before + stride;
        if (!s->plain && (after < LOWEST[which] || after > HIGHEST[which]))
            return moved;
        parameters[which] = after;
        double score = likelihood(s, parameters);
        if (!(score > *best + LEAST_GAIN)) {
            parameters[which] = before;
            return moved;
        }
        *best = score;
        moved = true;
    }
    return false;
}

static void maximize(const search *s)
{
    double parameters[PARAMETERS] = {[START] = 0, [DRIFT] = -1, [RATE] = -2, [POWER] = 2};
    double best = likelihood(s, parameters);
    for (int halvings = 0; halvings < 4; halvings++) {
        double stride = ldexp(1, -halvings);
        for (bool moved = true; moved;) {
            moved = false;
            for (size_t p = 0; p < (s->plain ? PLAIN_PARAMETERS : PARAMETERS); p++)
                moved |= climb(s, parameters, p, stride, &best) ||
                         climb(s, parameters, p, -stride, &best);
        }
    }
    set_dynamics(s, parameters);
}

int rn_kalman_fit_dynamics(rn_job *job, const rn_kalman_course *course, size_t modes,
                           const double *loading, const double *z, bool plain,
                           rn_kalman_step *steps)
{
    rn_arena scratch = {0};
    search s = {job, course, modes, loading, z, plain, 1, NULL, steps};
    s.state = RN_NEW(&scratch, double, modes *RN_KALMAN_STATE_ROWS);
    double *gaps = RN_NEW(&scratch, double, course->time_count);
    int status = scratch.failed ? RN_ERROR_MEMORY : RN_OK;
    if (status == RN_OK) {
        for (size_t t = 1; t < course->time_count; t++)
            gaps[t - 1] = course->times[t] - course->times[t - 1];
        s.median_gap = rn_quantile(gaps, course->time_count - 1, 0.5);
        maximize(&s);
    }
    rn_arena_free(&scratch);
    return rn_job_cancelled(job) ? RN_ERROR_CANCELLED : status;
}
