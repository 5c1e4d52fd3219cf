/* One acyclic network among the regulators, and two moves that draw from its exact conditional
 * posteriors. Everything here is numbered by regulator. */
#ifndef RN_MCMC_ACYCLIC_DAG_H
#define RN_MCMC_ACYCLIC_DAG_H

#include "nodes/mcmc/draw.h"
#include "runnel_node.h"

/* What all chains share. */
typedef struct rn_mcmc_regulators {
    const rn_mcmc_model *model;
    const void **families;
    rn_mcmc_prior *priors;
} rn_mcmc_regulators;

int rn_mcmc_regulators_open(rn_job *job, rn_mcmc_regulators *regulators, const rn_mcmc_model *model,
                            rn_arena *arena);

typedef struct rn_mcmc_dag {
    const rn_mcmc_regulators *regulators;
    rn_mcmc_set *parents; /* the required ones first */
    uint64_t *keys;       /* of those sets */
    uint64_t *children;   /* `words` of bits for each regulator */
    size_t words;
    rn_random random;
    double work; /* done so far, in the units of rn_mcmc_score's cost */
    /* What was worked out lately, by key: single numbers, and the gains of all additions. */
    struct rn_mcmc_memo *memos;
    uint64_t *gain_keys;
    float *gains;
    size_t memo_count, gain_count;
    /* Scratch. */
    void *scratch;
    rn_mcmc_draw *draw;
    uint64_t *seen;
    uint32_t *queue;
} rn_mcmc_dag;

/* Starts with the required edges. False without memory. */
bool rn_mcmc_dag_open(rn_mcmc_dag *dag, const rn_mcmc_regulators *regulators, rn_random random,
                      rn_arena *arena);
/* The caller sees to it that no cycle remains. */
void rn_mcmc_dag_set(rn_mcmc_dag *dag, size_t child, const rn_mcmc_set *parents);
/* Takes steps of draw.h among the regulators that do not descend from the child. */
void rn_mcmc_dag_redraw(rn_mcmc_dag *dag, size_t child, size_t steps, double *sums);
/* Pools the other parents of an edge's two ends, and draws the edge's direction together with who
 * gets each of them: one end, the other or both. So it crosses between equivalent networks, and
 * makes and undoes colliders, in one move. Each edge must be offered as often as its reverse. */
void rn_mcmc_dag_redeal(rn_mcmc_dag *dag, size_t parent, size_t child);

#endif
