/* What eigenvectors would tell of a basis that is not rotated, measured on made-up samples. The
 * draws are the same in every run. */
#ifndef RN_KALMAN_PROBES_H
#define RN_KALMAN_PROBES_H

#include "nodes/kalman/fit/solver.h"

/* The size of each mode's z if every process had variance 1: its own loading, and its neighbours'.
 */
int rn_kalman_probe_loading(const rn_kalman_basis *basis, double *loading);

/* The posterior variance of each reported activity (see redundancy.h) after one complete sample
 * with noise of variance 1, if a process of scale 1 has the variance `prior`. */
int rn_kalman_probe_sample(rn_job *job, const rn_kalman_basis *basis, const rn_sparse *joined,
                           double prior, double *variance);
/* The same for a series without gaps: times x sets. */
int rn_kalman_probe_series(rn_job *job, const rn_kalman_basis *basis, const rn_sparse *joined,
                           const rn_kalman_step *steps, size_t times, double *variance);

/* As rn_kalman_regress. `freedom` gets the share of the linked genes' noise that stays in their
 * residuals. */
int rn_kalman_probe_regress(rn_job *job, const rn_kalman_basis *basis, rn_kalman_ridge ridge,
                            double *values, size_t rows, double *levels, double *freedom);

#endif
