/* A Markov chain on one target's parents, by the steps of draw.h. */
#ifndef RN_MCMC_PARENTS_WALKER_H
#define RN_MCMC_PARENTS_WALKER_H

#include "nodes/mcmc/draw.h"

enum { RN_MCMC_HEATS = 3 };

typedef struct rn_mcmc_walker {
    const rn_mcmc_model *model;
    const void *family;
    void *scratch;
    rn_mcmc_prior prior;
    rn_mcmc_draw *draws; /* those worked out lately */
    uint64_t *keys;      /* of the parents that each starts from, or 0 */
    size_t draw_count;
    size_t heat; /* of the steps being taken: an index of the likelihood's powers */
    double work; /* on this target so far: 1 for a draw worked out, a little for one looked up */
} rn_mcmc_walker;

/* It remembers at most so many draws. False without memory. */
bool rn_mcmc_walker_open(rn_mcmc_walker *walker, const rn_mcmc_model *model, size_t draws,
                         rn_arena *arena);
/* Turns to a target, or takes up a change in its prior. */
void rn_mcmc_walker_aim(rn_mcmc_walker *walker, size_t target, const void *family);
/* Each step adds to `sums`, unless NULL, every candidate's chance of being a parent after it. */
void rn_mcmc_walk(rn_mcmc_walker *walker, rn_mcmc_set *parents, rn_random *random, size_t steps,
                  double *sums);
/* The same, while hotter chains walk beside it and trade states with it. parents[0] is the chain's
 * own state, and the others are theirs. Slower, but it crosses between distant modes. */
void rn_mcmc_walk_tempered(rn_mcmc_walker *walker, rn_mcmc_set parents[RN_MCMC_HEATS],
                           rn_random *random, size_t steps, double *sums);
/* Climbs to a best set nearby, and estimates from there the log of the sum over all sets. */
double rn_mcmc_walker_climb(rn_mcmc_walker *walker, rn_mcmc_set *parents);

#endif
