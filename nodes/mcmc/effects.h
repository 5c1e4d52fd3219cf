/* What the regression says of a network that is already inferred. */
#ifndef RN_MCMC_EFFECTS_H
#define RN_MCMC_EFFECTS_H

#include "nodes/mcmc/design.h"
#include "nodes/mcmc/posterior.h"

/* Gives each edge the sign of its partial correlation, given the target's likeliest other parents.
 * The model has a Gaussian score, whichever score found the edges. */
int rn_mcmc_find_signs(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                       rn_mcmc_target *targets);

/* Z-scores at the last time of each track, for a sample of the genes. */
typedef struct rn_mcmc_forecast {
    double *observed, *predicted, *previous;
    size_t count;
} rn_mcmc_forecast;

/* Predicts those values from networks sampled without them. */
int rn_mcmc_forecast_last_steps(const rn_mcmc_model *model, const rn_mcmc_data *data,
                                const rn_mcmc_form *form, const rn_mcmc_plan *plan, rn_arena *arena,
                                rn_mcmc_forecast *forecast);

#endif
