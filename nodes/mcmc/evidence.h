/* Lets the data set what the targets share: the form of the regression, and how many targets each
 * regulator has. Both are learned on a fixed sample of the targets, so that every shard finds the
 * same. */
#ifndef RN_MCMC_EVIDENCE_H
#define RN_MCMC_EVIDENCE_H

#include "nodes/mcmc/design.h"
#include "nodes/mcmc/posterior.h"

/* Linear effects, with the real time gaps and nothing else. */
rn_mcmc_form rn_mcmc_plain_kinetic_form(void);
/* Changes one part of a kinetic form at a time, while that raises the marginal likelihood. */
int rn_mcmc_choose_form(const rn_mcmc_model *model, const rn_mcmc_data *data,
                        const rn_mcmc_plan *plan, rn_mcmc_form *form);
/* The form in words, in the arena. */
const char *rn_mcmc_describe_form(const rn_mcmc_form *form, rn_arena *arena);

/* Sets the rates of a model that has its score. */
int rn_mcmc_learn_rates(rn_mcmc_model *model, const rn_mcmc_plan *plan, rn_arena *arena);

#endif
