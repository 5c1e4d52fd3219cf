/* The step that both default samplers take on one target: drop one parent, or none, and then draw
 * one from all candidates, or none. So it adds, removes and swaps, and is never rejected. */
#ifndef RN_MCMC_DRAW_H
#define RN_MCMC_DRAW_H

#include "nodes/mcmc/model.h"
#include "numerics/random.h"

typedef struct rn_mcmc_draw {
    size_t count;         /* of candidates */
    float *weights;       /* the caller fills in each one's log odds of being added */
    float *block_weights; /* the sums of a vector of weights each */
    float total;          /* with the weight of adding none */
} rn_mcmc_draw;

/* NULL without memory. */
rn_mcmc_draw *rn_mcmc_draws_new(size_t draws, size_t candidates, rn_arena *arena);

/* The first half of the step. The first `required` parents stay. */
static inline void rn_mcmc_drop(rn_mcmc_set *parents, size_t required, rn_random *random)
{
    size_t place = required + rn_random_below(random, parents->count - required + 1);
    if (place < parents->count)
        rn_mcmc_set_remove(parents, place);
}

/* Replaces each log weight with exp(it - most), or with 0 where that is negligible. */
void rn_mcmc_exponentiate(float *weights, float most, size_t count);
/* Turns the log odds into weights. `droppable` parents are left, beside the required ones. */
void rn_mcmc_draw_weigh(rn_mcmc_draw *draw, size_t droppable);
/* The second half. Adds to `sums`, unless NULL, every candidate's chance of being a parent after
 * it. */
void rn_mcmc_draw_parent(const rn_mcmc_draw *draw, rn_mcmc_set *parents, rn_random *random,
                         double *sums);

#endif
