/* A chain on the networks that the shortlists allow: order MCMC without its bias, with parallel
 * tempering. It crosses between modes that are many edges apart.
 *
 * Order MCMC (Friedman and Koller 2003) mixes well, but favours networks that fit many orders. Here
 * the state is a network G and one of its orders, with the target P(G | data) q(order | G), where q
 * is a way to draw an order of G. Whatever q is, G then has exactly its posterior. A move is a
 * Gibbs step of plain order MCMC, accepted by the ratio of q. */
#ifndef RN_MCMC_ACYCLIC_LADDER_H
#define RN_MCMC_ACYCLIC_LADDER_H

#include "nodes/mcmc/acyclic/shortlist.h"

enum { RN_MCMC_RUNGS = 4 };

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
    size_t *ranking;
    uint32_t *bits;
    rn_mcmc_undo *undo;
    size_t undo_count;
} rn_mcmc_ladder;

/* False without memory. Every rung must then be given a network. */
bool rn_mcmc_ladder_open(rn_mcmc_ladder *ladder, const rn_mcmc_shortlists *shortlists,
                         rn_random random, rn_arena *arena);
/* Gives a rung the shortlisted edges of a network. `sorted` has its parents before their children.
 */
void rn_mcmc_ladder_put(rn_mcmc_ladder *ladder, size_t rung, const rn_mcmc_set *parents,
                        const size_t *sorted);
/* Offers some regulators a new place on each rung, and then neighbouring rungs an exchange. Returns
 * the work done. */
double rn_mcmc_ladder_sweep(rn_job *job, rn_mcmc_ladder *ladder, const size_t *moved, size_t count);

#endif
