/* Lets the data choose the parts of the kinetic model, on a fixed sample of the targets, so that
 * every shard finds the same. */
#ifndef RN_MCMC_SCORE_KINETIC_H
#define RN_MCMC_SCORE_KINETIC_H

#include "nodes/mcmc/posterior.h"
#include "nodes/mcmc/score/gaussian.h"

/* Linear effects, with the real time gaps and nothing else. */
rn_mcmc_form rn_mcmc_plain_kinetic_form(void);
/* Changes one part of a kinetic form at a time, while that raises the marginal likelihood. */
int rn_mcmc_choose_form(const rn_mcmc_model *model, const rn_mcmc_data *data,
                        const rn_mcmc_plan *plan, rn_mcmc_form *form);
/* The form in words, in the arena. */
const char *rn_mcmc_describe_form(const rn_mcmc_form *form, rn_arena *arena);

#endif
