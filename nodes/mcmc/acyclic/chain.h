/* One chain on acyclic networks. It takes the near moves of dag.h and, once some regulators are in
 * doubt, also trades with a ladder, whose moves go far. */
#ifndef RN_MCMC_ACYCLIC_CHAIN_H
#define RN_MCMC_ACYCLIC_CHAIN_H

#include "nodes/mcmc/acyclic/ladder.h"
#include "nodes/mcmc/acyclic/paths.h"

/* A sweep adds so many estimates to a regulator's sums. */
enum { RN_MCMC_STEPS_A_SWEEP = 2 };

/* The regulators on which the chains differ. They get most of the work. */
typedef struct rn_mcmc_doubts {
    size_t count, *items;
    bool *marks;
} rn_mcmc_doubts;

typedef struct rn_mcmc_chain {
    rn_arena arena;
    rn_job *job;
    rn_mcmc_dag dag;
    rn_mcmc_ladder ladder;
    double owed; /* sweeps of the ladder */
    rn_mcmc_paths paths;
    rn_mcmc_set *states, *offered; /* by gene: the network, and one that may replace it */
    size_t *turns;                 /* the regulators, in the order of a sweep */
    float *reversible;             /* regulators x regulators, summed over the sweeps */
} rn_mcmc_chain;

/* These two are false without memory. The chain starts as {0}, and its arena must be freed. */
bool rn_mcmc_chain_open(rn_mcmc_chain *chain, const rn_mcmc_regulators *regulators,
                        const rn_mcmc_plan *plan, size_t index);
/* Starts the ladder from the network. Needed again after the shortlists change. */
bool rn_mcmc_chain_mount(rn_mcmc_chain *chain, const rn_mcmc_shortlists *shortlists);
/* Adds regulator j's estimates at sums + j * stride. */
int rn_mcmc_chain_sweep(rn_mcmc_chain *chain, const rn_mcmc_doubts *doubts, double *sums,
                        size_t stride);

#endif
