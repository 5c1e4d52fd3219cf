/* Goes through every parent set of one target. */
#ifndef RN_MCMC_PARENTS_EXACT_H
#define RN_MCMC_PARENTS_EXACT_H

#include "nodes/mcmc/parents/walker.h"
#include "runnel_node.h"

/* How many sets a target has with up to this many regulators, and any inputs. */
double rn_mcmc_set_count(const rn_mcmc_model *model, size_t most_regulators);
/* Gives each candidate's exact probability, and the best set, for the walker's target. */
int rn_mcmc_enumerate(rn_job *job, const rn_mcmc_walker *walker, rn_arena *arena,
                      double *probabilities, rn_mcmc_set *best);

#endif
