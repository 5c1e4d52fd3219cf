/* Whether each edge activates or represses. */
#ifndef RN_MCMC_RESULTS_SIGNS_H
#define RN_MCMC_RESULTS_SIGNS_H

#include "nodes/mcmc/posterior.h"

/* Gives each edge the sign of its partial correlation, given the target's likeliest other parents.
 * The model has a Gaussian score, whichever score found the edges. */
int rn_mcmc_find_signs(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                       rn_mcmc_target *targets);

#endif
