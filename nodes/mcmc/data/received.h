/* The frames that the node has received, and how they become data and knowledge. */
#ifndef RN_MCMC_DATA_RECEIVED_H
#define RN_MCMC_DATA_RECEIVED_H

#include "nodes/mcmc/prior/knowledge.h"
#include "study/shelf.h"

/* Starts as {0}. */
typedef struct rn_mcmc_received {
    rn_shelf shelf;  /* series, regulators, and the tables `pairs` and `timescales` */
    rn_shelf chosen; /* the list of genes to take, if not all */
    rn_names names;  /* of the pairs' genes */
    rn_mcmc_pair *pairs;
    size_t pair_count, pair_capacity;
} rn_mcmc_received;

int rn_mcmc_received_add_pair(rn_mcmc_received *received, const rn_frame *frame,
                              rn_mcmc_claim claim, rn_error *error);
/* The copy borrows the names. */
int rn_mcmc_received_copy(const rn_mcmc_received *received, rn_mcmc_received *copy);
void rn_mcmc_received_free(rn_mcmc_received *received);

/* The data goes in the arena `kept`; the knowledge points into what was received and `brief`. */
int rn_mcmc_received_read(rn_job *job, const rn_mcmc_received *received,
                          rn_mcmc_imputation imputation, rn_arena *kept, rn_arena *brief,
                          rn_mcmc_data *data, rn_mcmc_knowledge *knowledge, rn_error *error);

#endif
