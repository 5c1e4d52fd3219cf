/* Backward elimination: how few processes explain a series? */
#ifndef RN_KALMAN_ELIMINATE_H
#define RN_KALMAN_ELIMINATE_H

#include "nodes/kalman/fit/fit.h"

/* Starts from the `count` processes in `sets` and drops, one at a time, the one that the others
 * best make up for. Leaves `sets` with the last one dropped first. errors[k], for k from 0 to
 * count, is the mean squared error of the sets' genes when the first k are kept. */
int rn_kalman_eliminate(const rn_kalman_course *course, const rn_kalman_weights *weights,
                        const rn_kalman_fit *smoothed, size_t *sets, size_t count, double *errors);

#endif
