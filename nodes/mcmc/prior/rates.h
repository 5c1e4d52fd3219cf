/* Lets the data set how common edges are, on a fixed sample of the targets, so that every shard
 * finds the same. */
#ifndef RN_MCMC_PRIOR_RATES_H
#define RN_MCMC_PRIOR_RATES_H

#include "nodes/mcmc/posterior.h"

/* Sets the rates of a model that has its score. */
int rn_mcmc_learn_rates(rn_mcmc_model *model, const rn_mcmc_plan *plan, rn_arena *arena);
/* Makes each further parent rarer in a sparse prior, as far as the genes seem unlinked. */
int rn_mcmc_learn_sparsity(rn_mcmc_model *model, rn_job *job);

#endif
