/* One chain on acyclic networks: order MCMC without its bias, with parallel tempering.
 *
 * Order MCMC (Friedman and Koller 2003) mixes well, but favours networks that fit many orders. Here
 * the state is a network G and one of its orders, with the target P(G | data) q(order | G), where q
 * is a way to draw an order of G. Whatever q is, G then has exactly its posterior. A move is a
 * Gibbs step of plain order MCMC, accepted by the ratio of q. */
#ifndef RN_MCMC_ACYCLIC_LADDER_H
#define RN_MCMC_ACYCLIC_LADDER_H

#include "nodes/mcmc/acyclic/shortlist.h"

enum { RN_MCMC_RUNGS = 4 };

/* A place on some regulator's shortlist. */
typedef struct rn_mcmc_listing {
    uint32_t child, bit;
} rn_mcmc_listing;

typedef struct rn_mcmc_shortlists {
    size_t count;
    rn_mcmc_shortlist *lists;
    /* Regulator j's listings run from starts[j] to starts[j + 1]. */
    rn_mcmc_listing *listings;
    size_t *starts;
} rn_mcmc_shortlists;

typedef struct rn_mcmc_rung {
    uint32_t *order, *places;
    uint32_t *earlier, *parents; /* masks over each regulator's shortlist */
    double log_q;
} rn_mcmc_rung;

typedef struct rn_mcmc_undo {
    uint32_t child, earlier, parents;
} rn_mcmc_undo;

typedef struct rn_mcmc_ladder {
    const rn_mcmc_shortlists *shortlists;
    rn_mcmc_rung rungs[RN_MCMC_RUNGS]; /* the first samples the posterior; later ones are hotter */
    rn_random random;
    size_t sweeps;
    /* Scratch, with an entry for each regulator. */
    float *sizes, *arrivals, *weights;
    double *steps;
    uint32_t *bits;
    rn_mcmc_undo *undo;
    size_t undo_count;
} rn_mcmc_ladder;

/* Fills in the listings, after the lists have changed. */
void rn_mcmc_shortlists_index(rn_mcmc_shortlists *shortlists);

/* Every rung starts from this order, which puts required parents first. False without memory. */
bool rn_mcmc_ladder_open(rn_mcmc_ladder *ladder, const rn_mcmc_shortlists *shortlists,
                         const size_t *order, rn_random random, rn_arena *arena);
/* Draws every parent set anew: at the start, and after the shortlists have changed. */
void rn_mcmc_ladder_redraw(rn_mcmc_ladder *ladder);
/* Offers each regulator a new place on each rung, and then neighbouring rungs an exchange. A power
 * below 1 heats the whole ladder, for burn-in. */
void rn_mcmc_ladder_sweep(rn_mcmc_ladder *ladder, double power);

#endif
