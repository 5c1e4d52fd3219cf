/* The variances of one series, all estimated from its own data. */
#ifndef RN_KALMAN_VARIANCES_H
#define RN_KALMAN_VARIANCES_H

#include "nodes/kalman/fit/residuals.h"
#include "nodes/kalman/fit/smoother.h"

/* The size of each process's movement, a priori. One size for all would flatten the few processes
 * that respond, and widen the intervals of the many that do not. NULL without memory. */
double *rn_kalman_scales(const rn_kalman_course *course, const rn_kalman_weights *weights,
                         rn_arena *arena);

/* Fills in the noise of a step for each time. Plain noise is white, and of one variance. */
int rn_kalman_noise_steps(const rn_kalman_course *course, const rn_kalman_residuals *residuals,
                          bool plain, rn_kalman_step *steps);

/* Widens the posterior's sd by how far the prior pulled each activity towards 0. The posterior's
 * own holds over all processes together, but is too narrow for the few that move. */
int rn_kalman_add_shrinkage(const rn_kalman_model *model, const rn_kalman_residuals *residuals,
                            rn_kalman_posterior *posterior);
/* Widens sd (times x sets) where a process's genes clearly scatter more than other genes, as they
 * do when only some of them respond. */
void rn_kalman_add_scatter(const rn_kalman_weights *weights, const rn_kalman_residuals *residuals,
                           double *sd);
/* Widens the posterior's sd by the share of each activity that the offset may have taken, if genes
 * that the set does not list follow it too. */
void rn_kalman_add_unlisted(const rn_kalman_course *course, const rn_kalman_weights *weights,
                            const rn_kalman_model *model, rn_kalman_posterior *posterior);
/* Widens sd by what the doubt's rows show of each set, beyond their genes' own noise. */
int rn_kalman_add_doubt(const rn_kalman_doubt *doubt, size_t times,
                        const rn_kalman_weights *weights, double *sd);

#endif
