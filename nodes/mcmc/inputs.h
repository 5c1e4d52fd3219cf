/* The frames that the node has received, and how they become data and knowledge. */
#ifndef RN_MCMC_INPUTS_H
#define RN_MCMC_INPUTS_H

#include "nodes/mcmc/knowledge.h"
#include "study/shelf.h"

/* Starts as {0}. */
typedef struct rn_mcmc_inputs {
    rn_shelf shelf;  /* series, regulators, and the tables `pairs` and `timescales` */
    rn_shelf chosen; /* the list of genes to take, if not all */
    rn_names names;  /* of the pairs' genes */
    rn_mcmc_pair *pairs;
    size_t pair_count, pair_capacity;
} rn_mcmc_inputs;

int rn_mcmc_inputs_add_pair(rn_mcmc_inputs *inputs, const rn_frame *frame, rn_mcmc_claim claim,
                            rn_error *error);
/* The copy borrows the names. */
int rn_mcmc_inputs_copy(const rn_mcmc_inputs *inputs, rn_mcmc_inputs *copy);
void rn_mcmc_inputs_free(rn_mcmc_inputs *inputs);

/* The data goes in the arena `kept`; the knowledge points into the inputs and `brief`. */
int rn_mcmc_inputs_read(rn_job *job, const rn_mcmc_inputs *inputs, rn_mcmc_imputation imputation,
                        rn_arena *kept, rn_arena *brief, rn_mcmc_data *data,
                        rn_mcmc_knowledge *knowledge, rn_error *error);

#endif
