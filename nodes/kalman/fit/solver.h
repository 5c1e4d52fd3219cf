/* The posterior means of one series' processes, given its weights and variances:
 *
 *     y[g, t] = sum over j of W[g, j] x[j, t] + offset[t] + r[g, t] + noise
 *
 * The modes' smoothers give them at once if the basis is rotated and no value is missing. Otherwise
 * they come close, and so precondition conjugate gradients, of which a step costs nnz(W) x times.
 */
#ifndef RN_KALMAN_SOLVER_H
#define RN_KALMAN_SOLVER_H

#include "nodes/kalman/fit/gaps.h"
#include "runnel_node.h"

typedef struct rn_kalman_solution {
    double *state;  /* x: times x sets */
    double *offset; /* for each time */
} rn_kalman_solution;

/* `gaps` are those of the values, and bring the steps. The tolerance is in posterior standard
 * deviations. If `filled` (times x genes) is not NULL, its gaps get their expected values. */
int rn_kalman_solve(rn_job *job, const rn_kalman_basis *basis, const rn_kalman_gaps *gaps,
                    const double *values, double tolerance, rn_kalman_solution solution,
                    double *filled);

/* Ridge regression: the same model for rows that have nothing to do with one another. */
typedef struct rn_kalman_ridge {
    double prior, noise; /* the variances of a process of scale 1, and of a gene */
    double tolerance;
} rn_kalman_ridge;

/* Leaves the residuals in `values` (rows x genes), where NaN is missing. Allocates the solution. */
int rn_kalman_regress(rn_job *job, const rn_kalman_basis *basis, rn_kalman_ridge ridge,
                      double *values, size_t rows, rn_arena *arena, rn_kalman_solution *solution);

#endif
