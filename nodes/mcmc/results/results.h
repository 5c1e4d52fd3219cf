/* An inference as frames: the tables, the verdict on convergence and the held-out predictions. */
#ifndef RN_MCMC_RESULTS_RESULTS_H
#define RN_MCMC_RESULTS_RESULTS_H

#include "nodes/mcmc/infer.h"

/* The table of edges with this weight on the static network and, if asked, the table `chains`. */
int rn_mcmc_emit_edges(const rn_mcmc_inference *inference, const rn_mcmc_settings *settings,
                       const rn_mcmc_plan *plan, const char *name, double mix, bool with_chains);
int rn_mcmc_emit_results(const rn_mcmc_inference *inference, const rn_mcmc_settings *settings,
                         const rn_mcmc_plan *plan);

#endif
