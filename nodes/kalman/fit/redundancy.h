/* Sets that repeat one another. The model splits a signal among them, in shares that are mostly
 * noise: each comes out weak, and some with the wrong sign. So a process is reported together with
 * what such sets add to its genes, which is well measured. */
#ifndef RN_KALMAN_REDUNDANCY_H
#define RN_KALMAN_REDUNDANCY_H

#include "nodes/kalman/fit/residuals.h"

/* `joined` (sets x sets) turns the processes' levels into the activities that are reported. Two
 * sets are joined if one is nearly within the other; or if they share more genes than chance would
 * give, unless the residuals, which may be NULL, show that those genes follow the sum of two
 * distinct processes. The basis is that of the weights. */
int rn_kalman_join_redundant(rn_job *job, const rn_kalman_weights *weights,
                             const rn_kalman_basis *basis, const rn_kalman_residuals *residuals,
                             rn_arena *arena, rn_sparse *joined);
/* The identity. */
int rn_kalman_join_none(size_t count, rn_arena *arena, rn_sparse *joined);

#endif
