/* Predictions of held-out times, by which the evaluator judges a dynamic network. */
#ifndef RN_MCMC_RESULTS_FORECAST_H
#define RN_MCMC_RESULTS_FORECAST_H

#include "nodes/mcmc/posterior.h"
#include "nodes/mcmc/score/gaussian.h"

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
