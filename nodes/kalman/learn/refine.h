/* The default M step, which keeps every process tied to its genes. */
#ifndef RN_KALMAN_REFINE_H
#define RN_KALMAN_REFINE_H

#include "nodes/kalman/fit/fit.h"

/* Changes weights in place, given fits made with them and q (series x sets). A set learns only from
 * series in which its listed genes clearly move, and only as far as two halves of those series
 * agree on which genes respond more. Weights keep their signs, and each set its mean.
 * `refined` counts the sets that changed. */
int rn_kalman_refine(rn_job *job, rn_kalman_data data, const rn_kalman_fit *fits, const double *q,
                     rn_kalman_weights *weights, size_t *refined);

/* Leaves each gene its `most` largest weights. */
void rn_kalman_limit_processes(rn_kalman_weights *weights, size_t most);

/* Scales each set's weights that are not 0 to the mean size of its listed ones. Weights and
 * activity share a free scale, and this fixes it. */
void rn_kalman_fix_scale(rn_kalman_weights *weights, size_t set);

#endif
