/* What steady states say of single edges, as hints for a model. */
#ifndef RN_MCMC_PRIOR_STEADY_H
#define RN_MCMC_PRIOR_STEADY_H

#include "nodes/mcmc/data/matrix.h"
#include "nodes/mcmc/posterior.h"

/* From how far deleting each regulator moves each gene. */
int rn_mcmc_hint_from_knockouts(rn_mcmc_model *model, const rn_mcmc_data *data, rn_arena *arena);
/* From which regulators predict each gene in the static samples. That shows a link but not its
 * direction, so no such hint takes an edge from the usual rate to more than even odds. */
int rn_mcmc_hint_from_links(rn_mcmc_model *model, const rn_mcmc_data *data,
                            const rn_mcmc_plan *plan, rn_arena *arena);

#endif
