/* A pair's posterior with its sign, its canonical lag, and each series' switch and lag summed out
 * on the grid: what the sampler would find, without its noise. */
#ifndef RN_LAG_SUMS_H
#define RN_LAG_SUMS_H

#include "nodes/lag/sheets.h"

typedef struct rn_lag_finding {
    /* Set by the caller: log odds of activation from elsewhere, and the share of the curves' own
     * log odds that is not to be believed. */
    double sign_lean, sign_doubt;
    double log_bayes_factor;
    int sign;
    double sign_probability;
    double steps, low, high; /* the canonical lag, and a 95% interval */
    /* For each series: the probability that the pair acts there, and its lag there as a share of
     * the reach. NaN where either gene has no curve. The caller provides the room. */
    float *confidences, *lags;
} rn_lag_finding;

/* The log Bayes factor of each gene of the tile as a target, and unless `activation` is NULL the
 * log odds of that sign for the first. */
void rn_lag_weigh(const rn_lag_timing *timing, const rn_lag_view *regulator, const rn_lanes *tile,
                  rn_lanes *evidence, double *activation);
/* The findings for the first `count` genes of the tile. */
void rn_lag_explain(const rn_lag_timing *timing, const rn_lag_view *regulator, const rn_lanes *tile,
                    size_t count, rn_lag_finding *findings);

#endif
