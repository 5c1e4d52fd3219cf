/* Scores for categories: Dirichlet-multinomial (BDeu; Heckerman, Geiger and Chickering 1995) and
 * BIC. Numbers are first put in three equally filled bins. */
#ifndef RN_MCMC_SCORE_DISCRETE_H
#define RN_MCMC_SCORE_DISCRETE_H

#include "nodes/mcmc/data/matrix.h"
#include "nodes/mcmc/model.h"

/* Sets the model's score, from the static samples if the model is acyclic and else from the
 * transitions. `ess` is BDeu's equivalent sample size; 0 gives BIC. */
int rn_mcmc_use_discrete_score(rn_mcmc_model *model, const rn_mcmc_data *data, double ess,
                               rn_arena *arena);

#endif
