/* Do a set's listed genes move together more than random genes do? The test uses nothing that was
 * fitted, so it holds whatever was learned, and no set's answer depends on another's genes. */
#ifndef RN_KALMAN_SIGNIFICANCE_H
#define RN_KALMAN_SIGNIFICANCE_H

#include "nodes/kalman/course.h"
#include "nodes/kalman/weights.h"

/* A p and a q for each set. q is Benjamini and Yekutieli's, which allows for overlapping sets. */
int rn_kalman_test_sets(const rn_kalman_course *course, const rn_kalman_weights *listed, double *p,
                        double *q);

/* P(sum of variances[i] x chi-square(1) > value), by the saddlepoint of Lugannani and Rice. The
 * variances rise. */
double rn_kalman_quadratic_tail(const double *variances, size_t count, double value);

#endif
