/* Least squares at each time on its own: the first look, from which the variances are estimated. */
#ifndef RN_KALMAN_RESIDUALS_H
#define RN_KALMAN_RESIDUALS_H

#include "nodes/kalman/course.h"
#include "nodes/kalman/fit/basis.h"

typedef struct rn_kalman_residuals {
    size_t time_count;
    double *levels;        /* times x sets */
    double *values;        /* times x genes; NaN unless the gene was measured and is in a set */
    double freedom;        /* the share of the degrees of freedom that the fit left */
    double least_variance; /* data without noise must still leave the filter a divisor */
} rn_kalman_residuals;

/* How many of the leading modes least squares may use. So that residuals remain however many sets
 * there are, they take at most half of the degrees of freedom. */
size_t rn_kalman_fitted_modes(const rn_kalman_basis *basis);

/* `filled` is from rn_kalman_course_filled, and z the same in modes. */
int rn_kalman_residuals_new(const rn_kalman_course *course, const rn_kalman_weights *weights,
                            const rn_kalman_basis *basis, const double *filled, const double *z,
                            rn_arena *arena, rn_kalman_residuals *residuals);

/* Some noise is always new, which keeps the equations for missing values well conditioned. */
#define RN_KALMAN_MOST_LASTING 0.98

/* The correlation of two times' residuals, from 0 to that. */
double rn_kalman_lasting(const double *a, const double *b, size_t genes);

#endif
