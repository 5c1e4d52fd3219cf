/* One whole network, and the single-edge moves that lead to its neighbours. */
#ifndef RN_MCMC_EDGES_MOVES_H
#define RN_MCMC_EDGES_MOVES_H

#include "nodes/mcmc/acyclic/paths.h"
#include "numerics/random.h"

/* What all the networks of one model share. */
typedef struct rn_mcmc_space {
    const rn_mcmc_model *model;
    const void **families;
    rn_mcmc_prior *priors;
    size_t words;      /* in a set of candidates */
    uint64_t *allowed; /* for each gene, the set of candidates that may be added */
} rn_mcmc_space;

typedef enum rn_mcmc_change { RN_MCMC_ADD, RN_MCMC_REMOVE, RN_MCMC_REVERSE } rn_mcmc_change;

typedef struct rn_mcmc_move {
    rn_mcmc_change change;
    size_t target, candidate;
} rn_mcmc_move;

typedef struct rn_mcmc_graph {
    const rn_mcmc_space *space;
    void *scratch;
    rn_mcmc_set *parents;
    double *scores; /* each family's log posterior */
    double score;
    float *gains; /* from adding or removing each edge; NaN until asked for */
    size_t *children;
    uint64_t *crowded; /* the set of regulators that may have no more children */
    rn_mcmc_paths paths;
    /* The legal moves: the candidates to add, and the places of the parents to reverse. */
    uint64_t *addable;
    uint32_t *reversible;
    size_t *move_counts, move_count;
} rn_mcmc_graph;

int rn_mcmc_space_open(rn_mcmc_space *space, const rn_mcmc_model *model, rn_arena *arena);
/* Starts with the required edges. */
int rn_mcmc_graph_open(rn_mcmc_graph *graph, const rn_mcmc_space *space, rn_arena *arena);
void rn_mcmc_graph_copy(rn_mcmc_graph *graph, const rn_mcmc_graph *from);

/* One of a target's move_counts[target] moves. */
rn_mcmc_move rn_mcmc_graph_move(const rn_mcmc_graph *graph, size_t target, size_t index);
/* Every move is as likely. There must be one. */
rn_mcmc_move rn_mcmc_graph_random_move(const rn_mcmc_graph *graph, rn_random *random);
bool rn_mcmc_graph_can_add(const rn_mcmc_graph *graph, size_t target, size_t candidate);
double rn_mcmc_graph_gain(rn_mcmc_graph *graph, rn_mcmc_move move);
void rn_mcmc_graph_apply(rn_mcmc_graph *graph, rn_mcmc_move move);
/* One Metropolis-Hastings step on the posterior raised to this power. */
void rn_mcmc_graph_step(rn_mcmc_graph *graph, double power, rn_random *random);

#endif
