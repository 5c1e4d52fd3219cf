/* The posterior of one series' activities, given its weights and variances:
 *
 *     y[g, t] = sum over j of W[g, j] x[j, t] + offset[t] + r[g, t] + noise
 *
 * Complete data go through the modes' smoothers once. Missing values are unknowns, whose
 * conditional means are found by conjugate gradients with that smoother as the operator. Smoothing
 * the completed data then gives the exact means. */
#ifndef RN_KALMAN_SMOOTHER_H
#define RN_KALMAN_SMOOTHER_H

#include "nodes/kalman/course.h"
#include "nodes/kalman/fit/basis.h"
#include "nodes/kalman/fit/filter.h"

typedef struct rn_kalman_model {
    const rn_kalman_weights *weights;
    const rn_kalman_basis *basis;
    const double *scales; /* those of the basis */
    const rn_kalman_step *steps;
} rn_kalman_model;

/* Each matrix has a row for each time. */
typedef struct rn_kalman_posterior {
    double *filled; /* the genes' values with the gaps filled in */
    double *state;  /* x */
    double *offset; /* one column */
    double *activity, *sd;
} rn_kalman_posterior;

#define RN_KALMAN_TOLERANCE 1e-11

typedef struct rn_kalman_accuracy {
    double tolerance; /* of the gaps' values, relative to that of straight lines */
    /* An exact sd costs a pass of the smoother for each gap. With more gaps than this, each
     * process's sd is widened for the gaps among its own genes. */
    size_t exact_gaps;
} rn_kalman_accuracy;

/* z (times x modes) for complete values. `totals` is room of the same size. */
void rn_kalman_observe(const rn_kalman_weights *weights, const rn_kalman_basis *basis,
                       const double *values, size_t times, double *totals, double *z);

/* posterior->filled must hold a first guess, as from rn_kalman_course_filled. */
int rn_kalman_smooth(rn_job *job, const rn_kalman_course *course, const rn_kalman_model *model,
                     rn_kalman_accuracy accuracy, rn_arena *arena, rn_kalman_posterior *posterior);

#endif
