/* Fits series, each on its own, given the weights: the E step and the variances. */
#ifndef RN_KALMAN_FIT_H
#define RN_KALMAN_FIT_H

#include "nodes/kalman/fit/smoother.h"

/* Starts as {0}. */
typedef struct rn_kalman_fit {
    rn_arena arena;
    rn_kalman_step *steps;
    rn_kalman_posterior posterior; /* without `filled`, which is as large as the data */
    double *expected;              /* of each gap, in order */
} rn_kalman_fit;

/* Several series on one list of genes. */
typedef struct rn_kalman_data {
    const rn_kalman_course *courses;
    size_t count;
} rn_kalman_data;

/* Enough to learn from, but not to report. It gives no sd. */
#define RN_KALMAN_ROUGH ((rn_kalman_accuracy){.tolerance = 1e-2})

/* Replaces what the fits held, one for each series. The plain model is the published one.
 * RN_ERROR_INPUT if the values are too large to square. */
int rn_kalman_fit_all(rn_job *job, rn_kalman_data data, const rn_kalman_weights *weights,
                      bool plain, rn_kalman_accuracy accuracy, rn_kalman_fit *fits);
/* The posterior's `filled`. NULL without memory. */
double *rn_kalman_fit_filled(const rn_kalman_fit *fit, const rn_kalman_course *course,
                             rn_arena *arena);
/* Accepts NULL. */
void rn_kalman_fits_free(rn_kalman_fit *fits, size_t count);

#endif
