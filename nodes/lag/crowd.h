/* Genes move together for many reasons, so a good match means little if other genes match that
 * regulator as well. Known pairs show how little; with too few of them, a crowd does: a sample
 * of the genes that move most, and a census of those that lead their regulator. */
#ifndef RN_LAG_CROWD_H
#define RN_LAG_CROWD_H

#include "nodes/lag/census.h"
#include "nodes/lag/sums.h"

typedef struct rn_lag_crowd {
    size_t count; /* 0 if there is no need of one */
    size_t *genes;
    rn_lanes *tiles;
    /* Over a sample of the regulators. */
    double usual_bar;
    rn_lag_census census;
} rn_lag_crowd;

/* Needs a regulator or more. */
int rn_lag_crowd_gather(rn_job *job, const rn_lag_timing *timing, const size_t *regulators,
                        size_t count, rn_arena *arena, rn_lag_crowd *crowd);
/* The log Bayes factor that a fifth of the crowd reach with this regulator, or 0. */
double rn_lag_crowd_bar(const rn_lag_crowd *crowd, const rn_lag_timing *timing, size_t regulator,
                        const rn_lag_view *view);
/* What a log Bayes factor is worth beside the bar, as a log likelihood ratio. */
double rn_lag_crowd_discount(const rn_lag_crowd *crowd, double bar, double log_bayes_factor);

#endif
