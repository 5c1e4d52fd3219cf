/* The published algorithm: EM whose E step draws each series' switch and lag by Gibbs sampling.
 * The shapes must be the published ones. */
#ifndef RN_LAG_GIBBS_H
#define RN_LAG_GIBBS_H

#include "nodes/lag/sums.h"
#include "numerics/random.h"

/* Means over the draws for one pair in one series. Each is 0 in a draw where it does not act. */
typedef struct rn_lag_draws {
    double acting, lag, lag_squared, error;
} rn_lag_draws;

/* Samples one series, given the pair's sign and its expected lag there. */
rn_lag_draws rn_lag_gibbs_draw(const rn_lag_timing *timing, size_t series,
                               const rn_lag_match *match, int sign, double expected, size_t sweeps,
                               rn_random *random);
/* Learns the rates, the noise variances and the jitter. The share is the published fixed prior. */
int rn_lag_gibbs_learn(rn_job *job, const rn_lag_pair *pairs, size_t count, bool fixed_factor,
                       uint64_t seed, rn_lag_timing *timing);
/* Runs the same EM on a new pair with those fixed, once for each sign, and keeps the sign that acts
 * in more series. Sets all of the finding but its Bayes factor; what needs a posterior is NaN.
 * `draws` is room for each series. */
void rn_lag_gibbs_explain(const rn_lag_timing *timing, const rn_lag_match *matches,
                          rn_random *random, rn_lag_draws *draws, rn_lag_finding *finding);

#endif
