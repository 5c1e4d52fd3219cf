/* What a sampler is asked to do, and what it finds. */
#ifndef RN_MCMC_POSTERIOR_H
#define RN_MCMC_POSTERIOR_H

#include "nodes/mcmc/model.h"
#include "study/shard.h"

enum { RN_MCMC_MOST_CHAINS = 16 };

typedef struct rn_mcmc_plan {
    rn_job *job;
    uint64_t seed;
    rn_shard shard;
    size_t chains;
    double tolerance; /* chains agree when no probability has a larger standard error */
    double aim;       /* at most that: the error to which they go on where it is cheap */
    double effort;    /* scales every budget */
    /* A fixed schedule for single-edge moves, in steps for each gene. NaN: until they agree. */
    double burn_in, keep;
    /* states[chain * genes + gene]: the regulators that a chain ends with and, if warm, starts
     * from. */
    rn_mcmc_set *states;
    bool warm;
} rn_mcmc_plan;

/* The edges into one target: each array has an entry for each regulator. */
typedef struct rn_mcmc_target {
    float *probability; /* NULL if this shard has no use for the target */
    float *first_half;  /* the probability in the first half of the chains */
    float *undecided;   /* the part of the probability that could as well point the other way */
    int8_t *sign;
    double error; /* the largest standard error */
    size_t steps; /* that each chain took; 0 after a search or an exact sum */
} rn_mcmc_target;

/* One for each gene, zeroed. NULL without memory. */
rn_mcmc_target *rn_mcmc_targets_new(const rn_mcmc_model *model, rn_shard shard, rn_arena *arena);

/* Chain c has added up `draws` estimates at sums + c * stride. Returns the largest standard error
 * of their means, which is 0 for one chain, and stores the result if the target is of use. */
double rn_mcmc_target_record(rn_mcmc_target *target, size_t regulators, const double *sums,
                             size_t stride, size_t chains, size_t draws);

/* Each target on its own, by moves that redraw one parent. In an acyclic model: only the targets
 * that regulate nothing. */
int rn_mcmc_sample_parents(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                           rn_mcmc_target *targets);
/* The acyclic network among the regulators. */
int rn_mcmc_sample_acyclic(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                           rn_mcmc_target *targets);
/* The whole network, by adding, removing and reversing single edges. */
int rn_mcmc_sample_edges(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                         rn_mcmc_target *targets);

/* Searches for one network, whose edges get the probability 1. */
typedef enum rn_mcmc_search {
    RN_MCMC_GREEDY,
    RN_MCMC_STOCHASTIC,
    RN_MCMC_BEAM,
    RN_MCMC_ANNEALING,
} rn_mcmc_search;

int rn_mcmc_search_network(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                           rn_mcmc_search search, rn_mcmc_target *targets);
/* Tries every parent set of every target of a model that may have cycles. */
int rn_mcmc_search_parents(const rn_mcmc_model *model, const rn_mcmc_plan *plan,
                           rn_mcmc_target *targets);

#endif
