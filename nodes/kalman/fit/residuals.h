/* Least squares at each time on its own: the first look, from which the variances are estimated. */
#ifndef RN_KALMAN_RESIDUALS_H
#define RN_KALMAN_RESIDUALS_H

#include "nodes/kalman/course.h"
#include "nodes/kalman/fit/basis.h"

/* Each matrix has a row for each time. */
typedef struct rn_kalman_residuals {
    size_t time_count;
    double *z;             /* the values, as the modes see them */
    double *levels;        /* of the sets */
    double *values;        /* NaN unless the gene was measured and is in a set */
    double freedom;        /* the share of the degrees of freedom that the fit left */
    double least_variance; /* data without noise must still leave the filter a divisor */
} rn_kalman_residuals;

/* How many leading modes of a rotated basis least squares may use. So that residuals remain however
 * many sets there are, they take at most half of the degrees of freedom. */
size_t rn_kalman_fitted_modes(const rn_kalman_basis *basis);

/* `filled` is from rn_kalman_course_filled. */
int rn_kalman_residuals_new(rn_job *job, const rn_kalman_course *course,
                            const rn_kalman_basis *basis, const double *filled, rn_arena *arena,
                            rn_kalman_residuals *residuals);

/* These two take a basis that is not yet shaped, and give its `outside`.
 *
 * Genes in no set may follow processes that the sets lack, and then say less of an offset. */
int rn_kalman_weigh_outside(rn_job *job, const rn_kalman_course *course,
                            const rn_kalman_basis *basis, const double *filled, double *outside);
/* Lowers it to 0 if the data cannot tell an offset from the processes. If every gene is in exactly
 * two sets, say, an offset would only take away their common activity. */
int rn_kalman_check_offset(rn_job *job, const rn_kalman_basis *basis, double *outside);

/* Some noise is always new, which keeps the equations for missing values well conditioned. */
#define RN_KALMAN_MOST_LASTING 0.98

/* The correlation of two times' residuals, from 0 to that. */
double rn_kalman_lasting(const double *a, const double *b, size_t genes);

#endif
