/* From a gene's values to its z-scores. */
#ifndef RN_MCMC_SCORE_TRANSFORM_H
#define RN_MCMC_SCORE_TRANSFORM_H

#include "nodes/mcmc/score/gaussian.h"

/* Transforms a gene's values by a formula, and gives the log derivatives. */
void rn_mcmc_transform_gene(const rn_mcmc_data *data, size_t gene, rn_mcmc_transform transform,
                            double *values, double *log_slopes);
/* The normal score of each half rank among so many values. NULL without memory. */
double *rn_mcmc_half_rank_scores(size_t count, rn_arena *arena);
/* Returns the standard deviation, or 0, with all scores 0, for a gene that does not vary here. */
double rn_mcmc_standardize(const rn_mcmc_design *design, size_t gene, double *scores,
                           double *log_slopes);

#endif
