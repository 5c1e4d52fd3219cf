/* Kalman filters and smoothers, side by side, for independent modes (see basis.h). Mode k is seen
 * as
 *
 *     z[t] = loading[k] x[t] + r[t] + N(0, noise)
 *     x[t] = carry x[t-1] + N(0, drift)        the activity
 *     r[t] = persist r[t-1] + N(0, renew)      what the genes do on their own
 *
 * from x = r = 0 before the first step. The smoother is the adjoint one of Bryson and Frazier,
 * which inverts no covariance and so accepts states that are known exactly. */
#ifndef RN_KALMAN_FILTER_H
#define RN_KALMAN_FILTER_H

#include "base/memory.h"

typedef struct rn_kalman_step {
    double carry, drift;
    double persist, renew;
    double noise; /* INFINITY: nothing was measured */
} rn_kalman_step;

/* A state is RN_KALMAN_STATE_ROWS rows with a number for each mode. All 0 is the start. */
enum {
    RN_KALMAN_X,
    RN_KALMAN_R,
    RN_KALMAN_XX,
    RN_KALMAN_XR,
    RN_KALMAN_RR,
    RN_KALMAN_STATE_ROWS,
};

/* Takes the state one step on, and returns the log likelihood of z, less its constant. */
double rn_kalman_advance(double *state, size_t modes, const rn_kalman_step *step,
                         const double *loading, const double *z);

/* Matrices here have a row for each time. */
typedef struct rn_kalman_chain {
    size_t modes, times;
    const rn_kalman_step *steps;
    const double *loading;
    double *state, *records;
} rn_kalman_chain;

/* The caller tests the arena. */
rn_kalman_chain rn_kalman_chain_new(size_t modes, size_t times, const rn_kalman_step *steps,
                                    const double *loading, rn_arena *arena);
/* The means and variances of x given all of z. `more_noise` adds to each z's, and may be NULL, as
 * may `variance`. `mean` may be z. */
void rn_kalman_smooth_modes(const rn_kalman_chain *chain, const double *z, const double *more_noise,
                            double *mean, double *variance);

/* Multiplies each column of values (times x count) by the inverse covariance of r + noise over
 * time. Rows that were not measured become 0. `room` holds count + 2 times numbers. */
void rn_kalman_weigh(const rn_kalman_step *steps, size_t times, double *values, size_t count,
                     double *room);
/* For each time, the variance of r + noise, and the diagonal of that inverse. */
void rn_kalman_noise_levels(const rn_kalman_step *steps, size_t times, double *variance,
                            double *precision);

#endif
