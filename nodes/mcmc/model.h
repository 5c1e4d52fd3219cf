/* What every sampler and search works on: a score that factors by target, a prior and limits.
 *
 * A target's possible parents are its "candidates": the regulators, in gene order, and after them
 * any inputs that the score adds (an unknown perturbation for each series). */
#ifndef RN_MCMC_MODEL_H
#define RN_MCMC_MODEL_H

#include "base/memory.h"
#include "base/names.h"
#include "runnel_node.h"

#include <stdint.h>

enum { RN_MCMC_SET_SIZE = 23 };

/* The log odds of a parent that is ruled out. */
#define RN_MCMC_NEVER (-1e30F)

typedef struct rn_mcmc_set {
    uint32_t count;
    uint32_t items[RN_MCMC_SET_SIZE];
} rn_mcmc_set;

/* A family is all that the score needs of one target, and is only read. Scratch is for one thread,
 * and must not outlive the families it has served. Both are NULL when the arena fails. */
typedef struct rn_mcmc_score {
    const void *data;
    size_t candidate_count;
    double cost; /* of one candidate's gain, in units of work: budgets count these */
    const void *(*family)(const void *data, size_t target, rn_arena *arena);
    void *(*scratch)(const void *data, rn_arena *arena);
    /* The log marginal likelihood. `gains`, unless NULL, gets the change from adding each
     * candidate; its entries for the parents themselves mean nothing. */
    double (*evaluate)(const void *family, void *scratch, const rn_mcmc_set *parents, float *gains);
} rn_mcmc_score;

/* Knowledge of one edge: INFINITY requires it and -INFINITY forbids it. */
typedef struct rn_mcmc_hint {
    uint32_t target, candidate;
    float log_odds;
} rn_mcmc_hint;

/* Each regulator's share of targets has a Beta(shape, rest) prior, updated by the edges found in a
 * sample of the targets. */
typedef struct rn_mcmc_rates {
    double shape, rest;
    size_t sample_count;
    const size_t *place; /* each gene's place in the sample, or RN_NONE */
    const double *found; /* sample_count x candidates: edge probabilities */
    const double *total; /* their sum for each candidate */
} rn_mcmc_rates;

typedef struct rn_mcmc_model {
    size_t gene_count, regulator_count;
    const char *const *genes;
    const size_t *regulators;   /* the gene that each regulator is */
    const size_t *regulator_of; /* the reverse, or RN_NONE */
    rn_mcmc_score score;
    bool acyclic;
    bool self_is_candidate;
    size_t max_parents, max_children;        /* inputs count toward neither */
    double size_prior[RN_MCMC_SET_SIZE + 2]; /* the log prior of a set with so many regulators */
    const rn_mcmc_rates *rates;              /* or NULL */
    const rn_mcmc_hint *hints;               /* sorted by target */
    size_t hint_count;
} rn_mcmc_model;

/* One target's prior. Required and forbidden parents both have the odds RN_MCMC_NEVER: they are
 * never added. */
typedef struct rn_mcmc_prior {
    float *log_odds;
    rn_mcmc_set required;
} rn_mcmc_prior;

/* Fills in a prior whose log_odds has room for every candidate. */
void rn_mcmc_prior_of(const rn_mcmc_model *model, size_t target, rn_mcmc_prior *prior);
/* Fills in the family and the prior of each of these targets, or with NULL of the first genes. */
int rn_mcmc_open_targets(rn_job *job, const rn_mcmc_model *model, const size_t *targets,
                         size_t count, const void **families, rn_mcmc_prior *priors,
                         rn_arena *arena);
double rn_mcmc_log_prior(const rn_mcmc_model *model, const rn_mcmc_prior *prior,
                         const rn_mcmc_set *parents);
/* Of a target's parents, up to a constant. */
double rn_mcmc_log_posterior(const rn_mcmc_model *model, const void *family,
                             const rn_mcmc_prior *prior, void *scratch, const rn_mcmc_set *parents);
/* The required parents, and then those of `wanted` that the prior allows. */
rn_mcmc_set rn_mcmc_allowed(const rn_mcmc_model *model, const rn_mcmc_prior *prior,
                            const rn_mcmc_set *wanted);
/* Adds to each gain the change in the prior, and rules out the candidates that cannot be added. */
void rn_mcmc_add_prior(const rn_mcmc_model *model, const rn_mcmc_prior *prior,
                       const rn_mcmc_set *parents, float *gains);
size_t rn_mcmc_regulators_in(const rn_mcmc_model *model, const rn_mcmc_set *parents);
rn_mcmc_set rn_mcmc_without_inputs(const rn_mcmc_model *model, const rn_mcmc_set *parents);
/* The share of possible edges expected before any data: about two parents a gene. */
double rn_mcmc_usual_rate(size_t regulator_count);
/* Gives each number of parents the same prior probability. */
void rn_mcmc_use_sparse_prior(rn_mcmc_model *model);

/* The candidate's place in the set, or RN_NONE. */
static inline size_t rn_mcmc_set_find(const rn_mcmc_set *set, size_t candidate)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i] == candidate)
            return i;
    return RN_NONE;
}

static inline void rn_mcmc_set_add(rn_mcmc_set *set, size_t candidate)
{
    set->items[set->count++] = (uint32_t)candidate;
}

/* Keeps the order, since a score reuses its work on the parents before the place. */
static inline void rn_mcmc_set_remove(rn_mcmc_set *set, size_t place)
{
    set->count--;
    for (size_t i = place; i < set->count; i++)
        set->items[i] = set->items[i + 1];
}

/* How many leading items two sets share. */
static inline size_t rn_mcmc_set_prefix(const rn_mcmc_set *a, const rn_mcmc_set *b)
{
    size_t shared = 0;
    while (shared < a->count && shared < b->count && a->items[shared] == b->items[shared])
        shared++;
    return shared;
}

/* A set's hash is the sum of these over its items, and so the same for every order. */
static inline uint64_t rn_mcmc_hash(uint64_t item)
{
    uint64_t bits = (item + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
    return bits ^ bits >> 29;
}

/* For caches, in which 0 marks an empty slot. `kind` keeps apart the sets that share one. */
static inline uint64_t rn_mcmc_set_key(const rn_mcmc_set *set, size_t kind)
{
    uint64_t key = rn_mcmc_hash((uint64_t)(kind + 1) << 32);
    for (size_t i = 0; i < set->count; i++)
        key += rn_mcmc_hash(set->items[i]);
    return key;
}

static inline size_t rn_mcmc_slot(uint64_t key, size_t slots)
{
    return (key >> 32) * slots >> 32;
}

/* Item i of `taken` that are spread evenly over `count`. */
static inline size_t rn_mcmc_spread(size_t i, size_t taken, size_t count)
{
    return i * count / taken;
}

/* In the word item / 64 of a set. */
static inline uint64_t rn_mcmc_bit_of(size_t item)
{
    return UINT64_C(1) << item % 64;
}

#endif
