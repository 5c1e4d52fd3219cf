/* The variances of one series, all estimated from its own data. */
#ifndef RN_KALMAN_VARIANCES_H
#define RN_KALMAN_VARIANCES_H

#include "nodes/kalman/basis.h"
#include "nodes/kalman/course.h"
#include "nodes/kalman/filter.h"

/* The size of each process's movement, a priori. One size for all would flatten the few processes
 * that respond, and widen the intervals of the many that do not. NULL without memory. */
double *rn_kalman_scales(const rn_kalman_course *course, const rn_kalman_weights *weights,
                         rn_arena *arena);

/* Fills in a step for each time: the noise from the genes' residuals, and the dynamics by maximum
 * likelihood. `filled` is from rn_kalman_course_filled, and z the same in modes. The plain model
 * is the published one: white noise of one variance, and a random walk in equal steps. */
int rn_kalman_steps(const rn_kalman_course *course, const rn_kalman_weights *weights,
                    const rn_kalman_basis *basis, const double *filled, const double *z, bool plain,
                    rn_kalman_step *steps);

/* Widens sd (times x sets) for processes whose genes differ between replicates together. */
int rn_kalman_add_replicate_variance(const rn_kalman_course *course,
                                     const rn_kalman_weights *weights, double *sd);

#endif
