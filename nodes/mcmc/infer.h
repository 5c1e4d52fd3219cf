/* From data and settings to a network: picks the score, the prior and the method. */
#ifndef RN_MCMC_INFER_H
#define RN_MCMC_INFER_H

#include "nodes/mcmc/prior/knowledge.h"
#include "nodes/mcmc/results/forecast.h"

/* Each in the order of its option's words. */
enum { RN_MCMC_AUTO_SCORE, RN_MCMC_GAUSSIAN, RN_MCMC_BDEU, RN_MCMC_BIC };
enum { RN_MCMC_AUTO_PRIOR, RN_MCMC_SPARSE, RN_MCMC_UNIFORM };
enum { RN_MCMC_SELF_ALWAYS, RN_MCMC_SELF_OPTIONAL };
/* The first search is followed by the others of rn_mcmc_search. */
enum { RN_MCMC_AUTO_METHOD, RN_MCMC_SINGLE_EDGES, RN_MCMC_EXHAUSTIVE, RN_MCMC_FIRST_SEARCH };

/* The node's options; node.c says what each means. */
typedef struct rn_mcmc_settings {
    int score, prior, method, self, impute;
    double ess, mix, tolerance, effort, burn_in, keep;
    long max_parents, max_children, chains, mix_steps, top;
    const char *name, *shard;
} rn_mcmc_settings;

/* A dynamic or a static network. */
typedef struct rn_mcmc_network {
    rn_mcmc_model model;
    rn_mcmc_form form;
    rn_mcmc_target *targets; /* NULL if this kind was not inferred */
    rn_mcmc_set *states;
    const char *description;
} rn_mcmc_network;

typedef struct rn_mcmc_inference {
    rn_arena arena;
    rn_mcmc_data data;
    rn_mcmc_model genes; /* only its genes and regulators are set */
    rn_mcmc_network dynamic, steady;
    double mix; /* the weight of the static network */
    const char *score;
    rn_mcmc_forecast forecast;
} rn_mcmc_inference;

/* Fills in an inference that has its data. If `last` is not NULL and has the same genes, the chains
 * go on from where they were. */
int rn_mcmc_infer(rn_mcmc_inference *inference, const rn_mcmc_settings *settings,
                  const rn_mcmc_knowledge *knowledge, const rn_mcmc_plan *plan,
                  const rn_mcmc_inference *last, rn_error *error);

#endif
