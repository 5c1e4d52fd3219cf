#include "nodes/kalman/fit/filter.h"

#include <string.h>

#include "numerics/vectorize.h"

/* What the smoother needs from each step of the filter, as rows. */
enum { PRIOR_X, PRIOR_XX, PRIOR_XR, GAIN_X, GAIN_R, PRECISION, PULL, RECORD_ROWS };

typedef struct update {
    double prior_x, prior_xx, prior_xr, gain_x, gain_r, precision, innovation;
} update;

RN_INLINE update advance_mode(double *state, size_t n, size_t k, rn_kalman_step step, double h,
                              double z, double noise)
{
    double x = step.carry * state[RN_KALMAN_X * n + k];
    double r = step.persist * state[RN_KALMAN_R * n + k];
    double xx = step.carry * step.carry * state[RN_KALMAN_XX * n + k] + step.drift;
    double xr = step.carry * step.persist * state[RN_KALMAN_XR * n + k];
    double rr = step.persist * step.persist * state[RN_KALMAN_RR * n + k] + step.renew;
    double with_x = h * xx + xr, with_r = h * xr + rr;
    double precision = 1 / (h * with_x + with_r + noise);
    double gain_x = with_x * precision, gain_r = with_r * precision;
    double innovation = z - h * x - r;
    state[RN_KALMAN_X * n + k] = x + gain_x * innovation;
    state[RN_KALMAN_R * n + k] = r + gain_r * innovation;
    state[RN_KALMAN_XX * n + k] = xx - gain_x * with_x;
    state[RN_KALMAN_XR * n + k] = xr - gain_x * with_r;
    state[RN_KALMAN_RR * n + k] = rr - gain_r * with_r;
    return (update){x, xx, xr, gain_x, gain_r, precision, innovation};
}

RN_VECTORIZED static double advance(double *state, size_t n, rn_kalman_step step,
                                    const double *loading, const double *z)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < n; k++) {
        update u = advance_mode(state, n, k, step, loading[k], z[k], step.noise);
        sum += log(u.precision) - u.innovation * u.innovation * u.precision;
    }
    return isinf(step.noise) ? 0 : sum / 2;
}

double rn_kalman_advance(double *state, size_t modes, const rn_kalman_step *step,
                         const double *loading, const double *z)
{
    return advance(state, modes, *step, loading, z);
}

rn_kalman_chain rn_kalman_chain_new(size_t modes, size_t times, const rn_kalman_step *steps,
                                    const double *loading, rn_arena *arena)
{
    return (rn_kalman_chain){modes,
                             times,
                             steps,
                             loading,
                             RN_NEW(arena, double, modes *RN_KALMAN_STATE_ROWS),
                             RN_NEW(arena, double, times *modes *RECORD_ROWS)};
}

RN_VECTORIZED static void filter_forward(const rn_kalman_chain *chain, const double *z,
                                         const double *more_noise)
{
    size_t n = chain->modes;
    double *state = chain->state;
    const double *loading = chain->loading;
    for (size_t t = 0; t < chain->times; t++) {
        rn_kalman_step step = chain->steps[t];
        double *record = chain->records + t * n * RECORD_ROWS;
        double *noise = record + PRECISION * n;
        for (size_t k = 0; k < n; k++)
            noise[k] = step.noise + (more_noise ? more_noise[t * n + k] : 0);
#pragma omp simd
        for (size_t k = 0; k < n; k++) {
            update u = advance_mode(state, n, k, step, loading[k], z[t * n + k], noise[k]);
            record[PRIOR_X * n + k] = u.prior_x;
            record[PRIOR_XX * n + k] = u.prior_xx;
            record[PRIOR_XR * n + k] = u.prior_xr;
            record[GAIN_X * n + k] = u.gain_x;
            record[GAIN_R * n + k] = u.gain_r;
            record[PRECISION * n + k] = u.precision;
            record[PULL * n + k] = u.innovation * u.precision;
        }
    }
}

RN_VECTORIZED static void smooth_means(const rn_kalman_chain *chain, double *mean)
{
    size_t n = chain->modes;
    double *on_x = chain->state + RN_KALMAN_X * n, *on_r = chain->state + RN_KALMAN_R * n;
    const double *loading = chain->loading;
    for (size_t t = chain->times; t-- > 0;) {
        rn_kalman_step step = chain->steps[t];
        const double *record = chain->records + t * n * RECORD_ROWS;
#pragma omp simd
        for (size_t k = 0; k < n; k++) {
            double pull = record[PULL * n + k] - record[GAIN_X * n + k] * on_x[k] -
                          record[GAIN_R * n + k] * on_r[k];
            double x = on_x[k] + loading[k] * pull, r = on_r[k] + pull;
            mean[t * n + k] = record[PRIOR_X * n + k] + record[PRIOR_XX * n + k] * x +
                              record[PRIOR_XR * n + k] * r;
            on_x[k] = step.carry * x;
            on_r[k] = step.persist * r;
        }
    }
}

static void smooth_variances(const rn_kalman_chain *chain, double *variance)
{
    size_t n = chain->modes;
    double *on_xx = chain->state + RN_KALMAN_XX * n, *on_xr = chain->state + RN_KALMAN_XR * n;
    double *on_rr = chain->state + RN_KALMAN_RR * n;
    for (size_t t = chain->times; t-- > 0;) {
        rn_kalman_step step = chain->steps[t];
        const double *record = chain->records + t * n * RECORD_ROWS;
        for (size_t k = 0; k < n; k++) {
            double h = chain->loading[k];
            double gain_x = record[GAIN_X * n + k], gain_r = record[GAIN_R * n + k];
            double via_x = on_xx[k] * gain_x + on_xr[k] * gain_r;
            double via_r = on_xr[k] * gain_x + on_rr[k] * gain_r;
            double direct = record[PRECISION * n + k] + gain_x * via_x + gain_r * via_r;
            double xx = on_xx[k] - 2 * h * via_x + h * h * direct;
            double xr = on_xr[k] - h * via_r - via_x + h * direct;
            double rr = on_rr[k] - 2 * via_r + direct;
            double a = record[PRIOR_XX * n + k], b = record[PRIOR_XR * n + k];
            variance[t * n + k] = fmax(a - (a * a * xx + 2 * a * b * xr + b * b * rr), 0);
            on_xx[k] = step.carry * step.carry * xx;
            on_xr[k] = step.carry * step.persist * xr;
            on_rr[k] = step.persist * step.persist * rr;
        }
    }
}

void rn_kalman_smooth_modes(const rn_kalman_chain *chain, const double *z, const double *more_noise,
                            double *mean, double *variance)
{
    size_t state_size = chain->modes * RN_KALMAN_STATE_ROWS * sizeof(double);
    memset(chain->state, 0, state_size);
    filter_forward(chain, z, more_noise);
    memset(chain->state, 0, state_size);
    smooth_means(chain, mean);
    if (variance)
        smooth_variances(chain, variance);
}

/* The filter of r alone, whose gains are the same for every gene. */
static void find_gains(const rn_kalman_step *steps, size_t times, double *gain, double *precision)
{
    double variance = 0;
    for (size_t t = 0; t < times; t++) {
        variance = steps[t].persist * steps[t].persist * variance + steps[t].renew;
        precision[t] = 1 / (variance + steps[t].noise);
        gain[t] = variance * precision[t];
        variance *= 1 - gain[t];
    }
}

RN_VECTORIZED static void weigh(const rn_kalman_step *steps, size_t times, const double *gains,
                                const double *precisions, double *values, size_t count,
                                double *carried)
{
    memset(carried, 0, count * sizeof *carried);
    for (size_t t = 0; t < times; t++) {
        double persist = steps[t].persist, gain = gains[t], precision = precisions[t];
        double *row = values + t * count;
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            double innovation = row[i] - persist * carried[i];
            carried[i] = persist * carried[i] + gain * innovation;
            row[i] = innovation * precision;
        }
    }
    memset(carried, 0, count * sizeof *carried);
    for (size_t t = times; t-- > 0;) {
        double persist = steps[t].persist, gain = gains[t];
        double *row = values + t * count;
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            row[i] -= gain * carried[i];
            carried[i] = persist * (carried[i] + row[i]);
        }
    }
}

void rn_kalman_weigh(const rn_kalman_step *steps, size_t times, double *values, size_t count,
                     double *room)
{
    find_gains(steps, times, room, room + times);
    weigh(steps, times, room, room + times, values, count, room + 2 * times);
}

void rn_kalman_noise_levels(const rn_kalman_step *steps, size_t times, double *variance,
                            double *precision)
{
    double *gain = variance, later = 0, lasting = 0;
    find_gains(steps, times, gain, precision);
    for (size_t t = times; t-- > 0;) {
        double total = precision[t] + (1 - gain[t]) * (1 - gain[t]) * later;
        precision[t] += gain[t] * gain[t] * later;
        later = steps[t].persist * steps[t].persist * total;
    }
    for (size_t t = 0; t < times; t++) {
        lasting = steps[t].persist * steps[t].persist * lasting + steps[t].renew;
        variance[t] = lasting + steps[t].noise;
    }
}
