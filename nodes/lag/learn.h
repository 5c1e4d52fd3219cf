/* Fits the model of the curves to pairs, by coordinate ascent on the exact likelihood. */
#ifndef RN_LAG_LEARN_H
#define RN_LAG_LEARN_H

#include "nodes/lag/timing.h"

/* The pairs are sorted. With `fixed_factor`, all series keep one rate. */
int rn_lag_learn(rn_job *job, const rn_lag_pair *pairs, size_t count, bool fixed_factor,
                 rn_lag_timing *timing);
/* Sets each rate's interval: from its posterior given the other series, averaged over bootstrap
 * samples of the regulators, so that no one regulator can make a rate look certain. */
int rn_lag_find_intervals(rn_job *job, const rn_lag_pair *pairs, size_t count, uint64_t seed,
                          rn_lag_timing *timing);

#endif
