/* How activity moves from one time to the next. */
#ifndef RN_KALMAN_DYNAMICS_H
#define RN_KALMAN_DYNAMICS_H

#include "nodes/kalman/course.h"
#include "nodes/kalman/fit/filter.h"

/* Given the steps' noise, sets their carry and drift to those under which z is most likely.
 * Activity is a random walk that may fall back towards 0, and a gap counts as its length to a
 * power from 0 to 1, since experimenters sample densely where they expect quick change.
 * The plain walk does not fall back, and counts all gaps as 1. */
int rn_kalman_fit_dynamics(rn_job *job, const rn_kalman_course *course, size_t modes,
                           const double *loading, const double *z, bool plain,
                           rn_kalman_step *steps);

#endif
